"""Appointments' texts in quiet hours. The clinic keeps UTC."""

from datetime import UTC, datetime

import pytest

from nuntius.identity import organisations
from nuntius.identity.organisations import NewOrganisation
from tests.support.appointments import DAY, HOUR, MINUTE, START
from tests.support.backups import back_up  # noqa: F401
from tests.support.marks import on_both_databases
from tests.support.notifications import AMA, put
from tests.support.waiting import eventually

HOURS = "notify.quiet_hours"


def monday(hour, minute=0):
    return START.replace(hour=hour, minute=minute)


def sunday(hour, minute=0):
    return monday(hour, minute) - DAY


def leaving(diary):
    return [datetime.fromisoformat(each["leaves_at"]) for each in diary.read()["reminders"]]


@pytest.mark.parametrize(
    ("hours", "starts_at", "offset", "leaves_at"),
    [
        ("21:00-07:00", monday(9), 600, monday(7)),
        ("21:00-07:00", monday(8), 600, sunday(20, 30)),
        ("21:00-07:00", monday(7, 30), 60, sunday(20, 30)),
        ("21:00-07:00", monday(6), 60, sunday(20, 30)),
        ("21:00-07:00", monday(8), 60, monday(7)),
        ("12:00-14:00", monday(9), 600, sunday(23)),
        ("none", monday(9), 600, monday(7)),
        ("none", monday(7, 30), 121, sunday(20, 30)),
        ("none", monday(7, 30), 120, monday(5, 30)),
        ("none", monday(6), 180, monday(3)),
    ],
)
def test_a_reminder_leaves_when_its_preview_says(
    service, diary, twilio, hours, starts_at, offset, leaves_at
):
    service.set(HOURS, hours)
    diary.remind("sms", [offset])
    diary.book(starts_at=starts_at)
    [row] = service.run("reminders", "preview", diary.product.organisation, "a1")
    assert leaving(diary) == [datetime.fromisoformat(row["leaves_at"])] == [leaves_at]

    assert [diary.queued_at(at) for at in (leaves_at - 10 * MINUTE, leaves_at)] == [0, 1]
    diary.send()

    assert (diary.reminders(), len(twilio.received)) == (["sent"], 1)
    assert diary.queued_at(starts_at - MINUTE) == 0


def test_email_is_never_held(service, diary):
    service.set(HOURS, "21:00-07:00")
    diary.remind("email", [600])
    diary.book()
    assert leaving(diary) == [sunday(23)]


@pytest.mark.parametrize(
    ("starts_at", "offsets", "leaves_at"),
    [
        (monday(7, 30), [600, 60], sunday(20, 30)),  # both go early
        (monday(7, 30), [645, 60], sunday(20, 30)),  # the later passes one that is due at 20:45
        (monday(9), [600, 300], monday(7)),  # both are held
    ],
)
def test_of_two_that_are_brought_together_one_goes(
    service, diary, twilio, starts_at, offsets, leaves_at
):
    service.set(HOURS, "21:00-07:00")
    diary.remind("sms", offsets)
    diary.book(starts_at=starts_at)
    assert diary.preview() == [(offsets[0], "merged"), (offsets[1], "upcoming")]

    assert diary.queued_at(leaves_at) == 1
    diary.send()

    assert [diary.queued_at(leaves_at + n * MINUTE) for n in (20, 655)] == [0, 0]
    assert len(twilio.received) == 1


def test_one_booked_too_late_to_go_early_goes_at_its_next_chance(service, diary):
    service.set(HOURS, "21:00-07:00")
    diary.remind("sms", [60])
    diary.go_to(sunday(20, 45))
    diary.book("evening", monday(7, 30))
    assert diary.schedule() == 1

    diary.go_to(sunday(23))
    diary.book(starts_at=monday(7, 30))
    diary.book("dawn", monday(6))

    assert (diary.schedule(), leaving(diary)) == (0, [monday(7)])
    assert diary.preview(own_id="dawn") == [(60, "quiet_hours")]
    assert diary.queued_at(monday(7)) == 1


def test_one_that_was_still_waiting_at_night_keeps_the_usual_hours(service, diary, twilio):
    diary.remind("sms", [780])
    diary.book(customer={"phone": AMA["phone"]})
    assert diary.queued_at(sunday(20)) == 1

    diary.go_to(sunday(22))
    service.start_sending()
    eventually(lambda: service.sql("SELECT 1 FROM outbox WHERE held_under IS NOT NULL"))
    service.stop_sending()
    assert not twilio.received

    diary.go_to(monday(7))
    diary.send()
    assert diary.reminders() == ["sent"]


def _move_the_clinic(service, diary):
    with service.app.app_context():
        clinic = organisations.find(diary.product.organisation)
        moved = NewOrganisation(name=clinic.name, timezone="America/Sao_Paulo")
        organisations.change(clinic, moved, "test")


@on_both_databases
@pytest.mark.parametrize(
    ("change", "leaves_at"),
    [
        (lambda service, _: service.set(HOURS, "19:00-09:00"), sunday(18, 30)),
        (lambda service, it: service.set(HOURS, "19:00-09:00", it.product), sunday(18, 30)),
        (_move_the_clinic, sunday(23, 30)),
        (lambda _, it: put(it.product, "person/7", timezone="America/Sao_Paulo"), sunday(23, 30)),
    ],
    ids=["the Service's hours", "the client's", "the client's zone", "the person's"],
)
def test_a_changed_setting_or_zone_is_followed(service, diary, change, leaves_at):
    service.set(HOURS, "21:00-07:00")
    diary.remind("sms", [60])
    diary.book(customer=AMA | {"id": "7"})
    assert (diary.queued_at(sunday(12)), leaving(diary)) == (0, [monday(8)])

    change(service, diary)

    assert [diary.queued_at(at) for at in (leaves_at - 10 * MINUTE, leaves_at)] == [0, 1]
    service.set(HOURS, "12:00-13:00", diary.product)
    assert diary.queued_at(monday(8)) == 0


def test_the_night_that_the_clocks_go_back_is_an_hour_longer(diary, twilio):
    diary.remind("sms", [720])
    starts_at = datetime(2037, 10, 25, 9, tzinfo=UTC)
    diary.book(starts_at=starts_at, customer=AMA | {"timezone": "Europe/London"})

    assert [diary.queued_at(starts_at - n * HOUR) for n in (12, 3, 2)] == [0, 0, 1]
    diary.send()
    assert len(twilio.received) == 1


@pytest.mark.parametrize(
    ("was", "change", "goes_at_once"),
    [
        (START, {"status": "cancelled"}, True),
        (START, {"starts_at": START + 7 * DAY}, True),
        (START + 7 * DAY, {"starts_at": START}, True),
        (START, {"starts_at": START + 7 * DAY, "status": "pending"}, True),
        (START, {"status": "pending"}, False),
        (START + DAY, {"status": "cancelled"}, False),
        (START - 3 * DAY, {"starts_at": START + 7 * DAY}, False),
    ],
)
def test_a_move_or_cancellation_within_a_day_is_urgent(
    service, diary, twilio, was, change, goes_at_once
):
    service.set(HOURS, "21:00-07:00")
    diary.book(starts_at=was, customer=AMA | {"via": ["sms"]}, silent=True)
    diary.go_to(sunday(23))

    diary.put(**change)
    service.start_sending()

    held = "SELECT 1 FROM outbox WHERE held_under IS NOT NULL"
    eventually(lambda: twilio.received or service.sql(held))
    assert bool(twilio.received) == goes_at_once


def test_a_restore_at_night_does_not_repeat_the_evenings_reminder(
    service,
    diary,
    twilio,
    back_up,  # noqa: F811
):
    diary.remind("sms", [900])
    diary.book(silent=True)
    diary.queued_at(sunday(17))
    restore = back_up()
    assert diary.queued_at(sunday(18)) == 1
    diary.send()

    diary.go_to(sunday(23))
    restore()
    service.run("restored", "--yes")
    diary.put(silent=True)

    assert diary.queued_at(monday(7)) == 0
    assert [state for state, _ in diary.reminders()] == ["unknown"]
