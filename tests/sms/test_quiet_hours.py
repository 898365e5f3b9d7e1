import random
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from tests.support.product import created, numbers
from tests.support.staff import signed_in
from tests.support.waiting import eventually

MORNING = "2027-06-02T07:00:00Z"


def bodies(twilio):
    return sorted(sent.body for sent in twilio.received)


def test_texts_wait_for_the_morning_and_say_so_while_codes_and_urgent_ones_go(
    night, service, school, twilio, at
):
    service.give_credit(school, 5)
    dry = school.try_bulk(numbers(2), "Fees", dry_run=True).json()
    text, batch = school.text("Trip"), school.bulk(numbers(2), "Fees")
    scheduled = school.text("Later", send_at="2027-06-02T23:30:00+00:00")

    assert {dry["leaves_at"], text["leaves_at"], batch["leaves_at"]} == {MORNING}
    assert (text["send_at"], scheduled["leaves_at"]) == (text["created_at"], "2027-06-03T07:00:00Z")
    assert school.read(text) == text
    service.start_sending()
    school.until(school.text("Fire", urgent=True), "sent")
    school.until(created(school.try_code()), "sent")
    assert "2 of 2 held for quiet hours" in signed_in(service).read(f"bulk/{batch['public_id']}")

    at("2027-06-02T06:59:00Z")  # nine hours on, and none of it counts towards a text's hour
    service.run("check")
    assert (len(twilio.received), school.read(text)["state"]) == (2, "queued")
    at(MORNING)
    assert school.until(text, "sent")["leaves_at"] is None
    school.until(batch, "finished")
    assert (bodies(twilio).count("Fees"), school.read(scheduled)["state"]) == (2, "queued")


def test_a_text_still_waiting_as_quiet_hours_begin_is_held_with_the_rest_of_its_hour(
    night, service, school, twilio, at
):
    at("2027-06-02T20:40Z")
    text, batch = school.text(), school.bulk(numbers(30))
    at("2027-06-02T21:10Z")
    service.start_sending()
    eventually(lambda: len(service.sql("SELECT 1 FROM outbox WHERE held_under IS NOT NULL")) == 31)
    service.stop_sending()
    assert {school.read(it)["leaves_at"] for it in (text, batch)} == {"2027-06-03T07:00:00Z"}

    at("2027-06-03T07:25Z")
    service.run("check")
    assert school.read(text)["state"] == "queued"
    at("2027-06-03T07:35Z")
    service.run("check")
    assert (school.read(text)["reason"], twilio.received) == ("too_late", [])


def test_a_client_may_have_other_hours_or_none(night, service, school, twilio):
    clinic, shop = service.add_client("A clinic"), service.add_client("A shop")
    service.set("notify.quiet_hours", "none", clinic)
    service.set("notify.quiet_hours", "8pm to 5.30am", shop)

    texts = [client.text() for client in (school, clinic, shop)]

    times = [text["leaves_at"] for text in texts]
    assert times == [MORNING, None, "2027-06-02T05:30:00Z"]
    assert "such as 21:00-07:00" in service.refusal("setting", "set", "notify.quiet_hours", "night")


def test_what_is_held_follows_a_change_of_the_setting(night, service, school, twilio):
    text, scheduled = school.text("Now"), school.text("Later", send_at="2027-06-02T01:00:00Z")
    service.start_sending()

    service.set("notify.quiet_hours", "21:00-05:00")
    service.run("check")
    eventually(lambda: school.read(text)["leaves_at"] == "2027-06-02T05:00:00Z")
    service.set("notify.quiet_hours", "none")
    service.run("check")

    school.until(text, "sent")
    assert (school.read(scheduled)["leaves_at"], bodies(twilio)) == (None, ["Now"])


def test_a_held_send_can_be_cancelled_and_a_resumed_one_is_held_again(
    night, service, school, twilio
):
    service.give_credit(school, 6)
    first, second = school.bulk(numbers(3)), school.bulk(numbers(3), "Again")
    service.start_sending()

    assert school.cancel(first).json()["leaves_at"] is None
    assert school.post(f"{school.path_of(second)}/pause").json()["leaves_at"] is None
    school.post(f"{school.path_of(second)}/resume")

    eventually(lambda: school.read(second)["leaves_at"] == MORNING)
    assert (school.credit(), twilio.received) == (3, [])


@pytest.mark.parametrize(("database", "seed"), [("sqlite", 1), ("sqlite", 2), ("postgresql", 3)])
def test_no_text_leaves_in_quiet_hours_in_any_zone_or_across_a_clock_change(
    service, twilio, at, seed
):
    chance, start = random.Random(seed), datetime(2027, 10, 30, 12, 7, tzinfo=UTC)
    at(start)  # in the night that follows, Europe's clocks go back
    zones = ["Europe/London", "Atlantic/Azores", "Antarctica/Troll", "Asia/Kathmandu"]
    clients, hours = [service.add_client(zone) for zone in zones], {}
    for client, zone in zip(clients, zones, strict=True):
        begins, ends = chance.randrange(19, 24), chance.choice([0, 1, 2, 7])
        hours[zone] = (begins, ends)
        service.sql("UPDATE organisations SET timezone = name WHERE name = :zone", zone=zone)
        service.set("notify.quiet_hours", f"{begins}:30-{ends}:30", client)

    def due_and_unsent():
        now = f"{datetime.now(UTC):%F %T.%f}+00:00"
        return service.sql("SELECT 1 FROM outbox WHERE lane = 'sms' AND run_at <= :now", now=now)

    service.start_sending()
    for hour in range(0, 36, 2):
        at(start + timedelta(hours=hour, minutes=chance.randrange(15)))
        for client in clients if hour < 20 else ():
            ahead = timedelta(minutes=chance.choice([0, 90, 200]))
            client.bulk(numbers(1), send_at=(datetime.now(UTC) + ahead).isoformat())
        eventually(lambda: not due_and_unsent())

    handed = "SELECT name, handed_at FROM messages JOIN organisations o ON o.id = organisation_id"
    assert len(twilio.received) == len(service.sql(handed)) == 40
    for zone, handed_at in service.sql(handed):
        moment = datetime.fromisoformat(str(handed_at))
        shown = moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(ZoneInfo(zone))
        begins, ends = hours[zone]
        assert ends + 0.5 <= shown.hour + shown.minute / 60 < begins + 0.5, (zone, shown)


def test_a_text_that_a_fast_clock_held_goes_once_it_is_put_right(
    night, service, school, twilio, at
):
    text = school.text()

    at("2027-05-01T12:00Z")
    service.start_sending()

    assert school.until(text, "sent")["leaves_at"] is None


def test_an_outage_in_the_night_ends_nothing_that_is_held(night, service, school, twilio, at):
    at("2027-06-02T18:00Z")
    batch = school.bulk(numbers(2))
    at("2027-06-02T21:10Z")
    service.start_sending()
    eventually(lambda: school.read(batch)["leaves_at"] == "2027-06-03T07:00:00Z")
    service.stop_sending()

    at("2027-06-03T06:00Z")
    down = {"since": "2027-06-03 04:00:00.000000", "last": "2027-06-03 05:59:00.000000"}
    service.sql(
        "UPDATE provider_accounts SET resting_since = :since, last_error_at = :last", **down
    )
    service.run("check")

    assert school.read(batch)["counts"]["queued"] == 2


def test_quiet_hours_stop_a_texts_hour_though_no_sender_has_met_it(
    night, service, school, twilio, at
):
    at("2027-06-02T19:50Z")
    stale = school.text("Stale")
    at("2027-06-02T20:50Z")
    fresh = school.text("Fresh")

    at("2027-06-02T22:00Z")
    service.run("check")
    assert school.read(stale)["reason"] == "too_late"
    assert school.read(fresh)["leaves_at"] == "2027-06-03T07:00:00Z"

    at("2027-06-03T07:45Z")
    service.run("check")
    service.start_sending()
    school.until(fresh, "sent")
