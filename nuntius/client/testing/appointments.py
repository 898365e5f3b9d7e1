"""Appointments, as the fake takes them. It knows no rules, so it plans no reminders."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Any

from pydantic import Field

from ..appointments import Appointment, Attendee
from ..checks import bookings
from ..checks.appointments import (
    MOST_STAFF,
    AppointmentFields,
    AttendeeFields,
    rebooked,
    require_latest,
    require_start_and_customer,
)
from ..checks.bookings import Booking
from ..checks.fields import Input
from ..checks.notifications import Audience
from ..checks.problems import Conflict, refuse_any
from ..notifications import Notification
from . import contacts
from .calls import Call
from .deliveries import channels_that_stand, notification
from .people import ChannelName, Details, recipient_from


class AttendeeRequest(AttendeeFields, Details):
    pass


class AppointmentRequest(AppointmentFields):
    customer: AttendeeRequest | None = None
    staff: Annotated[list[AttendeeRequest], Field(max_length=MOST_STAFF)] | None = None


class ResendRequest(Input):
    channel: ChannelName
    audience: Audience | None = Field(None, alias="class")


@dataclass
class _Kept:
    id: str
    booking: Booking
    booked_at: datetime
    customer: AttendeeRequest
    staff: Sequence[AttendeeRequest] = ()
    timezone: str | None = None
    values: dict[str, Any] = field(default_factory=dict)
    version: int | None = None
    reminder_sent: bool = False
    confirmed_for: str | None = None
    notifications: list[Notification] = field(default_factory=list)

    @property
    def attendees(self) -> list[AttendeeRequest]:
        return [self.customer, *self.staff]

    def as_record(self) -> Appointment:
        customer, *staff = map(_attendee, self.attendees)
        same = (
            "id",
            "timezone",
            "booked_at",
            "values",
            "version",
            "reminder_sent",
            "notifications",
        )
        fields = vars(self.booking) | {name: getattr(self, name) for name in same}
        return Appointment(**fields, customer=customer, staff=staff, reminders=[])


def _attendee(given: AttendeeRequest) -> Attendee:
    bad = given.bad_contacts()
    return Attendee(
        **given.model_dump(include={"id", "name", "locale", "timezone", "values", "via"}),
        email=None if "email" in bad else given.email,
        phone=contacts.number(given.phone) if given.phone and "phone" not in bad else None,
        bad_contacts=bad or None,
    )


def put(call: Call, id: str) -> Appointment:
    wanted = call.body(AppointmentRequest)
    found: _Kept | None = call.kept.get(f"appointment/{id}")
    kept, before = found or _new(call, id, wanted), found.booking if found else None
    require_latest(wanted.version, kept.version)
    kept.booking = rebooked(kept.booking, wanted)
    for name in ("customer", "staff", "booked_at", "values", "version", "reminder_sent"):
        if (given := getattr(wanted, name)) is not None:
            setattr(kept, name, given)
    if "timezone" in wanted.model_fields_set:
        kept.timezone = wanted.timezone
    call.keep("appointment", id, kept)
    event = bookings.event_for(before, kept.booking, kept.confirmed_for, call.now)
    kept.confirmed_for = bookings.held_as_confirmed(kept.booking, event, kept.confirmed_for)
    if event and not wanted.silent:
        _tell(call, kept, event, [(each, each.via) for each in kept.attendees])
    return kept.as_record()


def _new(call: Call, id: str, wanted: AppointmentRequest) -> _Kept:
    require_start_and_customer(wanted.starts_at, wanted.customer)
    assert wanted.starts_at
    assert wanted.customer
    if not any(map(_can_be_reached, [wanted.customer, *(wanted.staff or [])])):
        refuse_any(
            (f"customer.{name}", why) for name, why in wanted.customer.bad_contacts().items()
        )
    return _Kept(id, Booking("confirmed", wanted.starts_at, None), call.now, wanted.customer)


def _can_be_reached(person: AttendeeRequest) -> bool:
    ways = {"id", "email", "phone", "slack"}.difference(person.bad_contacts())
    return any(getattr(person, way) for way in ways)


def read(call: Call, id: str) -> Appointment:
    kept: _Kept = call.find("appointment", id)
    return kept.as_record()


def resend(call: Call, id: str) -> Notification:
    wanted = call.body(ResendRequest)
    kept: _Kept = call.find("appointment", id)
    event = bookings.EVENT_OF[kept.booking.status]
    if why := bookings.why_not_news(event, kept.booking, call.now):
        raise Conflict(f"{why} Nothing more is sent about it.")
    asked = {"customer": [kept.customer], "internal": kept.staff, None: kept.attendees}
    on_it = [it for it in asked[wanted.audience] if it.via is None or wanted.channel in it.via]
    return _tell(call, kept, event, [(each, [wanted.channel]) for each in on_it])


def _tell(
    call: Call, kept: _Kept, event: str, to: Sequence[tuple[AttendeeRequest, list[str] | None]]
) -> Notification:
    """Where a person's channels are None, the organisation's rules would choose them."""
    sent = notification(call, event, [(each, via or []) for each, via in to])
    call.keep("notification", sent.public_id, sent)
    kept.notifications.append(sent)
    record, channels = kept.as_record(), channels_that_stand(sent)
    for position, (each, via) in enumerate(to):
        if position in channels or (via is None and _can_be_reached(each)):
            recipient = recipient_from(each.model_dump(exclude_unset=True))
            call.note(
                record,
                call="appointment",
                position=position,
                person=recipient,
                recipient=recipient,
                via=channels.get(position, []),
                event=event,
                values=kept.values,
            )
    return sent
