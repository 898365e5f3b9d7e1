"""Taking a product's word for how an appointment stands, and telling people what has changed."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy.exc import IntegrityError

from nuntius import clock
from nuntius.callers import Acting, Client
from nuntius.client.checks import bookings
from nuntius.client.checks.appointments import rebooked, require_latest, require_start_and_customer
from nuntius.client.checks.bookings import Booking
from nuntius.database import db, transaction
from nuntius.errors import Problems, refuse_any
from nuntius.notifications.contacts import Contacts
from nuntius.notifications.owners import Owner
from nuntius.reminders import answers, appointments, notifying
from nuntius.reminders.appointments import CUSTOMER, Appointment, Attendee, Change
from nuntius.reminders.requests import AppointmentRequest, AttendeeRequest

_Columns = dict[str, Any]


def put(acting: Acting, own_id: str, wanted: AppointmentRequest) -> Appointment:
    """Call it outside any transaction, as it resolves a Slack address's host."""
    attendees = _checked_attendees(acting.client, wanted)
    try:
        return _keep(acting, own_id, wanted, attendees)
    except IntegrityError:  # a racing first PUT made it, and now there is a row to lock
        return _keep(acting, own_id, wanted, attendees)


def _checked_attendees(client: Client, wanted: AppointmentRequest) -> dict[int, _Columns]:
    """By position. Staff named twice are told once."""
    named: dict[str, AttendeeRequest] = {}
    for place, each in enumerate(wanted.staff or []):
        if not any(each == it or (each.id and each.id == it.id) for it in named.values()):
            named[f"staff.{place}."] = each
    in_order = {"customer.": wanted.customer, **named}
    contacts, problems, checked = Contacts(client), Problems(), {}
    for position, (prefix, given) in enumerate(in_order.items(), CUSTOMER):
        if given:
            with problems:
                own = {"own_id": given.id, "own_values": given.values, "via": given.via}
                checked[position] = contacts.columns(given, prefix) | own
    problems.refuse_any()
    return checked


@transaction()
def _keep(
    acting: Acting, own_id: str, wanted: AppointmentRequest, attendees: dict[int, _Columns]
) -> Appointment:
    appointment = appointments.locked(Owner.of(acting.client), own_id)
    now = clock.now()  # after any wait for the lock, so that history stays in order
    before = appointment.booking if appointment else None
    if appointment is None:
        appointment = _new(acting.client, own_id, wanted, now)
        _require_someone_to_tell(attendees)
    else:
        require_latest(wanted.version, appointment.version)
    after = rebooked(appointment.booking, wanted)
    if before and (after.has_moved_from(before) or _has_new_customer(appointment, attendees)):
        answers.clear(appointment)
    if before and not wanted.silent:
        notifying.tell_of_removal(acting, appointment, _staying(appointment, attendees, wanted))
    appointment.attendees = _with_those_named(appointment.attendees, attendees, wanted)
    appointment.server_id, appointment.look_at = acting.caller.server_id, now
    if after != before:
        _rebook(appointment, before, after, now)
    _take_details(appointment, wanted)
    db.session.add(appointment)
    db.session.flush()
    if before and wanted.customer:
        notifying.readdress_to_customer(appointment)
    if after != before:
        _record_change(acting, appointment, before, now, silent=wanted.silent)
    return appointment


def _has_new_customer(appointment: Appointment, attendees: dict[int, _Columns]) -> bool:
    named = attendees.get(CUSTOMER)
    return bool(named and not appointments.is_same_person(Attendee(**named), appointment.customer))


def _require_someone_to_tell(attendees: dict[int, _Columns]) -> None:
    """Only for a new appointment. Refusing a change would leave the old time's reminders to go."""
    ways = ("own_id", "email", "phone", "sealed_slack")
    if not any(each[way] for each in attendees.values() for way in ways):
        bad = attendees[CUSTOMER]["bad_contacts"] or {}
        refuse_any((f"customer.{contact}", cause) for contact, cause in bad.items())


def _new(client: Client, own_id: str, wanted: AppointmentRequest, now: datetime) -> Appointment:
    require_start_and_customer(wanted.starts_at, wanted.customer)
    return Appointment(
        **Owner.of(client).columns,
        own_id=own_id,
        status=client.settings.default_appointment_status,
        starts_at=wanted.starts_at,
        shared_values={},
        booked_at=now,
        moves=0,
    )


def _staying(
    appointment: Appointment, named: dict[int, _Columns], wanted: AppointmentRequest
) -> list[Attendee]:
    """The attendees after this change, worked out before any stored attendee is overwritten."""
    customer = [] if wanted.customer else [appointment.customer]
    staff = appointment.staff if wanted.staff is None else []
    return [*customer, *staff, *(Attendee(**columns) for columns in named.values())]


def _with_those_named(
    kept: Sequence[Attendee], named: dict[int, _Columns], wanted: AppointmentRequest
) -> list[Attendee]:
    by_position = {each.position: each for each in kept}
    for position, columns in named.items():
        attendee = by_position.setdefault(position, Attendee(position=position))
        for name, value in columns.items():
            setattr(attendee, name, value)
    staying = by_position if wanted.staff is None else {CUSTOMER, *named}
    return [by_position[position] for position in sorted(staying)]


def _rebook(
    appointment: Appointment, before: Booking | None, after: Booking, now: datetime
) -> None:
    appointment.status = after.status
    appointment.starts_at, appointment.ends_at = after.starts_at, after.ends_at
    if before and after.has_moved_from(before):
        appointment.moved_at, appointment.marked_reminded = now, None
        appointment.moves += 1


def _take_details(appointment: Appointment, wanted: AppointmentRequest) -> None:
    if "timezone" in wanted.model_fields_set:
        appointment.timezone = wanted.timezone
    given = {
        "booked_at": wanted.booked_at,
        "shared_values": wanted.values,
        "version": wanted.version,
        "marked_reminded": wanted.reminder_sent,
    }
    for name, value in given.items():
        if value is not None:
            setattr(appointment, name, value)


def _record_change(
    acting: Acting, appointment: Appointment, before: Booking | None, now: datetime, *, silent: bool
) -> None:
    """A silent change counts as heard, so that a later PUT does not announce it after all."""
    after, held, told = appointment.booking, appointment.confirmed_for, None
    if held == after.fingerprint and notifying.last_confirmation_was_called_off(appointment):
        held = None
    event = bookings.event_for(before, after, held, now)
    appointment.confirmed_for = bookings.held_as_confirmed(after, event, held)
    if event and not silent:
        told = notifying.tell_of_change(acting, appointment, event, before).public_id
    db.session.add(Change(appointment_id=appointment.id, at=now, notification=told, **vars(after)))
