"""The events that a person's page offers: those that one product sends to people like them."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import select

from nuntius.blocklist.preference_links import PreferenceLink
from nuntius.client.checks.notifications import Audience
from nuntius.database import run
from nuntius.fields import MessageKind
from nuntius.notifications import mutes, rules, topics
from nuntius.notifications.owners import EVERY_ORGANISATION, Owner
from nuntius.notifications.people import Person
from nuntius.notifications.records import Delivery, Notification, Recipient
from nuntius.notifications.switches import Switch
from nuntius.notifications.templates import StoredWording

MOST_ROWS = 600  # read of their deliveries, and again of the wording

_USING = {"phone": ("sms", "whatsapp"), "email": ("email",)}  # channels, by contact
_Pair = tuple[str, str]  # an event and a channel


class Offered(NamedTuple):
    event: str
    channel: str
    kind: MessageKind | None  # as it was last sent to them


class _Sent(NamedTuple):
    event: str
    channel: str
    kind: MessageKind
    secret_names: list[str] | None
    audience: Audience
    phone: str | None  # these two only if the call gave them
    email: str | None


def to_holder(
    link: PreferenceLink, owner: Owner, person: Person | None, channels: Collection[str]
) -> list[Offered] | None:
    """The events to offer, or None if the link went to a contact that is no longer theirs.

    Whoever has the old number or address now must not silence what goes to the new one.
    """
    sent = _lately_sent(owner, link.own_id)
    if not all(_is_still_theirs(link, contact, person, sent) for contact in _USING):
        return None
    pairs = {(it.event, it.channel) for it in sent}
    pairs |= _worded(owner, {it.audience for it in sent} or {"customer"}, channels)
    pairs = _as_ruled(owner, pairs)
    # Muting what carries a PIN or a reset link would lock them out of the product.
    with_secrets = {it.event for it in sent if it.secret_names}
    switched_on = set(channels) - _switched_off(owner)
    pairs = {(event, on) for event, on in pairs if on in switched_on and event not in with_secrets}
    pairs |= set(map(mutes.halves, person.muted_by_person if person else ()))
    kinds = {it.event: it.kind for it in reversed(sent)}
    return [
        Offered(event, channel, kinds.get(event))
        for event in sorted({event for event, _ in pairs}, key=lambda it: (it.lower(), it))
        for channel in channels
        if (event, channel) in pairs
    ]


def _lately_sent(owner: Owner, own_id: str | None) -> list[_Sent]:
    """Newest first."""
    query = (
        select(Notification.event, Delivery.channel, Notification.kind, Notification.secret_names)
        .add_columns(Recipient.audience, Recipient.phone, Recipient.email)
        .join_from(Delivery, Delivery.recipient)
        .join(Notification, Notification.id == Recipient.notification_id)
        .filter_by(**owner.columns)
        .where(Recipient.own_id == own_id)
        .order_by(Recipient.notification_id.desc())
    )
    return [_Sent(*row) for row in run(query.limit(MOST_ROWS))]


def _is_still_theirs(
    link: PreferenceLink, contact: str, person: Person | None, sent: Sequence[_Sent]
) -> bool:
    """Whether the link's contact is the stored one, or the one that the latest call gave."""
    stored, linked = getattr(person, contact, None), getattr(link, contact)
    given = next((getattr(it, contact) for it in sent if it.channel in _USING[contact]), None)
    return not (linked and (stored or given)) or linked in (stored, given)


def _worded(owner: Owner, audiences: Collection[Audience], channels: Collection[str]) -> set[_Pair]:
    query = (
        select(StoredWording.event, StoredWording.channel)
        .filter_by(product_id=owner.product_id)
        .where(StoredWording.organisation_id.in_([EVERY_ORGANISATION, owner.live.organisation_id]))
        .where(StoredWording.audience.in_(audiences), StoredWording.channel.in_(channels))
        .distinct()
        .order_by(StoredWording.event, StoredWording.channel)
    )
    return {(event, channel) for event, channel in run(query.limit(MOST_ROWS))}


def _as_ruled(owner: Owner, pairs: set[_Pair]) -> set[_Pair]:
    """Apply the rules. They add channels only to known events, as others may be for staff alone.

    A topic's events count as known, since they have built-in wording for everyone.
    """
    known = {event for event, _ in pairs}.union(topics.events())
    in_force = rules.every(owner)
    on = {(it.event, it.channel) for it in in_force if it.sends and it.event in known}
    return (pairs | on) - {(it.event, it.channel) for it in in_force if not it.enabled}


def _switched_off(owner: Owner) -> set[str]:
    return set(run(select(Switch.channel).filter_by(**owner.columns, active=False)).scalars())
