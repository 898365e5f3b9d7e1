"""What the database itself refuses, on the schema that the migrations leave."""

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy.exc import IntegrityError

from nuntius.database import db
from tests.support.marks import on_sqlite

COPY_OF_LINE = """
    INSERT INTO ledger (organisation_id, kind, amount, balance_after, message, at)
    SELECT organisation_id, kind, amount, balance_after, message, at FROM ledger WHERE kind = '{}'
"""
FORBIDDEN = [
    "UPDATE messages SET text = 'Other words'",
    "UPDATE messages SET recipient = '+233201234567'",
    "UPDATE messages SET segments = 2",
    "UPDATE messages SET credits = 2",
    "UPDATE messages SET country = 'NG'",
    "UPDATE messages SET paid_from = NULL",
    "UPDATE messages SET state = 'undelivered' WHERE state = 'delivered'",
    "UPDATE messages SET state = 'queued' WHERE state = 'failed'",
    "UPDATE messages SET state = 'queued' WHERE state = 'sent'",
    "UPDATE messages SET state = 'queued' WHERE state = 'unknown'",
    "UPDATE messages SET state = 'delivered' WHERE state = 'queued'",
    "UPDATE messages SET reason = 'other' WHERE state = 'failed'",
    "DELETE FROM messages",
    "UPDATE balances SET credit = -1",
    "UPDATE ledger SET note = 'Edited'",
    "DELETE FROM ledger",
    COPY_OF_LINE.format("given_back"),
    COPY_OF_LINE.format("spent"),
    "UPDATE audit_log SET actor = 'someone else'",
    "DELETE FROM audit_log",
    "INSERT INTO text_routes SELECT id + 1, destination, NULL, kind, account_ids FROM text_routes",
    "UPDATE credit_lots SET unused = -1",
    "UPDATE credit_lots SET taken_back = credits",
    "UPDATE sender_names SET state = 'registered'",
    "UPDATE sender_names SET state = 'refused'",
    "UPDATE batches SET sent = sent + 1",
    "UPDATE servers SET organisation_id = (SELECT min(id) FROM organisations)",
    "UPDATE keys SET server_id = 999",
]


def test_each_guard_bites(service, school, twilio, database):
    service.give_credit(school, 9)
    service.run("provider", "connect", "log")
    service.run("sender", "twilio", "Renamed")
    twilio.script("accept", "accept", "refuse", "drop")
    service.start_sending()
    for state in ("sent", "sent", "failed", "unknown"):
        school.until(school.text(), state)
    service.stop_sending()
    service.report(twilio, twilio.received[0], "delivered")
    school.bulk(["0244123456"])
    truncations = [f"TRUNCATE {table} CASCADE" for table in ("messages", "ledger", "audit_log")]

    for statement in FORBIDDEN + (truncations if database == "postgresql" else []):
        with pytest.raises(IntegrityError):
            service.sql(statement)


def test_the_migrations_make_the_schema_that_the_models_describe(service):
    with service.app.app_context():
        context = MigrationContext.configure(db.session.connection())

        assert compare_metadata(context, db.metadata) == []


def test_a_command_will_not_run_on_another_versions_database(service):
    [(current,)] = service.sql("SELECT version_num FROM alembic_version")
    service.sql("UPDATE alembic_version SET version_num = '0001'")

    assert "nuntius db upgrade" in service.refusal("product", "list")

    service.sql("UPDATE alembic_version SET version_num = :current", current=current)


@on_sqlite
def test_sqlite_is_set_up_to_lose_nothing(service):
    pragmas = ["journal_mode", "synchronous", "foreign_keys"]

    assert [service.sql(f"PRAGMA {name}")[0][0] for name in pragmas] == ["wal", 2, 1]
