"""Where a person appears among products' people, notifications, inboxes and appointments."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Select, and_, select, tuple_, update

from nuntius import clock
from nuntius.database import run, transaction
from nuntius.mail import emails
from nuntius.mail.emails import Email
from nuntius.notifications import people
from nuntius.notifications.contacts import DETAILS
from nuntius.notifications.inbox import Item
from nuntius.notifications.owners import Owner
from nuntius.notifications.people import Person
from nuntius.notifications.records import Attempt, Delivery, Notification, Recipient, uid_of
from nuntius.reminders.appointments import CUSTOMER, TOPIC, Appointment, Attendee
from nuntius.retention.parts import in_parts
from nuntius.sms.messages import Message

Row = tuple[Any, ...]

_NO_DETAILS = dict.fromkeys(("own_id", *DETAILS))
_RECIPIENT = (Recipient.notification_id, Recipient.position)
_DELIVERED_TO = (Delivery.notification_id, Delivery.position)
_ATTENDEE = (Attendee.appointment_id, Attendee.position)


@dataclass(frozen=True)
class Traces:
    people: Sequence[Row]  # an organisation, a product, and that product's ID for them
    attendees: Sequence[Row]
    recipients: Sequence[Row]
    legs: Sequence[str]  # the public IDs of the texts and e-mails that those were sent


def traces_of(address: str) -> Traces:
    contact = "email" if "@" in address else "phone"
    named = _ids_of(contact, address)

    def theirs(place: Row, owned: Any, person: Any) -> list[Select[*Row]]:
        """By the address, or by their ID where the record gives no other."""
        found, given = select(*place).join_from(person, owned), getattr(person, contact)
        by_id = _among(_named(owned, person), named)
        return [found.where(given == address), *(found.where(it, given.is_(None)) for it in by_id)]

    recipients = _rows([*theirs(_RECIPIENT, Notification, Recipient), *_written_to(address)])
    recipients = sorted({*recipients, *_told_of_their_appointments(recipients)})
    with_a_leg = select(Delivery.leg).where(Delivery.leg.is_not(None))
    legs = [leg for (leg,) in _rows(map(with_a_leg.where, _among(_DELIVERED_TO, recipients)))]
    return Traces(named, _rows(theirs(_ATTENDEE, Appointment, Attendee)), recipients, legs)


def _ids_of(contact: str, address: str) -> list[Row]:
    """Those given with the address, unless the stored person has another: that is someone else."""

    def given_with_it(owned: Any, person: Any) -> Select[*Row]:
        is_theirs = and_(getattr(person, contact) == address, person.own_id.is_not(None))
        return select(*_named(owned, person)).where(is_theirs)

    seen = _rows(
        [
            given_with_it(Person, Person),
            given_with_it(Notification, Recipient).join_from(Recipient, Notification),
            given_with_it(Appointment, Attendee).join_from(Attendee, Appointment),
        ]
    )
    elsewhere = select(*_named(Person, Person)).where(getattr(Person, contact) != address)
    return sorted({*seen} - {*_rows(map(elsewhere.where, _among(_named(Person, Person), seen)))})


def _written_to(address: str) -> list[Select[*Row]]:
    """This finds a person whose stored details have since been changed or removed."""
    by_text = select(Message.leg_of).filter_by(recipient=address)
    by_email = select(Email.leg_of).join(emails.Recipient).filter_by(address=address)
    return [select(*_DELIVERED_TO).where(Delivery.id.in_(legs)) for legs in (by_text, by_email)]


def _told_of_their_appointments(recipients: Sequence[Row]) -> list[Row]:
    """What staff were told names the customer, so it counts as the customer's."""
    as_customer = select(Notification.id).join(Recipient)
    as_customer = as_customer.where(Notification.topic == TOPIC, Recipient.audience == "customer")
    ids = [id_ for (id_,) in _rows(map(as_customer.where, _among(_RECIPIENT, recipients)))]
    return _rows(map(select(*_RECIPIENT).where, map(Recipient.notification_id.in_, in_parts(ids))))


def erase(traces: Traces) -> dict[str, int]:
    for part in in_parts(traces.recipients):
        _blank_recipients(part)
    for part in in_parts(traces.attendees):
        _blank_attendees(part)
    stored = sum(people.forget(Owner(*owner), own_id) for *owner, own_id in traces.people)
    counts = {"notifications": len(traces.recipients), "appointments": len(traces.attendees)}
    return counts | {"people": stored}


@transaction()
def _blank_recipients(places: Sequence[Row]) -> None:
    """A delivery that is still waiting is cancelled as its turn comes."""
    theirs = Notification.id.in_({id_ for id_, _ in places})
    locked = select(Notification.id, Notification.public_id).where(theirs).order_by(Notification.id)
    public_ids = {row.id: row.public_id for row in run(locked.with_for_update(key_share=True))}
    [are_they], [to_them] = _among(_RECIPIENT, places), _among(_DELIVERED_TO, places)
    blanked = update(Recipient).where(are_they)
    run(blanked.values(**_NO_DETAILS, values_json=None, erased_at=clock.now()))
    run(update(Delivery).where(to_them).values(detail=None))
    tries = Attempt.delivery_id.in_(select(Delivery.id).where(to_them))
    run(update(Attempt).where(tries).values(detail=None))
    uids = [uid_of(public_ids[id_], position) for id_, position in places if id_ in public_ids]
    run(update(Item).where(Item.uid.in_(uids)).values(data_json="{}"))
    others = select(Recipient.position).filter_by(notification_id=Notification.id, erased_at=None)
    to_them_alone = update(Notification).where(theirs, ~others.exists())
    run(to_them_alone.values(shared_values={}, content={}, reference=None))


@transaction()
def _blank_attendees(places: Sequence[Row]) -> None:
    booked = [id_ for id_, position in places if position == CUSTOMER]
    run(update(Appointment).where(Appointment.id.in_(booked)).values(shared_values={}))
    blanked = update(Attendee).where(*_among(_ATTENDEE, places))
    run(blanked.values(**_NO_DETAILS, own_values={}, via=[]))


def _named(owned: Any, person: Any) -> Row:
    return owned.organisation_id, owned.product_id, person.own_id


def _among(columns: Row, rows: Sequence[Row]) -> list[ColumnElement[bool]]:
    """A condition for each part of the rows. The first column alone lets an index be used."""
    return [
        and_(columns[0].in_({row[0] for row in part}), tuple_(*columns).in_(part))
        for part in in_parts(rows)
    ]


def _rows(queries: Iterable[Select[*Row]]) -> list[Row]:
    return sorted({tuple(row) for query in queries for row in run(query)})
