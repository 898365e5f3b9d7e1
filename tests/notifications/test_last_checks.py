"""What changes between queueing and sending is honoured, wherever the delivery is waiting."""

import pytest

from nuntius.notifications import dues
from tests.support.marks import on_both_databases, on_postgresql
from tests.support.notifications import (
    AMA,
    EVENT,
    EVERY_CHANNEL,
    finished,
    notify,
    outcomes,
    put,
    read,
)
from tests.support.waiting import eventually, together

OUTWARD = ["email", "sms", "whatsapp", "slack"]


@pytest.fixture
def held_up(service, school, twilio, smtp, slack, whatsapp, later):
    """Sends to Ama so that each channel's first try is put off. Gives what lets them go on."""
    service.give_credit(school, 3)
    put(school, "person/7", **AMA, slack=slack.hook("old"))
    service.run("provider", "pause", "twilio")
    smtp.script("RCPT", "451 Try later")
    for each in (slack, whatsapp):
        each.stop()
    sent = notify(school, ["7"], OUTWARD)
    service.start_sending()
    eventually(
        lambda: all(it["attempts"] or it["message"] for it in read(school, sent)["deliveries"])
    )
    assert school.credit() == 2

    def go_on():
        for each in (slack, whatsapp):
            each.start()
        service.run("provider", "resume", "twilio")
        later(minutes=2)
        return list(outcomes(school, sent).values())

    return go_on


def test_a_switch_a_rule_or_a_mute_stops_what_waits_in_each_lane(
    school, twilio, smtp, slack, whatsapp, held_up
):
    put(school, "channel/email", active=False)
    put(school, f"rule/{EVENT}/whatsapp", enabled=False)
    put(school, "person/7", muted=["order_*"])

    assert held_up() == [
        "skipped channel_off",
        "skipped muted",
        "skipped rule_off",
        "skipped muted",
    ]
    assert (smtp.received, twilio.received, whatsapp.sent, slack.posted) == ([], [], [], [])
    assert school.credit() == 3


@on_both_databases
def test_what_waits_goes_to_the_new_address_once_and_is_paid_for_once(
    school, twilio, smtp, slack, whatsapp, held_up
):
    put(school, "person/7", email="new@example.com", phone="0201234567", slack=slack.hook("new"))

    assert held_up() == ["sent"] * 4
    assert (smtp.addresses, [text.to for text in twilio.received]) == (
        ["new@example.com"],
        ["+233201234567"],
    )
    assert [each["to"] for each in whatsapp.sent] == ["+233201234567"]
    assert (len(slack.texts_in("new")), slack.texts_in("old"), school.credit()) == (1, [], 2)


def test_switches_are_read_when_queued_and_people_when_sent(service, school, twilio, smtp):
    put(school, "channel/slack", active=False)
    put(school, "person/7", **AMA, muted=["sms", "invoice_due"])
    put(school, "person/9", **AMA)
    given = {"id": "8", "email": "given@example.com", "via": ["email", "whatsapp"]}
    sent = notify(school, ["7", given, {"id": "9", "via": ["email"]}], EVERY_CHANNEL)
    assert read(school, sent, state="skipped")["deliveries"][0]["reason"] == "channel_off"

    put(school, "channel/slack", active=True)
    put(school, "channel/inbox", active=False)
    put(school, "person/8", email="kept@example.com")
    school.delete("person/9")

    assert list(outcomes(school, sent).values()) == [
        *(
            "sent",
            "skipped muted",
            "failed no_account",
            "skipped channel_off",
            "skipped channel_off",
        ),
        *("sent", "skipped no_contact"),
        "skipped no_contact",
    ]
    assert smtp.addresses == ["ama@example.com", "given@example.com"]


def test_blocks_and_unsubscribes_hold_as_for_any_text_or_email(service, school, twilio, smtp):
    service.run("block", "add", "+233244123456", "--note", "Asked")
    first = notify(school, [AMA], ["email", "sms"], kind="announcement")
    assert list(outcomes(school, first).values()) == ["sent", "failed blocked"]

    service.http.post(smtp.received[0].unsubscribe_url, data={"List-Unsubscribe": "One-Click"})

    again = finished(school, notify(school, [AMA], ["email"], kind="announcement"))
    assert list(outcomes(school, again).values()) == ["skipped unsubscribed"]
    assert list(outcomes(school, notify(school, [AMA], ["email"])).values()) == ["sent"]


@on_both_databases
def test_what_waits_for_a_deleted_person_does_not_make_their_inbox_again(service, school):
    sibling = school.acting_for(service.add_client("A sibling"))
    put(school, "person/7", **AMA)
    ours, theirs = notify(school, ["7", "8", "9"], ["inbox"]), notify(sibling, ["7"], ["inbox"])

    assert [school.delete(f"person/{each}").status_code for each in "788"] == [204, 204, 404]

    assert list(outcomes(school, ours).values()) == [*["cancelled cancelled"] * 2, "sent"]
    assert list(outcomes(sibling, theirs).values()) == ["sent"]
    assert [school.get(f"person/{each}/inbox")["unread_count"] for each in "789"] == [0, 0, 1]


@on_postgresql  # SQLite has one writer at a time
def test_nor_does_a_delivery_that_the_lane_has_just_read(school, monkeypatch):
    load = dues.load

    def load_and_then_delete(delivery_ids):
        dues = load(delivery_ids)
        together(lambda: school.delete("person/7"))
        return dues

    monkeypatch.setattr(dues, "load", load_and_then_delete)

    assert list(outcomes(school, notify(school, ["7"], ["inbox"])).values()) == [
        "cancelled cancelled"
    ]
    assert school.every("person/7/inbox") == []


def test_a_retry_leaves_out_an_address_that_has_been_blocked(service, school, smtp):
    addresses = ["ama@example.com", "kofi@example.com"]
    for _ in addresses:
        smtp.script("DOT", "554 5.6.0 Not today")
    sent = finished(school, notify(school, [{"email": it} for it in addresses], ["email"]))
    service.run("block", "add", addresses[0])
    retry = ("notification", "retry", sent["public_id"])

    assert service.run(*retry) == {"retried": 1}

    assert finished(school, sent)["counts"]["sent"] == 1
    assert smtp.addresses == addresses[1:]
    assert "block list" in service.refusal(*retry)
