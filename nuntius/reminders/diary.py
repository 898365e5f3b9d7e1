"""Appointments as staff read them: a client's diary, and one appointment's timeline."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import ColumnElement, select

from nuntius import clock
from nuntius.client.checks.bookings import Booking
from nuntius.database import db
from nuntius.notifications import reading as notifications
from nuntius.notifications.owners import Owner
from nuntius.notifications.records import Delivery, Notification
from nuntius.paging import Page
from nuntius.reminders import appointments, reading
from nuntius.reminders.appointments import TOPIC, Answer, Appointment
from nuntius.reminders.reading import Foreseen


def page(owner: Owner, cursor: str | None, *, past: bool, search: str) -> Page[Appointment]:
    """Nearest to now first."""
    has_begun = Appointment.starts_at <= clock.now()
    wanted: ColumnElement[bool] = has_begun if past else ~has_begun
    query = appointments.of(owner).where(Appointment.own_id == search if search else wanted)
    return reading.page_by_start(query, cursor, latest_first=past)


@dataclass(frozen=True)
class Entry:
    kind: Literal["change", "reminder", "resend", "removal", "answer", "foreseen", "start"]
    at: datetime
    told_as: str | None = None  # the notification's ID, which outlasts it
    notification: Notification | None = None
    deliveries: Sequence[Delivery] = ()
    before: Booking | None = None
    after: Booking | None = None
    offset: int | None = None
    foreseen: Foreseen | None = None
    answer: Answer | None = None


def timeline(appointment: Appointment) -> list[Entry]:
    """All that has happened and all that is to come, in order."""
    told = notifications.about(appointment.owner, TOPIC, appointment.own_id)
    unclaimed, deliveries = {each.public_id: each for each in told}, _deliveries_of(told)

    def telling(
        public_id: str | None,
    ) -> tuple[str | None, Notification | None, Sequence[Delivery]]:
        found = unclaimed.pop(public_id or "", None)
        return public_id, found, deliveries[found.id] if found else ()

    changes = appointments.changes_to(appointment)
    timed_at = appointment.moved_at or changes[0].at
    earlier = [None, *(each.booking for each in changes)]
    entries = [
        Entry("change", it.at, *telling(it.notification), before, it.booking)
        for before, it in zip(earlier, changes, strict=False)
    ]
    # Reminders that are tried in order share a notification, and so an entry.
    queued = {it.notification: it for it in appointments.reminders_of(appointment)[appointment.id]}
    entries += [
        Entry("reminder", each.queued_at, *telling(each.notification), offset=each.minutes)
        for each in queued.values()
    ]
    entries += [Entry("answer", it.at, answer=it) for it in appointments.answers_to(appointment)]
    entries += [
        Entry("resend" if it.fingerprint else "removal", it.created_at, *telling(it.public_id))
        for it in [*unclaimed.values()]
    ]
    entries += [
        # A reminder due before the appointment got this time is shown just after that change.
        Entry("foreseen", max(each.reminder.goes_at, timed_at), foreseen=each)
        for each in reading.foresee(appointment, clock.now())
        if each.reminder.fate != "queued"
    ]
    if appointment.status != "cancelled":
        entries.append(Entry("start", appointment.starts_at))
    return sorted(entries, key=lambda entry: entry.at)


def _deliveries_of(told: Sequence[Notification]) -> dict[int, list[Delivery]]:
    found = defaultdict(list)
    query = select(Delivery).where(Delivery.notification_id.in_([each.id for each in told]))
    for delivery in db.session.scalars(query.order_by(Delivery.id)):
        found[delivery.notification_id].append(delivery)
    return found
