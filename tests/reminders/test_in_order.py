"""Appointments whose rules try one channel after another."""

from datetime import datetime

import pytest

from tests.support.appointments import DAY, HOUR, MINUTE, START
from tests.support.marks import on_both_databases
from tests.support.notifications import AMA, put

pytestmark = pytest.mark.usefixtures("twilio", "smtp")


def in_order(diary, event, *order, **more):
    put(diary.product, f"fallback/appointment_{event}", mode="first", order=order, **more)


def tries(diary, own_id="a1"):
    """Of each notification."""
    return [
        [(each["channel"], each["reason"] or each["state"]) for each in told["deliveries"]]
        for told in diary.read(own_id)["notifications"]
    ]


def test_an_event_stops_at_the_first_channel_that_succeeds(diary):
    put(diary.product, "rule/appointment_confirmed/sms", enabled=True)
    in_order(diary, "confirmed", "sms", "email")
    diary.book()
    diary.book("no phone", customer={"email": AMA["email"]})

    diary.send()

    assert tries(diary) == [[("sms", "sent"), ("email", "not_needed")]]
    assert tries(diary, "no phone") == [[("sms", "no_contact"), ("email", "sent")]]


@on_both_databases
def test_reminders_that_share_an_offset_are_one_notification(diary):
    diary.remind("email", [1440, 60])
    diary.remind("sms", [60])
    in_order(diary, "reminder", "sms", "email")
    diary.book(silent=True, staff=[{"email": "nurse@example.com", "via": ["email"]}])

    for moment, queued in ((START - DAY, 1), (START - HOUR, 2), (START - MINUTE, 0)):
        assert diary.queued_at(moment) == queued
        diary.send()

    assert tries(diary) == [
        [("email", "sent"), ("email", "sent")],
        [("sms", "sent"), ("email", "not_needed"), ("email", "sent")],
    ]
    assert diary.preview() == [(1440, "queued"), (60, "queued"), (60, "queued")]


def test_they_go_early_together_if_the_text_behind_would_be_held_too_long(service, diary):
    service.set("notify.quiet_hours", "21:00-09:00")
    for channel in ("email", "sms"):
        diary.remind(channel, [60])
    in_order(diary, "reminder", "email", "sms")
    booked = diary.book(customer={"phone": AMA["phone"]}, silent=True)
    evening = START.replace(hour=20, minute=30) - DAY

    assert [datetime.fromisoformat(it["leaves_at"]) for it in booked["reminders"]] == [evening] * 2
    assert diary.queued_at(evening) == 2
    diary.send()

    assert tries(diary) == [[("email", "no_contact"), ("sms", "sent")]]


def test_after_a_move_and_back_only_those_whom_no_channel_reached_are_reminded(diary):
    for channel in ("email", "sms"):
        diary.remind(channel, [1440])
    in_order(diary, "reminder", "sms", "email")
    diary.book("reached", silent=True)
    diary.queued_at(START - DAY)
    diary.send()
    diary.book("missed", silent=True, booked_at=START - 2 * DAY)
    diary.schedule()

    for own_id in ("reached", "missed"):
        for starts_at in (START + DAY, START):
            diary.put(own_id, starts_at=starts_at, silent=True)
    assert diary.schedule() == 0
    diary.send()
    assert diary.queued_at(START - 23 * HOUR) == 2
    diary.send()

    went = [("sms", "sent"), ("email", "not_needed")]
    assert tries(diary, "reached") == [went]
    assert tries(diary, "missed") == [[("sms", "outdated"), ("email", "outdated")], went]


@pytest.mark.parametrize(("hour", "offset"), [(6, 60), (7, 60), (6, 585)])  # the last, at 20:45
def test_they_go_early_enough_for_a_fallback_to_leave_before_quiet_hours(
    service, diary, hour, offset
):
    service.set("notify.quiet_hours", "21:00-07:00")
    for channel in ("whatsapp", "sms"):
        diary.remind(channel, [offset])
    diary.book(starts_at=START.replace(hour=hour, minute=30), silent=True)
    diary.schedule()

    in_order(diary, "reminder", "whatsapp", "sms", fallback_after=45)

    evening = START.replace(hour=19, minute=45) - DAY
    assert [diary.queued_at(at) for at in (evening - 5 * MINUTE, evening)] == [0, 2]
