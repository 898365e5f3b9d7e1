"""What holds for all of a notification's deliveries, read afresh in each transaction."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache, cached_property
from typing import Any, NamedTuple

from sqlalchemy import select
from sqlalchemy.exc import DBAPIError

from nuntius import callers, settings
from nuntius.callers import Acting
from nuntius.content import quiet_hours
from nuntius.content.calendar_files import Entry
from nuntius.content.quiet_hours import QuietHours
from nuntius.database import Prepared, among
from nuntius.dispatch.channel import Stop
from nuntius.dispatch.scheduling import CANCELLED
from nuntius.fields import MessageKind
from nuntius.identity.organisations import Organisation
from nuntius.logs import log
from nuntius.mail.bodies import SharedBody
from nuntius.notifications import (
    channels,
    own_accounts,
    rendering,
    secret_values,
    switches,
    topics,
)
from nuntius.notifications.owners import Owner
from nuntius.notifications.records import (
    LARGEST_FEW,
    Notification,
)
from nuntius.notifications.stops import NOT_CHECKED, OUTDATED
from nuntius.notifications.templates import Wordings
from nuntius.notifications.topics import WhyOutdated
from nuntius.providers.channels.contract import Words
from nuntius.settings import Settings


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
    has_a_topic: bool  # it is about something, such as an appointment, that a reply can answer
    is_bulk: bool
    is_urgent: bool
    quiet_hours: QuietHours | None
    shared_values: Mapping[str, Any]
    secret_names: Collection[str]
    sealed_values: str | None
    content: Mapping[str, Mapping[str, Any]]  # by channel
    calendar_entry: Entry | None
    sender: Sender
    scheduled_for: datetime | None
    called_off: Stop | None  # it has been cancelled, or is out of date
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
        """A large notification's body has its shared values filled in.

        A small one's has none, so that reminders in the same wording can share one body.
        """
        if words not in self._email_bodies:
            shared = rendering.same_for_all(words, self.shared_values) if self.is_bulk else {}
            body = SharedBody(self.owner.organisation_id, words.body, words.format, shared)
            self._email_bodies[words] = body
        return self._email_bodies[words]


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
    scheduled_for: datetime | None
    cancelled_at: datetime | None
    topic: str
    about_id: str
    fingerprint: str | None  # if None, `topic` and `about_id` may be None too
    shared_values: dict[str, Any]
    secret_names: list[str] | None
    sealed_values: str | None
    content: dict[str, dict[str, Any]]
    calendar_entry: dict[str, Any] | None
    timezone: str  # the organisation's

    @property
    def owner(self) -> Owner:
        return Owner(self.organisation_id, self.product_id)


_KEPT = Prepared(
    select(*(getattr(Notification, name) for name in _Kept._fields[:-1]), Organisation.timezone)
    .join_from(Notification, Organisation)
    .where(among(Notification.id, "ids"))
)


def load(notification_ids: Collection[int]) -> dict[int, Occasion]:
    """Reminders come by the thousand, each a notification, so nothing is read for one alone."""
    kept = [_Kept(*row) for row in _KEPT.run({"ids": list(notification_ids)})]
    sender, outdated = cache(Sender), _outdated_among(kept)
    return {
        it.id: Occasion(
            *(it.public_id, it.event, it.kind, it.reference, it.correlation_id),
            has_a_topic=bool(it.topic),
            is_bulk=it.people > LARGEST_FEW,
            is_urgent=it.is_urgent,
            quiet_hours=quiet_hours.read(it.quiet_hours) if it.quiet_hours else None,
            shared_values=it.shared_values,
            secret_names=it.secret_names or (),
            sealed_values=it.sealed_values,
            content=it.content,
            calendar_entry=Entry(**it.calendar_entry) if it.calendar_entry else None,
            sender=sender(it.owner, it.server_id, it.event, it.timezone),
            scheduled_for=it.scheduled_for,
            called_off=CANCELLED if it.cancelled_at else outdated.get(it.id),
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
