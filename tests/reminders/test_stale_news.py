"""What has stopped being true does not go: not late, not by Retry, and not by Resend."""

import pytest

from tests.support.appointments import DAY, START
from tests.support.marks import on_both_databases
from tests.support.notifications import AMA, put
from tests.support.waiting import eventually


@pytest.fixture(autouse=True)
def _confirmed_by_text_alone(clinic):
    put(clinic, "rule/appointment_confirmed/sms")
    put(clinic, "channel/email", active=False)


def first(diary, own_id):
    return diary.read(own_id)["notifications"][0]


def test_of_the_news_that_waits_only_what_is_still_true_goes(diary, twilio):
    for own_id in ("moved", "cancelled", "over"):
        diary.book(own_id, START if own_id != "over" else START - 4 * DAY)
    for days in (1, 2, 1):
        diary.put("moved", starts_at=START + days * DAY)
    for status in ("cancelled", "confirmed", "cancelled"):
        diary.put("cancelled", status=status)
    diary.put("cancelled", ends_at=START + DAY)

    diary.go_to(START - 3 * DAY)
    diary.send()

    assert sorted(each.body.partition("Clinic ")[2] for each in twilio.received) == [
        "has changed. It is now on Tuesday, 16 June 2037 at 09:00.",
        "on Monday, 15 June 2037 at 09:00 is cancelled.",
    ]


def test_a_confirmation_that_was_called_off_goes_when_it_is_true_again(diary, twilio):
    diary.book()
    for status in ("pending", "confirmed", "pending", "confirmed"):
        diary.put(status=status)
        diary.send()

    assert ["is confirmed" in each.body for each in twilio.received] == [True]


@on_both_databases
def test_what_has_not_left_goes_to_the_corrected_number(service, diary, twilio):
    twilio.refused_numbers = {"+233244000001"}
    diary.book("failed", customer={"name": "Ama", "phone": "0244000001"})
    diary.book("short", customer=AMA | {"name": "Ama", "phone": "0244"}, staff=[AMA])
    diary.send()
    diary.book("sent", customer={"name": "Ama", "phone": "0244000002"})
    diary.send()
    twilio.received.clear()
    diary.book("waiting", customer={"name": "Ama", "phone": "0244000003"})
    diary.book("handed on", customer={"name": "Kofi", "phone": "0244000004"})

    for number, own_id in enumerate(("failed", "short", "waiting", "sent", "handed on")):
        diary.put(own_id, customer={"name": "Ama", "phone": f"020000000{number}"})
    for own_id in ("failed", "short"):
        service.run("notification", "retry", first(diary, own_id)["public_id"])
    diary.send()

    corrected = [f"+23320000000{number}" for number in range(3)]
    assert sorted(each.to for each in twilio.received) == [*corrected, "+233244000004"]
    assert first(diary, "sent")["deliveries"][1]["recipient"] == "+233244000002"


@on_both_databases
def test_a_retry_passes_the_checks_of_a_first_try(service, diary, clinic, twilio):
    names = ("moved", "cancelled", "muted", "blocked", "kept")
    for number, own_id in enumerate(names):
        twilio.script("refuse")
        diary.book(own_id, customer={"id": own_id, "phone": f"024400000{number}"})
    diary.send()
    diary.put("moved", starts_at=START + DAY, silent=True)
    diary.put("cancelled", status="cancelled", silent=True)
    put(clinic, "person/muted", muted=["sms"])
    service.run("block", "add", "+233244000003")
    retry = {name: ("notification", "retry", first(diary, name)["public_id"]) for name in names}

    assert "out of date. The appointment has since been moved" in service.refusal(*retry["moved"])
    assert "out of date. The appointment is cancelled" in service.refusal(*retry["cancelled"])
    assert "has muted" in service.refusal(*retry["muted"])
    assert "block list" in service.refusal(*retry["blocked"])
    service.set("notify.suspended", "true", clinic)
    assert "suspended" in service.refusal(*retry["kept"])
    service.set("notify.suspended", "false", clinic)
    service.sql("DELETE FROM subscriptions")
    assert "no longer subscribes" in service.refusal(*retry["kept"])
    service.subscribe(clinic.organisation, "clinic")
    assert service.run(*retry["kept"]) == {"retried": 1}
    diary.send()

    assert [each.to for each in twilio.received] == ["+233244000004"]


def test_a_resent_text_is_checked_when_asked_for_and_again_as_it_leaves(
    service, diary, clinic, twilio
):
    names = ("moved before", "moved after", "kept")
    for own_id in names:
        diary.book(own_id, customer={"phone": AMA["phone"]})
    diary.send()
    for text in twilio.received:
        assert service.report(twilio, text, "undelivered").is_success
    twilio.received.clear()
    texts = [first(diary, own_id)["deliveries"][1]["message"] for own_id in names]

    diary.put("moved before", starts_at=START + DAY, silent=True)
    assert "has since been moved" in service.refusal("resend", texts[0])
    stale, good = (service.run("resend", each)["public_id"] for each in texts[1:])
    diary.put("moved after", starts_at=START + DAY, silent=True)
    service.start_sending()
    eventually(
        lambda: not service.sql("SELECT 1 FROM messages WHERE state IN ('queued', 'sending')")
    )

    assert [clinic.get(f"message/{each}")["reason"] for each in (stale, good)] == ["outdated", None]
    assert len(twilio.received) == 1
