"""Quiet hours, opt-outs and the link to a person's own page, as a notification meets them."""

import re

import pytest

from tests.support.backups import back_up  # noqa: F401
from tests.support.fallback import (
    NOT_NEEDED,
    STANDING_BY,
    comes_to,
    first_of,
    meta_says,
    story,
    timers_have_run,
)
from tests.support.marks import on_both_databases, on_postgresql
from tests.support.notifications import (
    AMA,
    CONTENT,
    EVENT,
    finished,
    notify,
    put,
    read,
)
from tests.support.product import NUMBER, created
from tests.support.staff import signed_in
from tests.support.waiting import eventually, together

MORNING = "2027-06-02T07:00:00Z"
OPTED_OUT = "skipped opted_out"


@pytest.fixture(autouse=True)
def credit(service, school, twilio):
    service.give_credit(school, 10)


def held(service, count):
    eventually(lambda: len(service.sql("SELECT 1 FROM outbox WHERE held_under <> ''")) == count)


def opt_out(school, channel, **fields):
    created(school.post("opt-out", {"channel": channel, "to": NUMBER, **fields}))


@on_both_databases
def test_phones_are_left_until_each_persons_own_morning(
    night, service, school, twilio, smtp, whatsapp, at
):
    put(school, "person/lagos", phone="0244 000 001", timezone="Africa/Lagos")
    awake = {"phone": "0244 000 002", "timezone": "America/New_York", "via": ["sms"]}
    to = [AMA | {"via": ["sms", "whatsapp", "email"]}, "lagos", awake]
    times = [MORNING, MORNING, None, "2027-06-02T06:00:00Z", None]

    sent = notify(school, to, ["sms"])
    assert ([it["leaves_at"] for it in sent["deliveries"]], sent["leaves_at"]) == (times, MORNING)
    service.start_sending()
    comes_to(school, sent, "queued", "queued", "sent", "queued", "sent")
    held(service, 3)
    waiting = read(school, sent)
    assert ([it["leaves_at"] for it in waiting["deliveries"]], waiting["under_way"]) == (
        times,
        False,
    )
    page = signed_in(service).read(f"notification/{sent['public_id']}")
    assert page.count("It is held for quiet hours, and leaves") == 3

    at("2027-06-02T06:00Z")
    comes_to(school, sent, "queued", "queued", "sent", "sent", "sent")
    at(MORNING)
    assert finished(school, sent)["leaves_at"] is None
    assert story(school, sent) == ("sent",) * 5


def test_an_urgent_one_goes_at_once(night, school, whatsapp):
    sent = notify(school, [AMA], ["sms", "whatsapp"], urgent=True)
    assert sent["leaves_at"] is None
    assert finished(school, sent)["counts"]["sent"] == 2


def test_a_wait_ends_once_all_that_is_left_is_held(night, service, school):
    service.start_sending()
    sent = notify(school, [AMA | {"id": "7"}], ["sms", "inbox"], headers={"Prefer": "wait=30"})
    assert [it["state"] for it in sent["deliveries"]] == ["queued", "sent"]
    assert (sent["under_way"], sent["leaves_at"]) == (False, MORNING)


@pytest.mark.parametrize("accepted", ["2027-06-01T20:58Z", "2027-06-01T22:00Z"])
def test_time_held_does_not_count_towards_a_fallback(night, service, school, smtp, at, accepted):
    at(accepted)
    service.run("provider", "pause", "twilio")
    sent = first_of(school, ["sms", "email"], fallback_after=10)
    eventually(lambda: school.credit() == 9)

    for moment in ("2027-06-01T23:00Z", "2027-06-02T07:05Z"):
        at(moment)
        timers_have_run(service)
        assert story(school, sent) == ("queued", STANDING_BY)
    service.run("check")  # which renews a paused text's hour, as it would have all night
    service.run("provider", "resume", "twilio")
    comes_to(school, sent, "sent", STANDING_BY)
    at("2027-06-02T07:12Z")
    timers_have_run(service)
    assert story(school, sent) == ("sent", STANDING_BY)

    at("2027-06-02T07:16Z")
    comes_to(school, sent, "sent", "sent")


def test_a_held_channel_that_is_stopped_gives_way(night, service, school, whatsapp, at):
    sent = first_of(school, ["whatsapp", "sms"], fallback_after=600)
    held(service, 1)
    opt_out(school, "whatsapp")
    at(MORNING)
    comes_to(school, sent, OPTED_OUT, "sent")


def test_a_held_fallback_is_refunded_as_soon_as_it_is_not_needed(
    night, service, school, whatsapp, at
):
    at("2027-06-01T20:55Z")
    sent = first_of(school, ["whatsapp", "sms"], fallback_after=10)
    comes_to(school, sent, "sent", STANDING_BY)
    at("2027-06-01T21:06Z")
    held(service, 1)
    assert (read(school, sent)["leaves_at"], school.credit()) == (MORNING, 9)

    meta_says(service, whatsapp, "delivered")

    comes_to(school, sent, "delivered", NOT_NEEDED)
    assert school.credit() == 10


def test_an_opt_out_skips_its_own_channel_and_kind(school, twilio, whatsapp):
    opt_out(school, "sms", kind="announcement")
    news = notify(school, [AMA], ["sms", "whatsapp"], kind="announcement")
    comes_to(school, finished(school, news), OPTED_OUT, "sent")

    opt_out(school, "whatsapp")
    receipt = notify(school, [AMA], ["sms", "whatsapp"])
    comes_to(school, receipt, "sent", OPTED_OUT)
    assert (len(twilio.received), school.credit()) == (1, 9)


@on_both_databases
def test_an_opt_out_stops_what_is_already_waiting(night, service, school, twilio, whatsapp, at):
    sent = notify(school, [AMA], ["sms", "whatsapp"], kind="announcement")
    service.start_sending()
    held(service, 2)

    for channel in ("sms", "whatsapp"):
        opt_out(school, channel, kind="announcement")
    at(MORNING)

    comes_to(school, sent, OPTED_OUT, OPTED_OUT)
    assert (twilio.received, whatsapp.sent, school.credit()) == ([], [], 10)


def test_a_number_that_staff_have_blocked_gets_no_whatsapp(service, school, smtp, whatsapp):
    service.run("block", "add", NUMBER)
    sent = first_of(school, ["whatsapp", "sms", "email"])
    comes_to(school, sent, "failed blocked", "failed blocked", "sent")
    assert (whatsapp.sent, school.credit()) == ([], 10)


def test_any_wording_can_hold_the_persons_own_link(service, school, twilio, whatsapp):
    assert put(school, f"wording/{EVENT}/sms", body="Choose: {preferences_url}")["tokens"] == []
    content = {"whatsapp": CONTENT["whatsapp"] | {"tokens": ["preferences_url"]}}
    to = [AMA | {"id": "7"}, {"phone": "0244 000 001", "via": ["sms"]}]

    finished(school, notify(school, to, ["sms", "whatsapp"], content=content))

    links = {text.to: re.search(r"http\S+/p/\w+", text.body)[0] for text in twilio.received}
    assert len(set(links.values())) == 2
    assert links[NUMBER] in str(whatsapp.sent)
    preview = signed_in(service).read(
        f"client/{school.organisation}/notifications/school/wording/{EVENT}/sms"
    )
    assert f"{len('Choose: ' + links[NUMBER])} characters" in preview
    assert "It cannot go without" not in preview


def test_a_restore_does_not_repeat_a_held_message(night, service, school, whatsapp, at, back_up):  # noqa: F811
    sent = first_of(school, ["whatsapp"])
    held(service, 1)
    restore = back_up()
    service.set("notify.quiet_hours", "none")
    service.run("check")
    comes_to(school, sent, "sent")

    restore()
    service.run("restored", "--yes")
    at(MORNING)

    assert (finished(school, sent)["counts"]["unknown"], len(whatsapp.sent)) == (1, 1)


@on_postgresql
def test_messages_that_share_a_link_do_not_deadlock(service, school, whatsapp):
    service.give_credit(school, 500)
    wording, to = "Choose: {preferences_url}", [{"phone": NUMBER}, {"phone": "0244 000 001"}]
    content = {"sms": wording, "whatsapp": CONTENT["whatsapp"] | {"tokens": ["preferences_url"]}}
    service.start_sending()

    def notifying(people):
        return [notify(school, people, ["whatsapp", "sms"], content=content) for _ in range(12)]

    some, others, _ = together(
        lambda: notifying(to),
        lambda: notifying(to[::-1]),
        lambda: [school.text(wording) for _ in range(30)],
    )

    assert {finished(school, sent)["counts"]["sent"] for sent in some + others} == {4}
    service.close()  # a connection reports its deadlocks as it ends
    deadlocks = "SELECT deadlocks FROM pg_stat_database WHERE datname = current_database()"
    assert service.sql(deadlocks) == [(0,)]
