"""`verify` runs after each of these, so the books are proved with the purged texts gone."""

import pytest
from sqlalchemy.exc import IntegrityError

from nuntius.retention import steps
from tests.support import crawling, mail
from tests.support.marks import on_sqlite
from tests.support.members import Member
from tests.support.notifications import finished, notify
from tests.support.product import created, numbers
from tests.support.staff import Visitor
from tests.support.waiting import eventually

MONEY_AND_TOTALS = ["ledger", "balances", "text_usage", "email_usage", "payments", "block_history"]


def rows_in(service, *tables):
    return [service.sql(f"SELECT * FROM {table} ORDER BY 1, 2") for table in tables]


def test_old_records_go_and_money_totals_and_what_waits_stay(service, receiver, later):
    school = crawling.fill(service, receiver)
    service.start_sending()
    school.until(created(school.try_code()), "delivered")
    school.until(school.text(key="old"), "delivered")
    finished(school, notify(school, ["7"], ["inbox"]))
    service.stop_sending()
    read, unread = school.get("person/7/inbox")["data"]
    school.post(f"person/7/inbox/{read['id']}/read")
    far_ahead = "2099-01-01T00:00:00Z"
    waiting = [school.text(send_at=far_ahead), school.bulk(numbers(2), send_at=far_ahead)]
    before = rows_in(service, *MONEY_AND_TOTALS)
    service.set("log.message_days", 10)

    later(days=9)
    assert not any(service.run("purge").values())
    later(days=2)
    assert {name: n for name, n in service.run("purge").items() if n} == {"texts": 9, "replies": 2}
    assert_every_page_opens(service, school)
    later(days=170)
    purged = service.run("purge")

    assert (purged["notifications"], purged["inbox_items"]) == (3, 1)
    assert rows_in(service, "emails", "sms_reports", "deliveries") == [[], [], []]
    assert rows_in(service, *MONEY_AND_TOTALS) == before
    assert school.get("person/7/inbox")["data"] == [unread]
    assert [school.read(each)["state"] for each in waiting] == ["queued", "scheduled"]
    assert "Idempotent-Replayed" not in school.try_text(key="old").headers
    assert_every_page_opens(service, school)
    with pytest.raises(IntegrityError, match="cannot be deleted"):
        service.sql("DELETE FROM messages")


def assert_every_page_opens(service, school):
    for each in school.every("notification"):
        school.get(f"notification/{each['public_id']}")
    for visitor, email, start in [
        (Visitor(service), "abena@example.com", "clients"),
        (Member(service), "billing@school.example", "texts"),
    ]:
        assert visitor.sign_in(email).status_code == 303
        answers = crawling.crawl(service, visitor, start)
        assert {address for address in answers if answers[address].status_code >= 500} == set()


@on_sqlite
def test_the_purge_runs_by_itself_and_in_more_than_one_step(
    service, school, smtp, later, monkeypatch
):
    monkeypatch.setattr(steps, "STEP", 2)
    for to in numbers(5):
        school.cancel(school.text(to=to))
    later(days=181)
    recent = mail.send(school)

    assert mail.settled(school, recent)["status"] == "sent"

    eventually(lambda: school.every("message") == [])
