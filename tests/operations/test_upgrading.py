"""Upgrading a database that holds data."""

import shutil
from dataclasses import replace

import flask_migrate
import pytest
from sqlalchemy import MetaData

from nuntius.database import db
from tests.support import mail
from tests.support.product import created, numbers
from tests.support.service import Service

FIRST_WITH_EMAIL = "0004"


@pytest.fixture
def earlier(service, database, request, tmp_path):
    """An install on an earlier schema, with the same secret key."""
    config = {}
    if database == "postgresql":
        postgresql = request.getfixturevalue("postgresql")
        config["database_url"] = postgresql.create("earlier")
    shutil.copy(service.data_dir / "secret_key", tmp_path)
    install = Service(tmp_path, **config)
    with install.app.app_context():
        flask_migrate.upgrade(revision=FIRST_WITH_EMAIL)
    yield install
    install.close()


def tables_of(service):
    with service.app.app_context():
        found = MetaData()
        found.reflect(db.engine)
    return [table for table in found.sorted_tables if table.name != "alembic_version"]


def rows_in(service, tables):
    with service.app.app_context():
        return {
            table.name: db.session.execute(table.select().order_by(*table.primary_key)).all()
            for table in tables
        }


def fill(service, tables, rows):
    with service.app.app_context():
        for table in reversed(tables):
            db.session.execute(table.delete())  # what the migrations put in
        for table in tables:
            for row in rows[table.name]:
                db.session.execute(table.insert(), row._asdict())
        db.session.commit()


def test_upgrading_keeps_every_row_and_sends_what_waits_once(
    service, school, twilio, smtp, earlier
):
    service.give_credit(school, 10)
    service.start_sending()
    school.until(school.bulk(numbers(3), "Ɛte sɛn?"), "finished")
    service.stop_sending()
    code, email = created(school.try_code(key="once")), mail.send(school)
    tables = tables_of(earlier)
    before = rows_in(service, tables)
    fill(earlier, tables, before)
    assert "nuntius db upgrade" in earlier.refusal("verify")

    assert earlier.attempt("db", "upgrade").exit_code == 0

    assert rows_in(earlier, tables) == before
    school = replace(school, service=earlier)
    assert school.try_code(key="once").json()["public_id"] == code["public_id"]
    assert mail.settled(school, email)["status"] == "sent"
    school.until(code, "sent")
    assert len(twilio.received) == 4
    assert "482913" in twilio.received[3].body
    earlier.run("verify")
