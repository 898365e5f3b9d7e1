"""An appointment as a product, a command or a page reads it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Select, select
from sqlalchemy.orm import selectinload

from nuntius import settings
from nuntius.client.checks.bookings import REMINDER, Status
from nuntius.credit.charging import SUSPENDED
from nuntius.database import db
from nuntius.dispatch.channel import Stop
from nuntius.errors import Invalid, NotFound
from nuntius.notifications import switches
from nuntius.notifications.owners import Owner
from nuntius.notifications.records import Delivery, Notification
from nuntius.paging import Page, Period, page_by
from nuntius.reasons import ReminderReason
from nuntius.reminders import appointments, plans
from nuntius.reminders.appointments import Appointment, Attendee
from nuntius.reminders.plans import WHY_NOT, Reminder


class Skip(NamedTuple):
    reason: ReminderReason
    detail: str


NOBODY = Skip("nobody", "Nobody at the appointment takes this channel.")
NOT_SUBSCRIBED = Skip("not_subscribed", "The organisation no longer subscribes to the product.")


@dataclass(frozen=True)
class Foreseen:
    """A reminder, and why it does not go if it does not, with the switches as they stand now."""

    reminder: Reminder
    stop: Skip | Stop | None

    @property
    def will_go(self) -> bool:
        return self.reminder.is_to_come and self.stop is None


def foresee(appointment: Appointment, at: datetime) -> list[Foreseen]:
    off = switches.stops_for(appointment.owner, REMINDER)
    held: Skip | Stop | None = None if appointment.owner.is_subscribed else NOT_SUBSCRIBED
    if settings.current(appointment.organisation_id).suspended:
        held = Stop(SUSPENDED.reason, SUSPENDED.detail)

    def stop(reminder: Reminder) -> Skip | Stop | None:
        if not reminder.is_to_come:
            return why_skipped(reminder)
        if not any(each.takes(reminder.channel) for each in appointment.attendees):
            return NOBODY
        return off.get(reminder.channel, held)

    return [Foreseen(each, stop(each)) for each in plans.as_it_stands(appointment, at)]


def why_skipped(reminder: Reminder) -> Skip | None:
    return Skip(reminder.reason, WHY_NOT[reminder.reason]) if reminder.reason else None


def page(
    owner: Owner, cursor: str | None, *, starting: Period, status: Status | None, person: str | None
) -> Page[Appointment]:
    query = appointments.of(owner).where(*starting.covers(Appointment.starts_at))
    if status is not None:
        query = query.filter_by(status=status)
    if person is not None:
        theirs = select(Attendee.appointment_id).filter_by(own_id=person)
        query = query.where(Appointment.id.in_(theirs))
    return page_by_start(query, cursor)


def page_by_start(
    query: Select[Appointment], cursor: str | None, *, latest_first: bool = False
) -> Page[Appointment]:
    """Each comes with its attendees and its answer."""
    whole = query.options(*map(selectinload, (Appointment.attendees, Appointment.answer)))
    return page_by(whole, (Appointment.starts_at, Appointment.id), cursor, descending=latest_first)


def shown_as_reminded(*found: Appointment) -> set[int]:
    """The IDs that the product marked as reminded, or whose current reminder went to the
    customer."""
    queued = appointments.reminders_of(*found)
    whose = {
        reminder.notification: each.id
        for each in found
        for reminder in queued[each.id]
        if each.marked_reminded is None and reminder.fingerprint == each.booking.fingerprint
    }
    gone = (
        select(Notification.public_id)
        .join(Delivery, Notification.id == Delivery.notification_id)
        .where(Notification.public_id.in_(whose), Delivery.position == appointments.CUSTOMER)
        .where(Delivery.state.in_(["sent", "delivered"]))
    )
    marked = {each.id for each in found if each.marked_reminded}
    return marked | {whose[public_id] for public_id in db.session.scalars(gone)}


def among_products(organisation_id: int, own_id: str, product_id: int | None) -> Appointment:
    """The product need be named only if two of them use that ID."""
    query = select(Appointment).filter_by(organisation_id=organisation_id, own_id=own_id)
    if product_id is not None:
        query = query.filter_by(product_id=product_id)
    found: Sequence[Appointment] = db.session.scalars(query).all()
    if len(found) > 1:
        raise Invalid(("--product", "Several products have an appointment with that ID. Name one."))
    if not found:
        raise NotFound(f"That organisation has no appointment {own_id}.")
    return found[0]
