"""A delivery that is about to go: to where, in which words and when, or why it must not."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

from sqlalchemy import Select, and_, case, func, select, true

from nuntius import clock, settings
from nuntius.blocklist import preference_links
from nuntius.blocklist.preference_links import Holder
from nuntius.client.checks.notifications import Audience
from nuntius.content import quiet_hours
from nuntius.content.quiet_hours import QuietHours
from nuntius.database import Prepared, among
from nuntius.dispatch import quiet
from nuntius.dispatch.channel import Stop
from nuntius.dispatch.delivery_hooks import ERASED
from nuntius.identity.organisations import Organisation
from nuntius.notifications import (
    channels,
    fallback,
    mutes,
    occasions,
    rendering,
    secret_values,
)
from nuntius.notifications.channels import Channel
from nuntius.notifications.contacts import DETAILS, why_bad
from nuntius.notifications.occasions import Occasion
from nuntius.notifications.people import Person
from nuntius.notifications.records import (
    Delivery,
    Notification,
    Recipient,
    State,
    uid_of,
)
from nuntius.notifications.stops import (
    MUTED,
    NO_CHANNEL,
    NO_CONTACT,
    NO_WORDING,
    NOT_NEEDED,
    SECRET_GONE,
    SECRET_LOST,
)
from nuntius.notifications.values import Reader
from nuntius.outbox.tasks import Hold
from nuntius.providers.channels.contract import Note, Words
from nuntius.settings import Settings
from nuntius.vault import Unreadable, vault

_CONTACTS = {
    "id": "ID",
    "email": "e-mail address",
    "phone": "phone number",
    "slack": "Slack address",
}


def known_values(organisation_name: str, name: str | None) -> dict[str, Any]:
    """The values that wording may use without the call giving them."""
    return {"organisation_name": organisation_name} | ({"name": name} if name else {})


class _Row(NamedTuple):
    id: int
    notification_id: int
    position: int
    channel: str
    state: State
    own_id: str | None
    audience: Audience
    values_json: str | None
    sealed_values: str | None
    name: str | None
    email: str | None
    phone: str | None
    sealed_slack: str | None
    locale: str | None
    timezone: str | None
    bad_contacts: dict[str, str] | None
    muted: list[str] | None
    is_erased: bool
    is_needed: bool


@dataclass(frozen=True, repr=False)
class Due:
    """A delivery, with its person as they stand now."""

    row: _Row
    occasion: Occasion

    @property
    def uid(self) -> str:
        return uid_of(self.occasion.public_id, self.row.position)

    @property
    def reader(self) -> Reader:
        return Reader(self.row.locale, self.row.timezone or self.occasion.sender.timezone)

    @property
    def given_values(self) -> dict[str, Any]:
        """The values that the call gave, with each secret blanked."""
        own = json.loads(self.row.values_json or "{}")
        return {**self.occasion.shared_values, **own}

    def address(self) -> str | Stop:
        """Where it goes, or why it must not."""
        row, occasion = self.row, self.occasion
        if row.is_erased:
            return ERASED
        if not row.is_needed:
            return NOT_NEEDED
        if stop := occasion.called_off or occasion.sender.off.get(row.channel):
            return stop
        if mutes.is_muted(row.muted or [], occasion.event, row.channel):
            return MUTED
        if (channel := channels.every().get(row.channel)) is None:
            return NO_CHANNEL
        # It does not go to a stored contact instead, since the call named another.
        if stop := why_bad(row.bad_contacts, row.channel):
            return stop
        try:
            address = self._contact(channel)
        except Unreadable:
            return SECRET_LOST
        return address or Stop(NO_CONTACT, f"The person has no {_CONTACTS[channel.contact]}.")

    def hold(self) -> Hold | None:
        """The quiet hours, in the person's zone, that cover now or the scheduled time."""
        occasion, zone = self.occasion, self.reader.timezone
        if occasion.is_urgent or self.row.channel not in quiet.CHANNELS:
            return None
        return _hold(occasion.sender.settings, zone, occasion.quiet_hours, occasion.scheduled_for)

    def note(self) -> Note | Stop:
        """The message and its address, or why it cannot go.

        Its links work only after `keep_links`.
        """
        to = self.address()
        if isinstance(to, Stop):
            return to
        row, occasion = self.row, self.occasion
        is_finished = row.channel in occasion.content
        if self._wording is None and row.channel != "inbox":
            return NO_WORDING
        said = self._wording or Words()
        values = known_values(occasion.sender.acting.client.name, row.name) | self.given_values
        if holder := self.link_holder():
            values[preference_links.TOKEN] = holder.url
        secrets = self._secrets_for(said)
        if isinstance(secrets, Stop):
            return secrets
        values |= secrets
        try:
            texts = rendering.written(said, values, self.reader, is_finished=is_finished)
        except rendering.Unfit as error:
            return Stop("missing_value", str(error))
        return Note(self.uid, occasion.event, to, said, texts)

    def secrets_in(self, note: Note) -> dict[str, str]:
        return {it: text for it, text in note.values.items() if it in self.occasion.secret_names}

    def link_holder(self) -> Holder | None:
        """Whom the preferences link is for, if the wording has one."""
        row, owner, token = self.row, self.occasion.owner, preference_links.TOKEN
        if not (self._wording and token in self._wording.tokens) or token in self.given_values:
            return None
        whose = (owner.organisation_id, owner.product_id or None)
        return Holder(*whose, row.own_id, row.phone, row.email, row.locale)

    @cached_property
    def _wording(self) -> Words | None:
        row, occasion = self.row, self.occasion
        if row.channel in occasion.content:
            return occasion.finished_words.get(row.channel)
        found = occasion.sender.wordings.find(row.channel, row.audience, row.locale)
        return found.words if found else None

    def _secrets_for(self, said: Words) -> dict[str, Any] | Stop:
        """An inbox item is kept for good and read through the API, so it gets only the blanks."""
        needed = {it for it in self.occasion.secret_names if it in said.tokens}
        if not needed or self.row.channel == "inbox":
            return {}
        try:
            kept = self.occasion.shared_secrets | secret_values.opened(self.row.sealed_values)
        except Unreadable:
            return SECRET_LOST
        return kept if needed & self.given_values.keys() <= kept.keys() else SECRET_GONE

    def _contact(self, channel: Channel) -> str | None:
        row = self.row
        if channel.contact != "slack":
            return {"id": row.own_id, "email": row.email, "phone": row.phone}[channel.contact]
        return (
            vault().open(row.sealed_slack)
            if row.sealed_slack
            else self.occasion.sender.default_slack
        )


def keep_links(going: Collection[Due]) -> None:
    """All at once, after any balance and before any notification, to keep the lock order."""
    holders = (due.link_holder() for due in going if isinstance(due.address(), str))
    preference_links.keep([holder for holder in holders if holder])


# A person's ID is their product's own, so it means them only within its organisation and product.
IS_THE_RECIPIENT = and_(
    Person.organisation_id == Notification.organisation_id,
    Person.product_id == Notification.product_id,
    Person.own_id == Recipient.own_id,
)


def with_people(query: Select[*tuple[Any, ...]]) -> Select[*tuple[Any, ...]]:
    """Joins each delivery to its notification, its recipient and any stored person."""
    return (
        query.join_from(Delivery, Notification, Notification.id == Delivery.notification_id)
        .join(Delivery.recipient)
        .outerjoin(Person, IS_THE_RECIPIENT)
    )


_COLUMNS = select(
    *(Delivery.id, Delivery.notification_id, Delivery.position, Delivery.channel),
    *(Delivery.state, Recipient.own_id, Recipient.audience, Recipient.values_json),
    Delivery.sealed_values,
    *(func.coalesce(getattr(Recipient, name), getattr(Person, name)) for name in DETAILS),
    Recipient.bad_contacts,
    Person.muted,
    Recipient.erased_at.is_not(None),
    case((Notification.mode == "first", ~fallback.ANOTHER_SUCCEEDED), else_=true()),
)
_LOAD = Prepared(
    with_people(_COLUMNS)
    .where(among(Delivery.id, "deliveries"))
    .order_by(Notification.organisation_id, Delivery.id)
)


def load(delivery_ids: Collection[int]) -> list[Due]:
    """By organisation, which is the order that their balances are locked in."""
    if not delivery_ids:
        return []
    rows = [_Row(*row) for row in _LOAD.run({"deliveries": list(delivery_ids)})]
    found = occasions.load({row.notification_id for row in rows})
    return [Due(row, found[row.notification_id]) for row in rows]


_MAY_BE_HELD = Prepared(
    with_people(
        select(Delivery.id, Notification.organisation_id)
        .add_columns(func.coalesce(Recipient.timezone, Person.timezone, Organisation.timezone))
        .add_columns(Notification.quiet_hours, Notification.scheduled_for)
    )
    .join(Organisation, Organisation.id == Notification.organisation_id)
    .where(among(Delivery.id, "deliveries"), among(Delivery.channel, "channels"))
    .where(~Notification.is_urgent)
)


def holds(delivery_ids: Collection[int]) -> dict[int, Hold]:
    """Each one's `Due.hold`, by ID. It takes two queries, however many events they are about."""
    wanted = {"deliveries": list(delivery_ids), "channels": list(quiet.CHANNELS)}
    rows = _MAY_BE_HELD.run(wanted) if delivery_ids else []
    in_force = settings.for_each({row[1] for row in rows}) if rows else {}
    return {
        id_: hold
        for id_, client, zone, own, send_at in rows
        if (hold := _hold(in_force[client], zone, quiet_hours.read(own) if own else None, send_at))
    }


def _hold(
    in_force: Settings, zone: str, own_hours: QuietHours | None, send_at: datetime | None
) -> Hold | None:
    now = clock.now()
    return quiet.hold_at(max(now, send_at or now), in_force, zone, otherwise=own_hours)
