"""Appointments: a product says how each one stands, and Nuntius notifies the attendees."""

from datetime import datetime
from typing import Any, Self
from zoneinfo import ZoneInfo

from flask import Response
from pydantic import Field

from nuntius import clock
from nuntius.api.filters import PeriodFilter
from nuntius.api.idempotency import send_once
from nuntius.api.notifications import Notification
from nuntius.api.routing import route
from nuntius.api.views import PageOf, View
from nuntius.callers import Acting
from nuntius.client.checks.bookings import Status
from nuntius.fields import Reference
from nuntius.notifications import reading as notifications
from nuntius.notifications.owners import Owner
from nuntius.reminders import appointments, notifying, reading, updates
from nuntius.reminders.requests import AppointmentRequest, ResendRequest

LATEST = 50  # of its notifications


class Attendee(View):
    """A Slack address is never read back."""

    id: str | None = Field(validation_alias="own_id")
    name: str | None
    email: str | None
    phone: str | None
    locale: str | None
    timezone: str | None
    values: dict[str, Any] = Field(validation_alias="own_values")
    via: list[str] | None
    bad_contacts: dict[str, str] | None = Field(
        description="Why an `email`, `phone` or `slack` that was given cannot be used."
    )


class UpcomingReminder(View):
    channel: str
    offset: int = Field(description="Minutes before the start.")
    due_at: datetime
    leaves_at: datetime = Field(description="Quiet hours can make it earlier or later.")


class AppointmentAnswer(View):
    choice: appointments.Choice
    source: appointments.Source
    at: datetime


class AppointmentSummary(View):
    """Its times are written in its own zone, or else the organisation's."""

    id: str
    status: Status
    starts_at: datetime
    ends_at: datetime | None
    timezone: str | None
    booked_at: datetime
    customer: Attendee
    staff: list[Attendee]
    values: dict[str, Any]
    version: int | None
    answer: AppointmentAnswer | None = Field(
        description="The customer's, for this time. It does not change the status."
    )
    reminder_sent: bool = Field(description="For display only.")


class Appointment(AppointmentSummary):
    notifications: list[Notification] = Field(description=f"The last {LATEST}, oldest first.")
    reminders: list[UpcomingReminder] = Field(description="Those still to go, soonest first.")

    @classmethod
    def of(cls, found: appointments.Appointment) -> Self:
        zone = ZoneInfo(found.zone)
        told = notifications.about(found.owner, appointments.TOPIC, found.own_id)[-LATEST:]
        coming = [each.reminder for each in reading.foresee(found, clock.now()) if each.will_go]
        return cls(
            **dict(_summary(found, reading.shown_as_reminded(found))),
            notifications=[Notification.of(each) for each in told],
            reminders=[
                UpcomingReminder(
                    channel=each.channel,
                    offset=each.offset,
                    due_at=each.due_at.astimezone(zone),
                    leaves_at=each.goes_at.astimezone(zone),
                )
                for each in sorted(coming, key=lambda it: it.goes_at)
            ],
        )


class AppointmentFilter(PeriodFilter):
    status: Status | None = None
    person: Reference | None = Field(None, description="The `id` of its customer or of its staff.")


def _summary(found: appointments.Appointment, reminded: set[int]) -> AppointmentSummary:
    zone = ZoneInfo(found.zone)
    answer = found.answer and AppointmentAnswer(
        choice=found.answer.choice,
        source=found.answer.source,
        at=found.answer.at.astimezone(zone),
    )
    return AppointmentSummary(
        id=found.own_id,
        status=found.status,
        starts_at=found.starts_at.astimezone(zone),
        ends_at=found.ends_at and found.ends_at.astimezone(zone),
        timezone=found.timezone,
        booked_at=found.booked_at.astimezone(zone),
        customer=Attendee.model_validate(found.customer),
        staff=[Attendee.model_validate(each) for each in found.staff],
        values=found.shared_values,
        version=found.version,
        answer=answer,
        reminder_sent=found.id in reminded,
    )


@route("PUT", "/notify/appointment/<own:id>", {200: Appointment}, keys="any")
def put_appointment(acting: Acting, id: str, body: AppointmentRequest) -> Appointment:
    """Say how an appointment stands now. The same again tells nobody anything."""
    return Appointment.of(updates.put(acting, id, body))


@route("GET", "/notify/appointment", {200: PageOf[AppointmentSummary]})
def list_appointments(acting: Acting, query: AppointmentFilter) -> PageOf[AppointmentSummary]:
    """List appointments, earliest first. `since` and `until` are about when they start."""
    page = reading.page(
        Owner.of(acting.client),
        query.cursor,
        starting=query.period(acting.client),
        status=query.status,
        person=query.person,
    )
    reminded = reading.shown_as_reminded(*page.data)
    data = [_summary(each, reminded) for each in page.data]
    return PageOf[AppointmentSummary](data=data, next_cursor=page.next_cursor)


@route("GET", "/notify/appointment/<own:id>", {200: Appointment})
def read_appointment(acting: Acting, id: str) -> Appointment:
    """Read an appointment, with its notifications and its upcoming reminders."""
    return Appointment.of(appointments.find(Owner.of(acting.client), id))


@route(
    "POST", "/notify/appointment/<own:id>/notify", {201: Notification}, idempotent=True, keys="any"
)
def resend_appointment(acting: Acting, id: str, body: ResendRequest) -> Response:
    """Send the event of its current status again, on one channel."""
    return send_once(
        acting,
        body,
        draft=lambda: body,
        keep=lambda wanted: Notification.of(notifying.resend(acting, id, wanted)),
        find=lambda public_id: Notification.of(notifications.find(acting, public_id)),
    )
