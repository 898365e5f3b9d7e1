"""Mode `first`: each person's channels are tried in order, and only those tried cost anything."""

from datetime import UTC, datetime

import pytest

from tests.standins.whatsapp import LOST, error
from tests.support.backups import back_up  # noqa: F401
from tests.support.fallback import (
    NOT_NEEDED,
    STANDING_BY,
    UNDELIVERED,
    comes_to,
    first_of,
    meta_says,
    story,
    timers_have_run,
)
from tests.support.marks import on_both_databases
from tests.support.notifications import (
    AMA,
    CONTENT,
    EVENT,
    finished,
    notify,
    put,
    read,
    try_notify,
)
from tests.support.product import numbers
from tests.support.waiting import eventually, together

NOT_ON_WHATSAPP = error(400, 131026, "Message undeliverable")
WITH_A_PIN = {
    "values": {"pin": "731942"},
    "secret": ["pin"],
    "content": CONTENT | {"sms": "Your PIN is {pin}."},
}


@pytest.fixture(autouse=True)
def credit(service, school, twilio):
    service.give_credit(school, 10)


def sealed(service):
    return [
        row
        for table in ("notifications", "deliveries")
        for row in service.sql(f"SELECT id FROM {table} WHERE sealed_values IS NOT NULL")
    ]


@on_both_databases
def test_no_text_is_paid_for_when_whatsapp_is_delivered(service, school, twilio, whatsapp, later):
    sent = first_of(school, ["whatsapp", "sms"], fallback_after=10)
    assert (sent["mode"], sent["fallback_after"]) == ("first", 10)
    comes_to(school, sent, "sent", STANDING_BY)
    assert (read(school, sent)["state"], read(school, sent)["under_way"]) == ("queued", False)

    meta_says(service, whatsapp, "delivered")
    later(minutes=11)
    timers_have_run(service)

    assert story(school, sent) == ("delivered", NOT_NEEDED)
    assert read(school, sent)["state"] == "finished"
    assert (twilio.received, school.credit()) == ([], 10)


@on_both_databases
def test_each_person_goes_down_their_own_list(service, school, twilio, smtp, whatsapp):
    put(school, "person/7", **AMA, muted=["whatsapp"])
    whatsapp.script(NOT_ON_WHATSAPP)
    kofi = {"phone": "0244 000 001", "via": ["email", "whatsapp", "sms"]}
    esi = {"phone": "12", "email": "esi@example.com", "via": ["sms", "email", "whatsapp"]}

    sent = first_of(school, ["whatsapp", "inbox", "sms"], ["7", kofi, esi])

    comes_to(
        *(school, sent),
        *("skipped muted", "sent", NOT_NEEDED),
        *("skipped no_contact", "failed refused", "sent"),
        *("failed bad_contact", "sent", NOT_NEEDED),
    )
    assert (len(twilio.received), school.credit()) == (1, 9)


@on_both_databases
def test_a_late_undelivered_reopens_what_had_finished(service, school, twilio, whatsapp, receiver):
    school.listen(receiver, "notify.notification_finished")
    sent = first_of(school, ["whatsapp", "sms", "inbox"], [AMA | {"id": "7"}])
    comes_to(school, sent, "sent", NOT_NEEDED, NOT_NEEDED)
    assert read(school, sent)["state"] == "finished"

    together(*[lambda: meta_says(service, whatsapp, "failed")] * 3)
    comes_to(school, sent, UNDELIVERED, "sent", NOT_NEEDED)
    service.report(twilio, twilio.received[0], "undelivered")
    comes_to(school, sent, UNDELIVERED, UNDELIVERED, "sent")

    eventually(lambda: len(receiver.received) == 3)
    assert (len(twilio.received), school.credit()) == (1, 9)
    assert len(school.get("person/7/inbox")["data"]) == 1


@on_both_databases
def test_the_next_begins_when_no_delivery_is_reported_in_time(
    service, school, twilio, smtp, whatsapp, later
):
    sent = first_of(school, ["whatsapp", "sms", "email"], fallback_after=10)
    comes_to(school, sent, "sent", STANDING_BY, STANDING_BY)
    later(minutes=8)
    meta_says(service, whatsapp, "sent")  # which is no delivery, and does not restart the wait
    timers_have_run(service)
    assert story(school, sent) == ("sent", STANDING_BY, STANDING_BY)

    later(minutes=2)
    comes_to(school, sent, "sent", "sent", STANDING_BY)
    meta_says(service, whatsapp, "failed")  # the text has its own ten minutes all the same
    assert story(school, sent) == (UNDELIVERED, "sent", STANDING_BY)

    later(minutes=10)
    comes_to(school, sent, UNDELIVERED, "sent", "sent")
    assert (len(twilio.received), school.credit()) == (1, 9)


def test_after_an_unknown_only_the_timer_begins_the_next(service, school, twilio, whatsapp, later):
    whatsapp.script(LOST, LOST)
    patient = first_of(school, ["whatsapp", "sms"])
    timed = first_of(school, ["whatsapp", "sms"], fallback_after=5)
    comes_to(school, patient, "unknown no_answer", NOT_NEEDED)
    comes_to(school, timed, "unknown no_answer", STANDING_BY)

    later(minutes=5)

    comes_to(school, timed, "unknown no_answer", "sent")
    assert story(school, patient) == ("unknown no_answer", NOT_NEEDED)
    assert school.credit() == 9


@on_both_databases
def test_a_late_delivery_withdraws_the_text_that_has_not_left(
    service, school, twilio, whatsapp, later
):
    service.run("provider", "pause", "twilio")
    sent = first_of(school, ["whatsapp", "sms"], fallback_after=1)
    comes_to(school, sent, "sent", STANDING_BY)
    later(minutes=1)
    eventually(lambda: school.credit() == 9)

    meta_says(service, whatsapp, "delivered")

    comes_to(school, sent, "delivered", NOT_NEEDED)
    assert (twilio.received, school.credit()) == ([], 10)


def test_a_channel_that_is_out_of_reach_gives_way_and_is_then_not_needed(
    service, school, twilio, whatsapp, later
):
    whatsapp.stop()
    sent = first_of(school, ["whatsapp", "sms"], fallback_after=10)
    eventually(lambda: read(school, sent)["deliveries"][0]["attempts"])

    later(minutes=10)
    comes_to(school, sent, "queued", "sent")
    service.report(twilio, twilio.received[0], "delivered")

    comes_to(school, sent, NOT_NEEDED, "delivered")
    whatsapp.start()


def test_an_email_that_waits_is_stopped_by_its_last_check(service, school, smtp, whatsapp, later):
    smtp.script("RCPT", "451 Try later")
    sent = first_of(school, ["whatsapp", "email"], fallback_after=1)
    comes_to(school, sent, "sent", STANDING_BY)
    later(minutes=1)
    eventually(lambda: read(school, sent)["deliveries"][1]["attempts"])
    service.stop_sending()

    meta_says(service, whatsapp, "delivered")
    later(minutes=5)
    service.start_sending()

    comes_to(school, sent, "delivered", NOT_NEEDED)


def test_time_under_a_suspension_does_not_count(service, school, twilio, whatsapp, later):
    service.run("provider", "pause", "twilio")
    sent = first_of(school, ["sms", "whatsapp"], fallback_after=5)
    eventually(lambda: school.credit() == 9)
    service.set("notify.suspended", "true", school)

    later(minutes=20)
    timers_have_run(service)
    assert story(school, sent) == ("queued", STANDING_BY)

    service.set("notify.suspended", "false", school)
    service.run("provider", "resume", "twilio")
    comes_to(school, sent, "sent", STANDING_BY)


def test_cancelling_the_text_calls_off_the_rest(service, school, whatsapp):
    service.run("provider", "pause", "twilio")
    sent = first_of(school, ["sms", "whatsapp"])
    text = eventually(lambda: read(school, sent)["deliveries"][0]["message"])

    assert school.delete(f"message/{text}").is_success

    comes_to(school, sent, "cancelled cancelled", "cancelled cancelled")
    assert (whatsapp.sent, school.credit()) == ([], 10)


def test_a_change_of_number_is_no_reason_to_fall_back(service, school, twilio, whatsapp):
    put(school, "person/7", **AMA)
    service.run("provider", "pause", "twilio")
    sent = first_of(school, ["sms", "whatsapp"], ["7"], fallback_after=10)
    eventually(lambda: school.credit() == 9)

    put(school, "person/7", phone="0244 000 009")
    service.run("provider", "resume", "twilio")

    comes_to(school, sent, "sent", STANDING_BY)
    assert ([text.to for text in twilio.received], whatsapp.sent) == (["+233244000009"], [])


def test_an_erased_person_gets_no_fallback(service, school, twilio, whatsapp, later):
    sent = first_of(school, ["whatsapp", "sms", "email"], fallback_after=5, **WITH_A_PIN)
    comes_to(school, sent, "sent", STANDING_BY, STANDING_BY)

    service.run("erase", "+233244123456")
    later(minutes=5)

    comes_to(school, sent, "sent", "cancelled cancelled", "cancelled cancelled")
    assert (twilio.received, school.credit(), sealed(service)) == ([], 10, [])


@on_both_databases
def test_a_secret_lasts_until_a_delivery_or_for_a_day(service, school, twilio, whatsapp, later):
    own_pin = {"phone": "0244 000 001", "values": {"pin": "550017"}}
    every = []
    for to in (AMA, own_pin, AMA, AMA):
        every.append(first_of(school, ["whatsapp", "sms"], [to], **WITH_A_PIN))
        comes_to(school, every[-1], "sent", NOT_NEEDED)

    meta_says(service, whatsapp, "failed", 0, 1)
    meta_says(service, whatsapp, "delivered", 2)
    for sent in every[:2]:
        comes_to(school, sent, UNDELIVERED, "sent")
    assert {text.body for text in twilio.received} == {"Your PIN is 731942.", "Your PIN is 550017."}
    assert len(sealed(service)) == 1

    later(days=1)
    eventually(lambda: not sealed(service))
    assert story(school, every[3]) == ("sent", NOT_NEEDED)
    meta_says(service, whatsapp, "failed", 3)
    comes_to(school, every[3], UNDELIVERED, "failed secret_lost")


@on_both_databases
def test_a_retry_goes_in_order_and_only_to_those_not_reached(
    service, school, twilio, smtp, whatsapp
):
    whatsapp.script(NOT_ON_WHATSAPP, NOT_ON_WHATSAPP)
    twilio.script("refuse")
    by_mail = {"phone": "0244 000 001", "email": "kofi@example.com", "via": ["whatsapp", "email"]}
    sent = first_of(school, ["whatsapp", "sms"], [AMA, by_mail])
    comes_to(school, sent, "failed refused", "failed refused", "failed refused", "sent")

    assert service.run("notification", "retry", sent["public_id"]) == {"retried": 2}

    comes_to(school, sent, "sent", NOT_NEEDED, "failed refused", "sent")
    assert "Another channel" in service.refusal("notification", "retry", sent["public_id"])
    assert (len(whatsapp.sent), school.credit()) == (1, 10)


@on_both_databases
def test_a_restored_backup_does_not_repeat_a_fallback(
    service,
    school,
    twilio,
    whatsapp,
    later,
    back_up,  # noqa: F811
):
    sent = first_of(school, ["whatsapp", "sms", "inbox"], [AMA | {"id": "7"}], fallback_after=30)
    comes_to(school, sent, "sent", STANDING_BY, STANDING_BY)
    restore = back_up()
    meta_says(service, whatsapp, "failed")
    comes_to(school, sent, UNDELIVERED, "sent", STANDING_BY)

    restore()
    service.run("restored", "--yes")
    later(minutes=30)
    service.start_sending()

    comes_to(school, sent, "sent", "unknown interrupted", "sent")
    assert len(twilio.received) == 1


def test_a_purge_leaves_a_timer_nothing_to_trip_on(service, school, whatsapp, later):
    sent = first_of(school, ["whatsapp", "sms"], fallback_after=60)
    comes_to(school, sent, "sent", STANDING_BY)
    meta_says(service, whatsapp, "delivered")
    service.stop_sending()

    later(days=4000)
    service.run("purge")
    service.start_sending()

    timers_have_run(service)
    assert service.sql("SELECT id FROM notifications") == []


def test_waiting_does_not_wait_for_a_report(service, school, whatsapp):
    service.start_sending()
    headers = {"Prefer": "wait=30"}
    sent = notify(
        school, [AMA], ["whatsapp", "sms"], mode="first", fallback_after=60, headers=headers
    )
    assert [it["state"] for it in sent["deliveries"]] == ["sent", "queued"]
    assert not sent["under_way"]


def test_a_channel_that_is_off_gives_its_turn_to_the_next(school, twilio):
    put(school, f"rule/{EVENT}/whatsapp", enabled=False)
    put(school, "channel/email", active=False)
    sent = first_of(school, ["whatsapp", "sms", "email"])
    comes_to(school, sent, "skipped rule_off", "sent", NOT_NEEDED)


@pytest.mark.parametrize(
    ("fields", "place"),
    [
        ({"mode": "any"}, "mode"),
        ({"fallback_after": 5}, "fallback_after"),
        ({"mode": "first", "fallback_after": 0}, "fallback_after"),
        ({"mode": "first", "fallback_after": 10**12}, "fallback_after"),
    ],
)
def test_a_bad_mode_or_wait_is_refused(school, fields, place):
    refused = try_notify(school, [AMA], ["sms"], **fields)
    assert (refused.status_code, list(refused.json()["errors"])) == (422, [place])


@on_both_databases
def test_a_late_report_does_not_make_a_deleted_persons_inbox_again(service, school, whatsapp):
    put(school, "person/7", **AMA)
    sent = first_of(school, ["whatsapp", "inbox"], ["7", {"id": "8", "phone": "0244 000 001"}])
    comes_to(school, sent, *("sent", NOT_NEEDED) * 2)

    assert school.delete("person/7").is_success
    meta_says(service, whatsapp, "failed", 0, 1)

    comes_to(school, sent, UNDELIVERED, "cancelled cancelled", UNDELIVERED, "sent")
    assert service.sql("SELECT own_id FROM inboxes") == [("8",)]


@on_both_databases
def test_a_crowds_late_reports_are_announced_together(
    service, school, twilio, whatsapp, receiver, later
):
    later(seconds=301 - datetime.now(UTC).timestamp() % 300)
    school.listen(receiver, "notify.notification_finished")
    sent = first_of(school, ["whatsapp", "sms"], [{"phone": it} for it in numbers(11)])
    comes_to(school, sent, *("sent", NOT_NEEDED) * 11)

    for place in range(4):
        meta_says(service, whatsapp, "failed", place)
        finished(school, sent)
    later(minutes=6)

    def undelivered_in_each():
        return [it.json["data"]["counts"]["undelivered"] for it in receiver.received]

    eventually(lambda: 4 in undelivered_in_each())
    assert sorted(undelivered_in_each()) == [0, 4]


@on_both_databases
def test_waiting_its_turn_does_not_count(service, school, twilio, whatsapp, later):
    whatsapp.hold()
    to = [{"phone": number} for number in numbers(40)]
    sent = first_of(school, ["whatsapp", "sms"], to, fallback_after=1)
    eventually(lambda: len(service.sql("SELECT 1 FROM deliveries WHERE begun")) == 40)

    later(minutes=1)
    timers_have_run(service)
    whatsapp.release()

    comes_to(school, sent, *("sent", STANDING_BY) * 40)
    assert (twilio.received, school.credit()) == ([], 10)


def test_a_paused_provider_gives_way(service, school, whatsapp, later):
    service.run("provider", "pause", "twilio")
    sent = first_of(school, ["sms", "whatsapp"], fallback_after=5)
    eventually(lambda: school.credit() == 9)
    later(minutes=5)
    comes_to(school, sent, "queued", "sent")


def test_a_wait_that_a_fast_clock_timed_is_timed_again(service, school, twilio, whatsapp, later):
    later(days=30)
    sent = first_of(school, ["whatsapp", "sms"], fallback_after=10)
    comes_to(school, sent, "sent", STANDING_BY)
    service.stop_sending()
    later(days=-30)

    service.run("check")
    later(minutes=10)
    service.start_sending()

    comes_to(school, sent, "sent", "sent")
