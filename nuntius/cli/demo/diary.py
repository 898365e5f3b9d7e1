"""The demo clinic's appointments, from last week to next."""

from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from sqlalchemy import select

from nuntius.callers import Acting
from nuntius.cli.demo.world import ACTOR, FAMILY_NAMES, GIVEN_NAMES
from nuntius.client.checks.bookings import REMINDER
from nuntius.database import run
from nuntius.fields import checked
from nuntius.notifications import rules, templates
from nuntius.notifications.owners import Owner
from nuntius.notifications.rules import RuleChange
from nuntius.notifications.templates import WordingRequest
from nuntius.reminders import answers, appointments, scheduler, updates
from nuntius.reminders.answer_links import AnswerLink
from nuntius.reminders.appointments import Choice
from nuntius.reminders.requests import AppointmentRequest

Happening = tuple[datetime, Callable[[], object]]

_HOUR, _DAY = timedelta(hours=1), timedelta(days=1)
_OFFSETS = {"email": [4320], "sms": [1440, 60]}
_REMINDER = (
    "Your visit is on {appointment_date} at {appointment_time}. Confirm or cancel: {answer_url}"
)
_SERVICES = ["Check-up", "Vaccination", "Blood test", "Antenatal visit"]
_NURSE = {"id": "12", "name": "Nurse on duty", "via": ["inbox"]}
# The day that it starts, counted from today; how many days ahead it was booked; what came of it.
_DIARY = [
    *((-5, 6, "completed"), (-3, 4, "no_show"), (-2, 2, "completed"), (-1, 8, "completed")),
    *((1, 7, "moved"), (1, 2, None), (2, 6, "cancelled"), (2, 9, None), (3, 5, "approved")),
    *((4, 5, None), (6, 7, "pending"), (9, 12, None)),
]
_ANSWERS: dict[int, Choice] = {0: "confirmed", 4: "confirmed", 7: "confirmed", 9: "cancelled"}


def set_up(clinic: Acting) -> None:
    own = Owner.of(clinic.client)
    for owner, channel in ((Owner.of_product(own.product_id), "email"), (own, "sms")):
        rules.change(owner, REMINDER, channel, RuleChange(offsets=_OFFSETS[channel]), ACTOR)
    wording = checked(WordingRequest, body=_REMINDER)
    templates.change(own, wording.slot(REMINDER, "sms"), wording, ACTOR)


def plan(clinic: Acting, now: datetime) -> Iterator[Happening]:
    today = now.replace(hour=0, minute=0, second=0, microsecond=0)
    for number, (day, ahead, fate) in enumerate(_DIARY):
        starts_at = today + day * _DAY + (9 + number % 7) * _HOUR
        booked_at = starts_at - ahead * _DAY + timedelta(minutes=17 + 13 * number)
        own_id = f"visit-{1041 + number}"
        put = partial(_put, clinic, own_id)
        status = "pending" if fate in ("pending", "approved") else "confirmed"
        yield booked_at, partial(put, status=status, **_booking(number, starts_at))
        if number in _ANSWERS:
            yield booked_at + 3 * _HOUR, partial(_answer, clinic, own_id, _ANSWERS[number])
        if fate == "moved":
            yield starts_at - 2.6 * _DAY, partial(put, starts_at=starts_at + 2 * _DAY)
            yield from _reminders(starts_at + 2 * _DAY)
        elif fate == "approved":
            yield booked_at + 2 * _HOUR, partial(put, status="confirmed")
        elif fate == "cancelled":
            yield booked_at + 2.2 * _DAY, partial(put, status=fate)
        elif fate in ("completed", "no_show"):
            yield starts_at + _HOUR, partial(put, status=fate)
        yield from _reminders(starts_at)


def _booking(number: int, starts_at: datetime) -> dict[str, Any]:
    given, family = GIVEN_NAMES[number % len(GIVEN_NAMES)], FAMILY_NAMES[number % len(FAMILY_NAMES)]
    email = f"{given}.{family}@example.com".lower()
    return {
        "starts_at": starts_at,
        "ends_at": starts_at + _HOUR / 2,
        "customer": {"name": f"{given} {family}", "email": email, "phone": f"02440001{number:02}"},
        "staff": [_NURSE],
        "values": {"service_name": _SERVICES[number % len(_SERVICES)]},
    }


def _put(clinic: Acting, own_id: str, **fields: Any) -> None:
    updates.put(clinic, own_id, checked(AppointmentRequest, **fields))


def _answer(clinic: Acting, own_id: str, choice: Choice) -> None:
    appointment = appointments.find(Owner.of(clinic.client), own_id)
    code = run(select(AnswerLink.code).filter_by(appointment_id=appointment.id)).scalar_one()
    answers.answer_by_link(code, choice, appointment.booking.fingerprint)


def _reminders(starts_at: datetime) -> Iterator[Happening]:
    for offsets in _OFFSETS.values():
        yield from ((starts_at - timedelta(minutes=each), scheduler.queue_due) for each in offsets)
