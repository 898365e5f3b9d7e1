"""Who is reached at an address or a number, and which records are whose.

Children share a parent's phone, so one number can stand for several people.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sqlalchemy import Select, and_, exists, func, select

from nuntius.blocklist.preference_links import PreferenceLink
from nuntius.database import run
from nuntius.identity import twins
from nuntius.identity.products import NO_PRODUCT
from nuntius.mail import emails
from nuntius.mail.emails import Email
from nuntius.notifications.owners import Owner
from nuntius.notifications.people import Person
from nuntius.notifications.records import Delivery, Notification, Recipient
from nuntius.reminders.appointments import CUSTOMER, TOPIC, Appointment, Attendee
from nuntius.reporting.known_as import contact_of, id_columns, ids_with
from nuntius.retention.parts import Row, among, in_parts
from nuntius.sms.messages import Message
from nuntius.vault import vault

OTHER = "other"  # the key of what was sent to the address without naming anyone

RECIPIENT = (Recipient.notification_id, Recipient.position)
DELIVERED_TO = (Delivery.notification_id, Delivery.position)
ATTENDEE = (Attendee.appointment_id, Attendee.position)


@dataclass(repr=False)
class Traces:
    """One person's records at one product. With no owner, the records that name nobody."""

    key: str
    owner: Owner | None = None
    own_id: str | None = None
    name: str | None = None
    holds_the_id: bool = False  # the ID's stored contact and inbox are this person's
    recipients: set[Row] = field(default_factory=set)
    attendees: set[Row] = field(default_factory=set)
    texts: set[str] = field(default_factory=set)  # public IDs
    emails: set[str] = field(default_factory=set)  # the public IDs of e-mails' recipients

    @property
    def counts(self) -> dict[str, int]:
        return {
            "texts": len(self.texts),
            "emails": len(self.emails),
            "notifications": len(self.recipients),
            "appointments": len(self.attendees),
        }


class _Mention(NamedTuple):
    owner: Owner
    own_id: str | None
    name: str | None
    place: Row


def at(address: str, whose: twins.Whose = twins.is_live) -> list[Traces]:
    """Each person's records at the address, followed by the records that name nobody."""
    linked, known = _linked_to(address, whose), ids_with(address).subquery()
    given = run(select(known).where(whose(known.c.organisation_id)))
    ids = list({*map(tuple, given), *(it for it in linked if linked[it])})
    stored = _mentions(_those_in(Person, Person, (), address, ids, whose))
    texts, letters = _texts_to(address, whose), _emails_to(address, whose)
    recipients = _mentions(
        [
            *_those_in(Notification, Recipient, RECIPIENT, address, ids, whose),
            *_written_to([*texts.values(), *letters.values()]),
        ]
    )
    attendees = _mentions(_those_in(Appointment, Attendee, ATTENDEE, address, ids, whose))
    people = _People(address, ids, [*stored, *recipients[::-1], *attendees[::-1]])
    for *owner, own_id in linked:
        people.of(_Mention(Owner(*owner), own_id, None, ()))
    for each in recipients:
        people.of(each).recipients.add(each.place)
    for each in attendees:
        people.of(each).attendees.add(each.place)
    everyone = [*people.named(), people.other]
    _add_what_staff_were_told(everyone)
    _add_messages(everyone, texts, letters)
    people.other.texts |= texts.keys() - {it for each in everyone for it in each.texts}
    people.other.emails |= letters.keys() - {it for each in everyone for it in each.emails}
    return everyone


class _People:
    """Within a product an ID tells people apart, and for those who have none, a name."""

    def __init__(self, address: str, ids: Iterable[Row], mentions: Sequence[_Mention]) -> None:
        self.other, self._address = Traces(OTHER), address
        self._found: dict[tuple[Owner, str | None, str], Traces] = {}
        self._ids_by_name: defaultdict[tuple[Owner, str], set[str]] = defaultdict(set)
        for each in mentions:
            if each.own_id and each.name:
                self._ids_by_name[each.owner, _plain(each.name)].add(each.own_id)
        for each in mentions:
            if (person := self.of(each)).owner:
                person.name = person.name or each.name
        for *owner, own_id in ids:
            self.of(_Mention(Owner(*owner), own_id, None, ())).holds_the_id = True

    def of(self, mention: _Mention) -> Traces:
        owner, own_id, name = mention.owner, mention.own_id, _plain(mention.name or "")
        if not (own_id or name):
            return self.other
        if not own_id and len(namesakes := self._ids_by_name[owner, name]) == 1:
            [own_id] = namesakes
        who = (owner, own_id, "" if own_id else name)
        if who not in self._found:
            # A key goes in forms and commands, so it is short and gives nothing away.
            digest = vault().digests("erasure", json.dumps([self._address, who]).encode())[0]
            self._found[who] = Traces(digest.hex()[:12], owner, own_id)
        return self._found[who]

    def named(self) -> list[Traces]:
        return sorted(self._found.values(), key=lambda it: (_plain(it.name or ""), it.key))


def _plain(name: str) -> str:
    return " ".join(name.casefold().split())


def _mentioning(owned: Any, person: Any, place: Row) -> Select[*Row]:
    found = select(*id_columns(owned, person), person.name, *place)
    return found if person is owned else found.join_from(person, owned)


def _those_in(
    owned: Any, person: Any, place: Row, address: str, ids: Sequence[Row], whose: twins.Whose
) -> list[Select[*Row]]:
    """Queries for records at the address, or with a known ID and no other address."""
    found, given = _mentioning(owned, person, place), getattr(person, contact_of(address))
    by_id = among(id_columns(owned, person), ids)
    at_it = found.where(given == address, whose(owned.organisation_id))
    return [at_it, *(found.where(it, given.is_(None)) for it in by_id)]


def _written_to(delivery_ids: Iterable[int | None]) -> list[Select[*Row]]:
    """This finds a person whose stored details have since been changed or removed."""
    found = _mentioning(Notification, Recipient, RECIPIENT).join_from(Recipient, Delivery)
    parts = in_parts(list(filter(None, delivery_ids)))
    return [found.where(Delivery.id.in_(part), Recipient.erased_at.is_(None)) for part in parts]


def _mentions(queries: Iterable[Select[*Row]]) -> list[_Mention]:
    """Oldest first."""
    found = {_Mention(Owner(*row[:2]), row[2], row[3], row[4:]) for row in _rows(queries)}
    return sorted(found, key=lambda each: each.place)


def _linked_to(address: str, whose: twins.Whose) -> dict[Row, bool]:
    """The IDs in preference links, which can outlive every other record.

    An ID maps to False if its person now has a different address.
    """
    contact, link = contact_of(address), PreferenceLink
    its_id = (link.organisation_id, func.coalesce(link.product_id, NO_PRODUCT), link.own_id)
    is_stored_as = (
        ours == its for ours, its in zip(id_columns(Person, Person), its_id, strict=True)
    )
    has_another = exists().where(*is_stored_as, getattr(Person, contact) != address)
    found = select(*its_id, has_another).where(
        getattr(link, contact) == address, link.own_id.is_not(None), whose(link.organisation_id)
    )
    return {row[:3]: not row[3] for row in run(found)}


def _texts_to(address: str, whose: twins.Whose) -> dict[str, int | None]:
    """Each text's public ID, with the ID of the delivery that it carried, if any."""
    to_it = select(Message.public_id, Message.leg_of).filter_by(recipient=address)
    return dict(run(to_it.where(whose(Message.organisation_id))).all())


def _emails_to(address: str, whose: twins.Whose) -> dict[str, int | None]:
    to_it = select(emails.Recipient.public_id, Email.leg_of).filter_by(address=address)
    return dict(run(to_it.join(Email).where(whose(Email.organisation_id))).all())


def _add_what_staff_were_told(everyone: Sequence[Traces]) -> None:
    """What staff were told of an appointment names the customer, so it counts as theirs."""
    whose = {place: each for each in everyone for place in each.recipients}
    as_customer = select(*RECIPIENT).join(Notification)
    as_customer = as_customer.where(Notification.topic == TOPIC, Recipient.audience == "customer")
    about = {it[0]: whose[it] for it in _rows(map(as_customer.where, among(RECIPIENT, whose)))}
    about |= _told_only_to_staff(everyone)
    in_them = map(Recipient.notification_id.in_, in_parts(list(about)))
    for place in _rows(map(select(*RECIPIENT).filter_by(erased_at=None).where, in_them)):
        about[place[0]].recipients.add(place)


def _told_only_to_staff(everyone: Sequence[Traces]) -> dict[int, Traces]:
    """The notifications about someone's appointments that went to no customer."""
    whose = {it[0]: each for each in everyone for it in each.attendees if it[1] == CUSTOMER}
    is_about_it = and_(
        Notification.about_id == Appointment.own_id,
        Notification.organisation_id == Appointment.organisation_id,
        Notification.product_id == Appointment.product_id,
        Notification.topic == TOPIC,
    )
    to_a_customer = select(Recipient.position).where(
        Recipient.notification_id == Notification.id, Recipient.audience == "customer"
    )
    found = select(Notification.id, Appointment.id).where(is_about_it, ~to_a_customer.exists())
    theirs = map(Appointment.id.in_, in_parts(list(whose)))
    return {row[0]: whose[row[1]] for row in _rows(map(found.where, theirs))}


def _add_messages(
    everyone: Sequence[Traces], texts: Mapping[str, int | None], letters: Mapping[str, int | None]
) -> None:
    """Add each delivery's text or e-mail, earlier tries to this address, and staff's resends."""
    places = among(DELIVERED_TO, {place for each in everyone for place in each.recipients})
    found = select(Delivery.id, *DELIVERED_TO)
    place_of = {row[0]: row[1:] for row in _rows(map(found.where, places))}
    last_texts = select(Message.public_id, Delivery.id).where(
        Message.public_id == Delivery.leg, Message.recipient != ""
    )
    last_letters = select(emails.Recipient.public_id, Delivery.id).where(
        Email.public_id == Delivery.leg,
        emails.Recipient.email_id == Email.id,
        emails.Recipient.address != "",
    )

    def by_place(to_it: Mapping[str, int | None], last: Select[*Row]) -> dict[Row, set[str]]:
        messages = defaultdict(set)
        for public_id, delivery_id in [*to_it.items(), *_rows(map(last.where, places))]:
            if delivery_id in place_of:
                messages[place_of[delivery_id]].add(public_id)
        return messages

    texts_by_place, letters_by_place = by_place(texts, last_texts), by_place(letters, last_letters)
    copies = _copies_of({it for each in texts_by_place.values() for it in each})
    for each in everyone:
        each.emails = {it for place in each.recipients for it in letters_by_place.get(place, ())}
        for text in {it for place in each.recipients for it in texts_by_place.get(place, ())}:
            each.texts.add(text)
            while text := copies.get(text, ""):
                each.texts.add(text)


def _copies_of(texts: set[str]) -> dict[str, str]:
    """Map each resent text to its copy, following copies of copies."""
    if not texts:
        return {}
    kept = select(Message.resend_of, Message.public_id).where(Message.recipient != "")
    found = _rows(map(kept.where, map(Message.resend_of.in_, in_parts(list(texts)))))
    return dict(found) | _copies_of({row[1] for row in found})


def _rows(queries: Iterable[Select[*Row]]) -> list[Row]:
    return [tuple(row) for query in queries for row in run(query)]
