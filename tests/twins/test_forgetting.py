"""Test data is purged after a week, and erased with a person. `verify` runs after each of these."""

import pytest
from sqlalchemy.exc import IntegrityError

from nuntius.database import db
from tests.support import crawling
from tests.support.notifications import put
from tests.support.product import NUMBER, numbers
from tests.support.replies import send_all
from tests.twins import traffic
from tests.twins.calls import in_days
from tests.twins.traffic import ADDRESS, MARK

# What a test key has set up.
KEPT_FOR_GOOD = {
    *("balances", "credit_lots", "notification_channels", "provider_accounts", "webhook_endpoints"),
}


def rows_of(service, owner_is):
    """By table, among those whose rows name an organisation or a server."""
    found = {}
    for name, table in db.metadata.tables.items():
        if owner := next((it for it in ("server_id", "organisation_id") if it in table.c), None):
            found[name] = service.sql(f"SELECT * FROM {name} WHERE {owner} {owner_is}")
    return {name: sorted(map(str, rows)) for name, rows in found.items() if rows}


def test_a_week_later_only_what_a_test_set_up_is_left_and_nothing_live_has_gone(
    service, receiver, later
):
    school = crawling.fill(service, receiver)
    service.set("notify.short_links", "true")
    put(school, "person/ama", name="Ama Owusu")
    send_all(service)
    tester = service.with_test_key(school, *traffic.SCOPES)
    tester.listen(receiver, "message.changed")
    tester.delete(f"/v1/webhook/{tester.listen(receiver, 'message.changed')['public_id']}")
    traffic.send(tester)
    send_all(service)
    credit, tests = tester.credit(), rows_of(service, "< 0")

    later(days=6)
    assert service.run("purge")["test_records"] == 0
    assert rows_of(service, "< 0")["messages"] == tests["messages"]
    live = rows_of(service, "> 0")
    later(days=2)
    purged = service.run("purge")

    assert {name for name, count in purged.items() if count} == {"test_records", "attachments"}
    assert MARK.lower() not in service.everything_stored().lower()
    assert rows_of(service, "> 0") == live
    assert len(service.sql("SELECT 1 FROM webhook_endpoints WHERE server_id < 0")) == 1
    assert not service.sql("SELECT 1 FROM webhook_deliveries WHERE body LIKE '%\"test\"%'")
    later(days=31)  # a month's counts stay until it has ended
    service.run("purge")
    left = rows_of(service, "< 0")
    assert (len(left.pop("ledger")), left.keys()) == (1, KEPT_FOR_GOOD)  # the newest line of all

    service.start_sending()
    tester.until(tester.text("Afresh", key=MARK), "delivered")
    assert tester.credit() == credit - 1


def test_live_credit_can_be_added_once_a_tests_ledger_is_purged(service, school, tester, later):
    tester.credit()
    later(days=8)
    service.run("purge")

    service.give_credit(school, 10)

    assert school.credit() == 10


def test_what_a_test_still_waits_for_outlasts_the_week(service, tester, later):
    service.give_credit(tester, 1)
    put(tester, "person/booked", phone=NUMBER), put(tester, "person/idle", phone=NUMBER)
    for own_id, status in (("ahead", "confirmed"), ("off", "cancelled")):
        booking = {"starts_at": in_days(30), "status": status, "silent": True}
        put(tester, f"appointment/{own_id}", customer={"id": "booked"}, **booking)
    credit = tester.credit()
    scheduled, paused = tester.text(send_at=in_days(30)), tester.bulk(numbers(2))
    tester.post(f"{tester.path_of(paused)}/pause")

    later(days=8)
    service.run("purge")

    assert [each["id"] for each in tester.every("person")] == ["booked"]
    assert [each["id"] for each in tester.every("appointment")] == ["ahead"]
    assert (tester.read(scheduled)["state"], tester.read(paused)["state"]) == (
        "queued",
        "cancelled",
    )
    tester.cancel(scheduled)
    assert tester.credit() == credit
    with pytest.raises(IntegrityError):  # only the purge may
        service.sql("DELETE FROM ledger WHERE organisation_id < 0")
    service.sql("INSERT INTO unguarded VALUES (1)")
    with pytest.raises(IntegrityError):  # and not a live line
        service.sql("DELETE FROM ledger WHERE organisation_id > 0")


def test_erasing_a_person_reaches_what_tests_hold_of_them(service, school):
    service.run("pack", "add", "--credits", 10, "--price", 60)
    service.set("billing.how_to_pay", "At the bank")
    tester = service.with_test_key(school, *traffic.SCOPES)
    traffic.send(tester)
    put(school, "person/7", name="Ama Owusu", phone=NUMBER)

    assert service.run("erase", NUMBER)["people"] == 1
    assert not any(service.run("erase", ADDRESS).values())

    stored = service.everything_stored()
    assert (NUMBER in stored, ADDRESS in stored) == (False, False)
    assert tester.every("person") == tester.every("opt-out") == []
