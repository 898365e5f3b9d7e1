"""The entry that an appointment keeps in each attendee's calendar, and who must lose theirs."""

import uuid
from collections.abc import Sequence
from datetime import UTC, datetime

from nuntius import clock
from nuntius.callers import Client
from nuntius.client.checks.bookings import Event
from nuntius.content.calendar_files import Entry, Status
from nuntius.notifications import people
from nuntius.reminders import appointments, wording
from nuntius.reminders.appointments import Appointment, Attendee

_NAMESPACE = uuid.UUID("6f0c1b0e-5d1a-4c57-9a43-2f8e7d9b61c4")
_COUNTED_FROM = datetime(2026, 1, 1, tzinfo=UTC)  # a sequence is 32 bits, which last until 2094


def next_entry(client: Client, appointment: Appointment, event: Event) -> Entry | None:
    """The calendar entry for the event's e-mails, if any. Call it with the appointment locked."""
    status = _status(appointment, event)
    if status is None or not client.settings.calendar_files:
        return None
    now, values = clock.now(), appointment.shared_values
    # A plain count would go back after a restore, and calendars would ignore the next changes.
    seconds = int((now - _COUNTED_FROM).total_seconds())
    appointment.calendar_sequence = max((appointment.calendar_sequence or 0) + 1, seconds)
    whose = f"{appointment.organisation.public_id} {appointment.product_id}"
    given = wording.well_known(values)
    return Entry(
        uid=str(uuid.uuid5(_NAMESPACE, f"{whose} {appointment.own_id}")),
        sequence=appointment.calendar_sequence,
        status=status,
        changed_at=now,
        starts_at=appointment.starts_at,
        ends_at=appointment.ends_at,
        summary=f"{given.get('service_name', 'Appointment')} – {client.name}",
        location=given.get("location", ""),
        description=wording.details(values),
    )


def _status(appointment: Appointment, event: Event) -> Status | None:
    # No later e-mail would confirm a time that the customer already holds as confirmed.
    is_held = appointment.confirmed_for == appointment.booking.fingerprint
    match event:
        case "appointment_cancelled":
            return "CANCELLED"
        case "appointment_confirmed":
            return "CONFIRMED"
        case "appointment_pending" if not (appointment.moves or appointment.confirmed_for):
            return None  # a first request, which changes nothing that anyone holds
        case "appointment_rescheduled" | "appointment_pending":
            return "CONFIRMED" if is_held or appointment.status == "confirmed" else "TENTATIVE"
    return None


def leaving(appointment: Appointment, staying: Sequence[Attendee]) -> list[Attendee]:
    """The attendees who may have a calendar entry, and are not among `staying`.

    A corrected name or address is no removal, or its owner would hear that the visit is off.
    """
    if appointment.calendar_sequence is None:
        return []
    gone = [
        each
        for each in appointment.attendees
        if each.takes("email") and not any(appointments.is_same_person(each, it) for it in staying)
    ]
    if not gone:
        return []
    owner = appointment.owner
    stored = people.find_many([(owner, it.own_id) for it in (*gone, *staying) if it.own_id])

    def address(attendee: Attendee) -> str | None:
        return attendee.email or getattr(stored.get((owner, attendee.own_id or "")), "email", None)

    still_told = {None, *map(address, staying)}
    return [each for each in gone if address(each) not in still_told]
