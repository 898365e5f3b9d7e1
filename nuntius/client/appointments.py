"""Appointments: say how each one stands, and Nuntius confirms and reminds."""

from collections.abc import Iterable, Mapping
from datetime import date, datetime
from typing import Any, Literal

from .choices import Audience
from .connection import KEEP, Keep, Routes, at
from .notices import Notifiable
from .notifications import Notification, only_json
from .records import OneOf, Pages, Record, period

Status = Literal["pending", "confirmed", "completed", "cancelled", "no_show"]
Choice = Literal["confirmed", "cancelled"]
Source = Literal["link", "reply", "button"]


class Attendee(Record):
    id: str | None
    name: str | None
    email: str | None
    phone: str | None
    locale: str | None
    timezone: str | None
    values: dict[str, Any]
    via: list[str] | None
    bad_contacts: dict[str, str] | None = None


class UpcomingReminder(Record):
    channel: str
    offset: int
    due_at: datetime
    leaves_at: datetime | None = None


class AppointmentAnswer(Record):
    choice: OneOf[Choice]
    source: OneOf[Source]
    at: datetime


class AppointmentSummary(Record):
    id: str
    status: OneOf[Status]
    starts_at: datetime
    ends_at: datetime | None
    timezone: str | None
    booked_at: datetime
    customer: Attendee
    staff: list[Attendee]
    values: dict[str, Any]
    version: int | None
    answer: AppointmentAnswer | None = None
    reminder_sent: bool


class Appointment(AppointmentSummary):
    notifications: list[Notification]
    reminders: list[UpcomingReminder]


class Appointments(Routes):
    def put(
        self,
        id: str | int,
        *,
        status: Status | None = None,
        starts_at: datetime | None = None,
        ends_at: datetime | Keep | None = KEEP,
        timezone: str | Keep | None = KEEP,
        booked_at: datetime | None = None,
        customer: Notifiable | None = None,
        staff: Iterable[Notifiable] | None = None,
        values: Mapping[str, Any] | None = None,
        version: int | None = None,
        reminder_sent: bool | None = None,
        silent: bool = False,
    ) -> Appointment:
        """What is left out stays as it was. A new one needs `starts_at` and `customer`.

        With `silent`, the change is stored and nobody is told of it.
        """
        kept = self._connection.put(
            at("notify/appointment/{}", id),
            status=status,
            starts_at=starts_at,
            ends_at=ends_at,
            timezone=timezone,
            booked_at=booked_at,
            customer=None if customer is None else _attendee(customer),
            staff=None if staff is None else [_attendee(each) for each in staff],
            values=values and only_json(values, "values"),
            version=version,
            reminder_sent=reminder_sent,
            silent=silent or KEEP,
        )
        return Appointment.model_validate(kept)

    def get(self, id: str | int) -> Appointment:
        return Appointment.model_validate(self._connection.get(at("notify/appointment/{}", id)))

    def list(
        self,
        *,
        since: date | None = None,
        until: date | None = None,
        status: Status | None = None,
        person: str | int | None = None,
        cursor: str | None = None,
    ) -> Pages[AppointmentSummary]:
        """Earliest first. `since` and `until` are about when they start."""
        wanted = {**period(since, until), "status": status, "person": person, "cursor": cursor}
        return Pages(self._connection, AppointmentSummary, "notify/appointment", **wanted)

    def notify(
        self,
        id: str | int,
        channel: str,
        *,
        audience: Audience | None = None,
        idempotency_key: str | None = None,
    ) -> Notification:
        """Send the event of its current status again, to the customer, the staff or both."""
        path, body = at("notify/appointment/{}/notify", id), {"channel": channel, "class": audience}
        return Notification.model_validate(self._connection.send(path, body, idempotency_key))


def _attendee(person: Notifiable) -> dict[str, Any]:
    """Leave out `class`, which follows from being the customer or on the staff."""
    return {name: it for name, it in person.as_recipient().as_json().items() if name != "class"}
