"""An appointment's events as notifications, with the values that their wording uses."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import select

from nuntius import clock
from nuntius.callers import Acting
from nuntius.client.checks import bookings
from nuntius.client.checks.bookings import EVENT_OF, Booking, Event
from nuntius.database import db, run, transaction
from nuntius.errors import Conflict
from nuntius.notifications import fallback_rules, people, queueing, readdressing, rules
from nuntius.notifications.contacts import GIVEN_DETAILS
from nuntius.notifications.owners import Owner
from nuntius.notifications.people import Person
from nuntius.notifications.queueing import Order, Told
from nuntius.notifications.records import Delivery, Notification
from nuntius.notifications.stops import OUTDATED
from nuntius.notifications.topics import About
from nuntius.notifications.values import moment
from nuntius.reminders import answer_links, appointments, calendars, last_check, timing, wording
from nuntius.reminders.appointments import CUSTOMER, TOPIC, Appointment, Attendee, Change
from nuntius.reminders.plans import MAY_HAVE_ARRIVED
from nuntius.reminders.requests import ResendRequest


def stored_customers(found: Sequence[Appointment]) -> dict[int, Person]:
    """By appointment, for each whose customer is one of the product's stored people."""
    named = {it.id: (it.owner, it.customer.own_id) for it in found if it.customer.own_id}
    stored = people.find_many(named.values())
    return {id_: stored[key] for id_, key in named.items() if key in stored}


def order_for(
    appointment: Appointment,
    stored_customer: Person | None,
    event: Event,
    fingerprint: str,
    to: Sequence[Told],
    via: Sequence[str],
) -> Order:
    about = About(TOPIC, appointment.own_id, fingerprint)
    values = _values(appointment, stored_customer)
    return Order(event, to, values, via, about=about, reference=appointment.own_id)


def queue(orders: Sequence[tuple[Acting, Appointment, Order]]) -> list[str]:
    """Queue each order with its own answer link, for the customer only. Returns public IDs."""
    codes = [answer_links.new_code() for _ in orders]
    public_ids = queueing.queue_many(
        [
            (acting, replace(order, to=[_with_link(each, it, code) for each in order.to]))
            for (acting, it, order), code in zip(orders, codes, strict=True)
        ]
    )
    answer_links.keep(list(zip(codes, (it for _, it, _ in orders), public_ids, strict=True)))
    return public_ids


def _with_link(person: Told, appointment: Appointment, code: str) -> Told:
    """A product's own value of that name wins, as over any other token."""
    if person.position != CUSTOMER or answer_links.TOKEN in appointment.shared_values:
        return person
    return replace(person, values={answer_links.TOKEN: answer_links.url_of(code), **person.values})


def tell_of_change(
    acting: Acting, appointment: Appointment, event: Event, before: Booking | None
) -> Notification:
    """Notify the attendees, on the channels that the rules and each person's `via` allow."""
    via = rules.channels_for(appointment.owner, event)
    # A new status may be what brings the new time, so it must reach whoever holds the old one.
    if appointment.moves and appointment.booking.is_expected:
        via += rules.channels_for(appointment.owner, "appointment_rescheduled")
    to = [told(each, each.via) for each in appointment.attendees]
    order = _order_of_event(acting, appointment, event, before, to, via)
    fallback = fallback_rules.of_event(appointment.owner, event)
    return _tell(acting, appointment, fallback.applied_to(order))


def tell_of_removal(acting: Acting, appointment: Appointment, staying: Sequence[Attendee]) -> None:
    """E-mail removed attendees, to clear their calendars.

    Call it before the appointment is changed, so they learn nothing of its new time or customer.
    """
    event, booking = EVENT_OF["cancelled"], appointment.booking
    if not booking.is_expected or (booking.ends_at or booking.starts_at) <= clock.now():
        return
    leaving = calendars.leaving(appointment, staying)
    if not leaving or not (entry := calendars.next_entry(acting.client, appointment, event)):
        return
    values = _values(appointment, stored_customers([appointment]).get(appointment.id))
    # With no fingerprint, as the appointment does not stand as cancelled.
    about, reference = About(TOPIC, appointment.own_id), appointment.own_id
    order = Order(
        event, [], values, ["email"], about=about, reference=reference, calendar_entry=entry
    )
    if appointment.customer in leaving:
        # At the customer's position, it would be readdressed to the next customer.
        former = replace(told(appointment.customer, None), position=CUSTOMER + 1)
        queueing.queue(acting, replace(order, to=[former]))
    if staff := [told(each, None) for each in leaving if each is not appointment.customer]:
        when = {name: values[name] for name in ("appointment_date", "appointment_time")}
        content = {"email": wording.TAKEN_OFF}
        queueing.queue(acting, replace(order, to=staff, values=when, content=content))


def readdress_to_customer(appointment: Appointment) -> None:
    """Only the customer is readdressed, since a position in the staff list can change hands."""
    customer = told(appointment.customer, None)
    readdressing.readdress(appointment.owner, TOPIC, appointment.own_id, customer)


def last_confirmation_was_called_off(appointment: Appointment) -> bool:
    """If it was, the customer was never told that the time is confirmed."""
    last = (
        select(Change.notification)
        .filter_by(appointment_id=appointment.id, status="confirmed")
        .where(Change.notification.is_not(None))
        .order_by(Change.id.desc())
        .limit(1)
    )
    tries = run(
        select(Delivery.state, Delivery.reason, Notification.mode)
        .filter_by(position=CUSTOMER)
        .join(Notification, Notification.id == Delivery.notification_id)
        .where(Notification.public_id == last.scalar_subquery())
    ).all()
    # In order, one channel may have told them, and only those behind it have been called off.
    was_heard = any(it.mode == "first" and it.state in MAY_HAVE_ARRIVED for it in tries)
    return not was_heard and any(it.reason == OUTDATED for it in tries)


@transaction()
def resend(acting: Acting, own_id: str, wanted: ResendRequest) -> Notification:
    """Send the event for the appointment's status again, with its current time and details."""
    appointment = appointments.find(Owner.of(acting.client), own_id)
    appointments.lock(appointment)
    event = EVENT_OF[appointment.status]
    if why := bookings.why_not_news(event, appointment.booking, clock.now()):
        raise Conflict(f"{why} Nothing more is sent about it.")
    on_it = [told(each, None) for each in appointment.attendees if each.takes(wanted.channel)]
    to = [each for each in on_it if wanted.audience in (None, each.audience)]
    order = _order_of_event(acting, appointment, event, None, to, [wanted.channel])
    return _tell(acting, appointment, order)


def _order_of_event(
    acting: Acting,
    appointment: Appointment,
    event: Event,
    before: Booking | None,
    to: Sequence[Told],
    via: Sequence[str],
) -> Order:
    stored = stored_customers([appointment]).get(appointment.id)
    fingerprint = last_check.fingerprint_of_event(appointment, event)
    order = order_for(appointment, stored, event, fingerprint, to, via)
    is_urgent = timing.is_urgent(before, appointment.booking, clock.now())
    entry = calendars.next_entry(acting.client, appointment, event)
    return replace(order, is_urgent=is_urgent, calendar_entry=entry)


def _tell(acting: Acting, appointment: Appointment, order: Order) -> Notification:
    [public_id] = queue([(acting, appointment, order)])
    return db.session.scalars(select(Notification).filter_by(public_id=public_id)).one()


def told(attendee: Attendee, via: list[str] | None) -> Told:
    details = {name: getattr(attendee, name) for name in GIVEN_DETAILS}
    return Told(
        attendee.position, attendee.own_id, attendee.audience, details, attendee.own_values, via
    )


def _values(appointment: Appointment, stored: Person | None) -> dict[str, Any]:
    """Every token has a value, so that no wording fails for want of a detail."""
    customer, zone, given = appointment.customer, appointment.zone, appointment.shared_values
    name, email, phone = (
        getattr(customer, detail) or getattr(stored, detail, None) or ""
        for detail in ("name", "email", "phone")
    )
    first_name = wording.first_name(name)
    return {
        "appointment_id": appointment.own_id,
        "appointment_date": moment("date", appointment.starts_at, zone),
        "appointment_time": moment("time", appointment.starts_at, zone),
        "appointment_end_time": moment("time", appointment.ends_at or appointment.starts_at, zone),
        "appointment_details": wording.details(given),
        "customer_name": name,
        "customer_first_name": first_name,
        "customer_email": email,
        "customer_phone": phone,
        "customer_label": name or email or phone or wording.NAMELESS,
        "greeting": f"Hello {first_name}".strip(),
        answer_links.TOKEN: "",  # the customer has their own
        **given,
    }
