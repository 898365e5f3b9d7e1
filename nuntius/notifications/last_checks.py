"""What is read as a delivery is about to go, because it may have changed while it waited.

The same questions are asked again of a text or an e-mail that waits in its own lane.
"""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, NamedTuple, get_args

from sqlalchemy import and_, func, select
from sqlalchemy.exc import DBAPIError

from nuntius import callers, clock, settings
from nuntius.blocklist import entries, preference_links
from nuntius.blocklist.entries import OPTED_OUT, Blocked
from nuntius.callers import Acting
from nuntius.content import quiet_hours
from nuntius.content.quiet_hours import QuietHours
from nuntius.database import Prepared, among
from nuntius.dispatch import quiet
from nuntius.dispatch.channel import Stop
from nuntius.dispatch.delivery_hooks import ERASED, Tried
from nuntius.fields import MessageKind
from nuntius.identity.organisations import Organisation
from nuntius.logs import log
from nuntius.mail.bodies import SharedBody
from nuntius.notifications import (
    channels,
    own_accounts,
    people,
    rendering,
    secret_values,
    states,
    switches,
    topics,
)
from nuntius.notifications.channels import Channel
from nuntius.notifications.contacts import DETAILS, why_bad
from nuntius.notifications.owners import Owner
from nuntius.notifications.people import Person
from nuntius.notifications.records import (
    LARGEST_FEW,
    Delivery,
    Notification,
    Recipient,
    State,
    uid_of,
)
from nuntius.notifications.requests import Audience
from nuntius.notifications.states import Change
from nuntius.notifications.templates import Wordings
from nuntius.notifications.topics import WhyOutdated
from nuntius.notifications.values import Reader
from nuntius.outbox.tasks import Hold
from nuntius.providers.channels.contract import Note, Words
from nuntius.settings import Settings
from nuntius.vault import Unreadable, vault

OUTDATED = "outdated"
MUTED = Stop("muted", "The person has muted this event or channel.")
ADDRESS_CHANGED = Stop("address_changed", "The person's address changed before it left.")
NO_CHANNEL = Stop("no_channel", "The package that added this channel is no longer installed.")
NO_WORDING = Stop("no_wording", "There is no wording for this event, channel and class.")
NOT_CHECKED = Stop("not_checked", "Whether it still holds could not be checked.")
PURGED = Stop("not_checked", "Its notification is no longer kept, so it cannot be checked.")
RESTORED = Stop("interrupted", "It was waiting when the backup was taken. It may have arrived.")
SECRET_LOST = Stop("secret_lost", "It is under a secret key that is no longer listed.")
SECRET_GONE = Stop("secret_lost", "It held a secret, which is no longer kept.")

_NO_CONTACT = "no_contact"
_CONTACTS = {
    "id": "ID",
    "email": "e-mail address",
    "phone": "phone number",
    "slack": "Slack address",
}
_BY_CHOICE = (
    *(switches.CHANNEL_OFF.reason, switches.RULE_OFF.reason),
    *(MUTED.reason, OPTED_OUT.reason, "unsubscribed"),
)
_ENDS: dict[str | None, State] = {
    **dict.fromkeys((*_BY_CHOICE, _NO_CONTACT), "skipped"),
    **dict.fromkeys((OUTDATED, "cancelled"), "cancelled"),
}


def ended(
    delivery_id: int, reason: str | None, detail: str | None, leg: str | None = None
) -> Change:
    """For a delivery that certainly has not gone. Only a fault makes it `failed`."""
    return Change(delivery_id, _ENDS.get(reason, "failed"), reason, detail, leg)


def known_values(organisation_name: str, name: str | None) -> dict[str, Any]:
    """Those that wording may use without the call giving them."""
    return {"organisation_name": organisation_name} | ({"name": name} if name else {})


class Sender:
    """What holds for all of one server's notifications of an event, for one transaction."""

    def __init__(self, owner: Owner, server_id: int, event: str, timezone: str) -> None:
        self.owner, self._server_id, self._event = owner, server_id, event
        self.timezone = timezone  # the organisation's
        self.off = switches.stops_for(owner, event)

    @cached_property
    def acting(self) -> Acting:
        return callers.acting_later(self._server_id, self.owner.organisation_id)

    @cached_property
    def settings(self) -> Settings:
        return settings.current(self.owner.organisation_id)

    @cached_property
    def wordings(self) -> Wordings:
        return Wordings(self.owner, self._event)

    @cached_property
    def default_slack(self) -> str | None:
        return own_accounts.saved(self.owner, channels.find("slack")).get("url")


@dataclass(frozen=True, repr=False)
class Occasion:
    """A notification, and what holds for all of its deliveries, for one transaction."""

    public_id: str
    event: str
    kind: MessageKind
    reference: str | None
    correlation_id: str
    is_crowd: bool
    is_urgent: bool
    quiet_hours: QuietHours | None
    shared_values: Mapping[str, Any]
    secret_names: Collection[str]
    sealed_values: str | None
    content: Mapping[str, Mapping[str, Any]]  # by channel
    sender: Sender
    outdated: Stop | None
    _email_bodies: dict[Words, SharedBody] = field(default_factory=dict)

    @property
    def owner(self) -> Owner:
        return self.sender.owner

    @cached_property
    def shared_secrets(self) -> dict[str, Any]:
        return secret_values.opened(self.sealed_values)

    @cached_property
    def finished_words(self) -> dict[str, Words]:
        return {name: Words(**parts) for name, parts in self.content.items() if name != "inbox"}

    def email_body(self, words: Words) -> SharedBody:
        """A crowd's holds the values that they share.

        A few people each keep all of theirs, so that reminders in one wording share one body.
        """
        if words not in self._email_bodies:
            shared = rendering.same_for_all(words, self.shared_values) if self.is_crowd else {}
            body = SharedBody(self.owner.organisation_id, words.body, words.format, shared)
            self._email_bodies[words] = body
        return self._email_bodies[words]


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
        """With each secret blanked."""
        own = json.loads(self.row.values_json or "{}")
        return {**self.occasion.shared_values, **own}

    def address(self) -> str | Stop:
        """Where it goes, or why it must not."""
        row, occasion = self.row, self.occasion
        if row.is_erased:
            return ERASED
        if stop := occasion.outdated or occasion.sender.off.get(row.channel):
            return stop
        if people.is_muted(row.muted or [], occasion.event, row.channel):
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
        return address or Stop(_NO_CONTACT, f"The person has no {_CONTACTS[channel.contact]}.")

    def hold(self) -> Hold | None:
        """If it must not go just now, in the person's own zone."""
        occasion = self.occasion
        if occasion.is_urgent or self.row.channel not in quiet.CHANNELS:
            return None
        in_force, zone = occasion.sender.settings, self.reader.timezone
        return quiet.hold_at(clock.now(), in_force, zone, otherwise=occasion.quiet_hours)

    def note(self) -> Note | Stop:
        """What goes and where, or why nothing does. It keeps any link, so needs a transaction."""
        to = self.address()
        if isinstance(to, Stop):
            return to
        row, occasion = self.row, self.occasion
        is_finished = row.channel in occasion.content
        if is_finished:
            said = occasion.finished_words.get(row.channel)
        else:
            found = occasion.sender.wordings.find(row.channel, row.audience, row.locale)
            said = found.words if found else None
        if said is None and row.channel != "inbox":
            return NO_WORDING
        said = said or Words()
        values = known_values(occasion.sender.acting.client.name, row.name) | self.given_values
        if preference_links.TOKEN in said.tokens and preference_links.TOKEN not in values:
            values[preference_links.TOKEN] = self._preferences_url()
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

    def _preferences_url(self) -> str:
        row, owner = self.row, self.occasion.owner
        whose = (owner.organisation_id, owner.product_id or None)
        holder = preference_links.Holder(*whose, row.own_id, row.phone, row.email, row.locale)
        preference_links.keep([holder])
        return holder.url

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


_LOAD = Prepared(
    select(
        *(Delivery.id, Delivery.notification_id, Delivery.position, Delivery.channel),
        *(Delivery.state, Recipient.own_id, Recipient.audience, Recipient.values_json),
        Delivery.sealed_values,
        *(func.coalesce(getattr(Recipient, name), getattr(Person, name)) for name in DETAILS),
        Recipient.bad_contacts,
        Person.muted,
        Recipient.erased_at.is_not(None),
    )
    .join_from(Delivery, Notification, Notification.id == Delivery.notification_id)
    .join(Delivery.recipient)
    .outerjoin(
        Person,
        and_(
            Person.organisation_id == Notification.organisation_id,
            Person.product_id == Notification.product_id,
            Person.own_id == Recipient.own_id,
        ),
    )
    .where(among(Delivery.id, "deliveries"))
    .order_by(Notification.organisation_id, Delivery.id)
)


def load(delivery_ids: Collection[int]) -> list[Due]:
    """By organisation, which is the order that their balances are locked in."""
    if not delivery_ids:
        return []
    rows = [_Row(*row) for row in _LOAD.run({"deliveries": list(delivery_ids)})]
    occasions = _occasions({row.notification_id for row in rows})
    return [Due(row, occasions[row.notification_id]) for row in rows]


class _Kept(NamedTuple):
    id: int
    public_id: str
    organisation_id: int
    product_id: int
    server_id: int
    event: str
    kind: MessageKind
    reference: str | None
    correlation_id: str
    people: int
    is_urgent: bool
    quiet_hours: str | None
    topic: str
    about_id: str
    fingerprint: str | None  # without one, the two above may be None as well
    shared_values: dict[str, Any]
    secret_names: list[str] | None
    sealed_values: str | None
    content: dict[str, dict[str, Any]]
    timezone: str  # the organisation's

    @property
    def owner(self) -> Owner:
        return Owner(self.organisation_id, self.product_id)


_KEPT = Prepared(
    select(*(getattr(Notification, name) for name in _Kept._fields[:-1]), Organisation.timezone)
    .join_from(Notification, Organisation)
    .where(among(Notification.id, "ids"))
)


def _occasions(notification_ids: Collection[int]) -> dict[int, Occasion]:
    """Reminders come by the thousand, each a notification, so nothing is read for one alone."""
    kept = [_Kept(*row) for row in _KEPT.run({"ids": list(notification_ids)})]
    sender, outdated = cache(Sender), _outdated_among(kept)
    return {
        it.id: Occasion(
            *(it.public_id, it.event, it.kind, it.reference, it.correlation_id),
            is_crowd=it.people > LARGEST_FEW,
            is_urgent=it.is_urgent,
            quiet_hours=quiet_hours.read(it.quiet_hours) if it.quiet_hours else None,
            shared_values=it.shared_values,
            secret_names=it.secret_names or (),
            sealed_values=it.sealed_values,
            content=it.content,
            sender=sender(it.owner, it.server_id, it.event, it.timezone),
            outdated=outdated.get(it.id),
        )
        for it in kept
    }


def _outdated_among(kept: Sequence[_Kept]) -> dict[int, Stop]:
    asking = [(it, it.fingerprint) for it in kept if it.fingerprint is not None]

    @cache
    def check_for(topic: str, owner: Owner) -> WhyOutdated:
        own_ids = {it.about_id for it, _ in asking if (it.topic, it.owner) == (topic, owner)}
        return topics.every()[topic].check_for(owner, own_ids)

    outdated = {}
    for it, fingerprint in asking:
        try:
            if why := check_for(it.topic, it.owner)(it.about_id, fingerprint):
                outdated[it.id] = Stop(OUTDATED, why)
        except DBAPIError:
            raise
        except Exception:  # or one bad record would stop the lane, and every sign-in code in it
            log.exception("topic_check_failed", notification=it.public_id)
            outdated[it.id] = NOT_CHECKED
    return outdated


def on_the_block_list(dues: Sequence[Due]) -> dict[int, Stop]:
    """By delivery, those whose person is blocked or has opted out."""
    stops = {}
    for channel in get_args(entries.Channel):
        found = ((due, due.address()) for due in dues if due.row.channel == channel)
        if addressed := [(due, address) for due, address in found if isinstance(address, str)]:
            blocked = Blocked(channel, {address for _, address in addressed})
            for due, address in addressed:
                occasion = due.occasion
                if stop := blocked.stop(address, occasion.owner.organisation_id, occasion.kind):
                    stops[due.row.id] = stop
    return stops


class NotificationHooks:
    """What the lanes of texts and e-mails ask."""

    def check(self, addresses: Mapping[int, str]) -> Mapping[int, Stop | Hold]:
        verdicts: dict[int, Stop | Hold | None] = dict.fromkeys(addresses, PURGED)
        for due in load(addresses):
            if isinstance(address := due.address(), Stop):
                verdicts[due.row.id] = address
            else:
                is_same = address == addresses[due.row.id]
                verdicts[due.row.id] = due.hold() if is_same else ADDRESS_CHANGED
        return {id_: verdict for id_, verdict in verdicts.items() if verdict}

    def note(self, tried: Sequence[Tried]) -> None:
        states.note_attempts(tried)
