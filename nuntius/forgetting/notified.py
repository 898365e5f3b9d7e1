"""Where a person appears among products' people, notifications, inboxes and appointments."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, and_, false, or_, select, tuple_, update

from nuntius.database import run
from nuntius.notifications import people
from nuntius.notifications.inbox import Item
from nuntius.notifications.owners import Owner
from nuntius.notifications.people import HasDetails, Person
from nuntius.notifications.records import Attempt, Delivery, Notification, Recipient, uid_of
from nuntius.reminders.appointments import CUSTOMER, TOPIC, Appointment, Attendee

_NO_DETAILS = dict.fromkeys(("own_id", *HasDetails.__annotations__))

Named = tuple[int, int, str]  # an organisation, a product, and one of that product's own IDs
Place = tuple[int, int]  # a notification or an appointment, and a position in it


@dataclass(frozen=True)
class Traces:
    people: Collection[Named]
    attendees: Collection[Place]
    recipients: Collection[Place]
    legs: Collection[str]  # the public IDs of the texts and e-mails that those were sent


def traces_of(address: str) -> Traces:
    """What staff were told of a person's appointment names the person, so it counts as theirs."""
    everyone = (
        select(*_named(Person, Person)).where(_is_at(Person, address)),
        select(*_named(Notification, Recipient))
        .join_from(Recipient, Notification)
        .where(_is_at(Recipient, address), Recipient.own_id.is_not(None)),
        select(*_named(Appointment, Attendee))
        .join_from(Attendee, Appointment)
        .where(_is_at(Attendee, address), Attendee.own_id.is_not(None)),
    )
    named = {tuple(row) for query in everyone for row in run(query)}
    attending = run(
        select(Attendee.appointment_id, Attendee.position, *_named(Appointment, Appointment))
        .join_from(Attendee, Appointment)
        .where(or_(_is_at(Attendee, address), _among(_named(Appointment, Attendee), named)))
    ).all()
    booked = [tuple(row[2:]) for row in attending if row.position == CUSTOMER]
    about = (Notification.organisation_id, Notification.product_id, Notification.about_id)
    theirs = or_(
        _is_at(Recipient, address),
        _among(_named(Notification, Recipient), named),
        and_(Notification.topic == TOPIC, _among(about, booked)),
    )
    told = select(Recipient.notification_id, Recipient.position).join(Notification).where(theirs)
    recipients = [tuple(row) for row in run(told)]
    legs = select(Delivery.leg).where(_deliveries_to(recipients), Delivery.leg.is_not(None))
    return Traces(named, [row[:2] for row in attending], recipients, run(legs).scalars().all())


def erase(traces: Traces) -> dict[str, int]:
    _recipients(traces.recipients)
    _attendees(traces.attendees)
    for organisation_id, product_id, own_id in sorted(traces.people):
        people.forget(Owner(organisation_id, product_id), own_id)
    return {"notifications": len(traces.recipients), "appointments": len(traces.attendees)}


def _recipients(places: Collection[Place]) -> None:
    """With no details left, a delivery that has not begun is skipped."""
    theirs = select(Notification.id, Notification.public_id, Notification.people).where(
        Notification.id.in_({id_ for id_, _ in places})
    )
    found = run(theirs.order_by(Notification.id).with_for_update(key_share=True)).all()
    at = _among((Recipient.notification_id, Recipient.position), places)
    run(update(Recipient).where(at).values(**_NO_DETAILS, values_json=None))
    run(update(Delivery).where(_deliveries_to(places)).values(detail=None))
    tries = Attempt.delivery_id.in_(select(Delivery.id).where(_deliveries_to(places)))
    run(update(Attempt).where(tries).values(detail=None))
    public_ids = {each.id: each.public_id for each in found}
    uids = [uid_of(public_ids[id_], position) for id_, position in places if id_ in public_ids]
    run(update(Item).where(Item.uid.in_(uids)).values(data_json="{}"))
    anyone_left = select(Recipient.position).where(
        Recipient.notification_id == Notification.id,
        or_(*(getattr(Recipient, name).is_not(None) for name in _NO_DETAILS)),
    )
    theirs_alone = update(Notification).where(
        Notification.id.in_(public_ids), ~anyone_left.exists()
    )
    run(theirs_alone.values(shared_values={}, content={}, reference=None))


def _attendees(places: Collection[Place]) -> None:
    booked = [id_ for id_, position in places if position == CUSTOMER]
    run(update(Appointment).where(Appointment.id.in_(booked)).values(shared_values={}))
    at = _among((Attendee.appointment_id, Attendee.position), places)
    run(update(Attendee).where(at).values(**_NO_DETAILS, own_values={}))


def _named(owned: Any, person: Any) -> tuple[Any, ...]:
    return owned.organisation_id, owned.product_id, person.own_id


def _is_at(details: type[HasDetails], address: str) -> ColumnElement[bool]:
    return or_(details.email == address, details.phone == address)


def _deliveries_to(recipients: Collection[Any]) -> ColumnElement[bool]:
    return _among((Delivery.notification_id, Delivery.position), recipients)


def _among(columns: tuple[Any, ...], rows: Collection[Any]) -> ColumnElement[bool]:
    return tuple_(*columns).in_(list(rows)) if rows else false()
