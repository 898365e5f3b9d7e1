"""Moving to PostgreSQL and changing the key, as the manual gives them."""

import psycopg

from nuntius.database import db
from tests.standins import Twilio
from tests.support import mail
from tests.support.attachments import file, pdf
from tests.support.marks import on_sqlite
from tests.support.product import NUMBER, created, errors_of, numbers
from tests.support.service import Service
from tests.support.staff import signed_in
from tests.support.waiting import eventually


def every_row(service):
    with service.app.app_context():
        return {
            table.name: db.session.execute(table.select().order_by(*table.primary_key)).all()
            for table in db.metadata.sorted_tables
            if table.name not in ("tallies", "home")
        }


@on_sqlite
def test_moving_to_postgresql_keeps_every_row_and_sends_what_waits_once(
    service,
    school,
    twilio,
    postgresql,
    request,
):
    service.give_credit(school, 10)
    service.start_sending()
    school.until(school.bulk(numbers(3), "Ɛte sɛn?\t\\N"), "finished")
    tester = service.with_test_key(school)
    tester.until(tester.text(), "delivered")
    service.stop_sending()
    code, _ = (
        created(school.try_code(key="once")),
        mail.send(school, attachments=[file("a.pdf", pdf(999))]),
    )
    before = every_row(service)
    target = Service(service.data_dir, database_url=postgresql.create("moved"))
    request.addfinalizer(target.close)

    assert "Stop `nuntius serve` first" in target.refusal("move")
    service.close()
    target.run("move")

    assert every_row(target) == before
    assert "in use already" in target.refusal("move", service.data_dir / "nuntius.sqlite3.moved")
    assert not (service.data_dir / "nuntius.sqlite3").exists()
    service.reconfigure(database_url=postgresql.url("moved"))
    assert school.try_code(key="once").json()["public_id"] == code["public_id"]
    service.start_sending()
    school.until(code, "sent")
    school.until(school.text(), "sent")
    assert len(twilio.received) == 5
    assert "482913" in twilio.received[3].body


def test_after_resealing_the_old_key_can_be_dropped(service, school, receiver):
    with Twilio() as twilio:
        service.connect(twilio)
        school.listen(receiver, "message.changed")
        code = created(school.try_code(to=NUMBER))
        old = (service.data_dir / "secret_key").read_text()
        service.reconfigure(secret_key="a new key")
        assert service.run("reseal") == {"resealed": 0, "unreadable": 3}

        service.reconfigure(old_secret_keys=old)
        assert service.run("reseal") == {"resealed": 3, "unreadable": 0}
        service.reconfigure(old_secret_keys="")

        service.start_sending()
        school.until(code, "sent")
        assert "482913" in twilio.received[0].body
        eventually(lambda: receiver.received)


def test_links_and_idempotency_keys_outlive_rotations_and_sessions_do_not(service, school, smtp):
    mail.settled(school, mail.send(school, kind="announcement"))
    link, text = smtp.received[0].unsubscribe_url, school.text(key="once")
    admin = signed_in(service)
    first = old = (service.data_dir / "secret_key").read_text()

    for new in ("a second key", "a third key"):
        service.reconfigure(secret_key=new, old_secret_keys=old)
        assert service.run("reseal")["unreadable"] == 0
        service.reconfigure(old_secret_keys="")
        old = new

    assert service.http.post(link, data={"List-Unsubscribe": "One-Click"}).status_code == 200
    assert len(service.run("block", "history")) == 1
    assert school.text(key="once")["public_id"] == text["public_id"]
    assert list(errors_of(school.try_text("Other words", key="once"))) == ["Idempotency-Key"]
    assert "sign-in" in admin.get("clients").headers["Location"]
    service.reconfigure(secret_key=first)
    assert service.run("reseal")["resealed"] == 0


@on_sqlite
def test_moving_and_resealing_leave_another_programs_table_alone(service, postgresql):
    service.reconfigure(database_url=postgresql.create("shared"))
    with psycopg.connect(postgresql.url("shared")) as connection:
        connection.execute("CREATE TABLE parcels AS SELECT 1 AS id, true AS sealed_by_hand")

    service.run("move")

    assert service.run("reseal") == {"resealed": 0, "unreadable": 0}
    assert service.sql("SELECT * FROM parcels") == [(1, True)]
