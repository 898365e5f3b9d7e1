"""Whether an event goes on a channel, and for a reminder how long beforehand.

For each event and channel, an organisation's own rule comes before its product's default.
"""

from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple

from pydantic import Field
from sqlalchemy import JSON, ColumnElement, PrimaryKeyConstraint, delete, select
from sqlalchemy.orm import Mapped, mapped_column

from nuntius import clock
from nuntius.database import Base, run, transaction, upsert
from nuntius.errors import Conflict, Invalid, NotFound
from nuntius.fields import Input
from nuntius.identity import audit
from nuntius.notifications import channels, topics
from nuntius.notifications.offsets import Offsets
from nuntius.notifications.owners import Owner, Source, defaults_first, is_its_or_default
from nuntius.notifications.requests import event_named

USUAL_CHANNEL = "email"  # for an event that names none and has no rule


class StoredRule(Base):
    __tablename__ = "notification_rules"
    __table_args__ = (PrimaryKeyConstraint("organisation_id", "product_id", "event", "channel"),)

    organisation_id: Mapped[int]  # EVERY_ORGANISATION for the product's default
    product_id: Mapped[int]
    event: Mapped[str]
    channel: Mapped[str]
    enabled: Mapped[bool]
    offsets: Mapped[list[int]] = mapped_column(JSON)  # minutes, the longest first
    changed_at: Mapped[datetime]


class Rule(NamedTuple):
    event: str
    channel: str
    enabled: bool
    offsets: list[int]
    source: Source
    changed_at: datetime | None = None

    @property
    def takes_offsets(self) -> bool:
        return self.event in topics.timed_events()

    @property
    def sends(self) -> bool:
        return self.enabled and (bool(self.offsets) or not self.takes_offsets)


class RuleChange(Input):
    """What is left out stays as it was. A new rule starts from the product's, or else is on."""

    enabled: bool | None = None
    offsets: Offsets | None = Field(
        None, description="For `appointment_reminder` only: minutes before the start."
    )


_Rules = Mapping[tuple[str, str], Rule]  # by event and channel


def _in_force(owner: Owner, *wanted: ColumnElement[bool]) -> _Rules:
    query = (
        select(StoredRule.__table__)
        .where(is_its_or_default(StoredRule.organisation_id))
        .where(StoredRule.product_id == owner.product_id, *wanted)
        .order_by(defaults_first(StoredRule.organisation_id))
    )
    found = {}
    for it in run(query, owner.with_defaults):
        source = Owner(it.organisation_id, it.product_id).source
        rule = Rule(it.event, it.channel, it.enabled, it.offsets, source, it.changed_at)
        found[it.event, it.channel] = rule
    return found


def every(owner: Owner) -> list[Rule]:
    """The owner's own, and those of its product's defaults that it has not replaced."""
    return [rule for _, rule in sorted(_in_force(owner).items())]


def of_event(owner: Owner, event: str) -> dict[str, Rule]:
    """By channel."""
    return {it.channel: it for it in _in_force(owner, StoredRule.event == event).values()}


def find(owner: Owner, event: str, channel: str) -> Rule:
    if rule := of_event(owner, event).get(channel):
        return rule
    raise NotFound("There is no rule for that event and channel.")


def own(owner: Owner, event: str, channel: str) -> Rule:
    rule = of_event(owner, event).get(channel)
    if rule is None or rule.source != owner.source:
        raise NotFound(f"The {owner.source} has no rule of its own for that event and channel.")
    return rule


def that_holds(owner: Owner, event: str, channel: str) -> Rule:
    """The rule in force, or the default. By default, a topic's event goes only on its usual
    channels."""
    if rule := of_event(owner, event).get(channels.find(channel).name):
        return rule
    enabled = event not in topics.events() or channel in channels_for(owner, event)
    return Rule(event, channel, enabled, [], "built_in")


def channels_for(owner: Owner, event: str) -> list[str]:
    """Where an event goes when its sender names no channel."""
    corrected = topics.corrected_by(event)
    rules = _in_force(owner, StoredRule.event.in_([event, *corrected]))
    # Whoever heard something on a channel must be able to hear there that it has changed.
    usual = {USUAL_CHANNEL, *(it.channel for it in rules.values() if it.sends)}
    return [
        name
        for name in channels.every()
        if (rules[event, name].enabled if (event, name) in rules else name in usual)
    ]


@transaction()
def add(owner: Owner, event: str, channel: str, wanted: RuleChange, actor: str) -> Rule:
    if channel in of_event(owner, event_named(event)):
        raise Conflict("That event has a rule for that channel already. Edit it instead.")
    return change(owner, event, channel, wanted, actor)


@transaction()
def change(owner: Owner, event: str, channel: str, wanted: RuleChange, actor: str) -> Rule:
    key = {**owner.columns, "event": event_named(event), "channel": channels.find(channel).name}
    if wanted.offsets and event not in (timed := topics.timed_events()):
        said = f"Only {' and '.join(timed)} has offsets. On {event} they would never go."
        raise Invalid(("offsets", said))
    before, changed = of_event(owner, event).get(channel), {"changed_at": clock.now()}
    start = {"enabled": before.enabled, "offsets": before.offsets} if before else {}
    given = wanted.model_dump(exclude_none=True) | changed
    new = upsert(StoredRule).values({"enabled": True, "offsets": []} | start | given | key)
    run(new.on_conflict_do_update(index_elements=list(key), set_=given))
    after = find(owner, event, channel)
    _audit(owner, actor, "rule.set", before, after)
    return after


@transaction()
def remove(owner: Owner, event: str, channel: str, actor: str) -> None:
    """The product's default then holds, or else what holds with no rule."""
    _audit(owner, actor, "rule.removed", own(owner, event, channel), None)
    run(delete(StoredRule).filter_by(**owner.columns, event=event, channel=channel))


def _audit(owner: Owner, actor: str, action: str, before: Rule | None, after: Rule | None) -> None:
    def described(rule: Rule) -> dict[str, object]:
        shown = ("event", "channel", "enabled", "offsets")
        return owner.described(**{name: getattr(rule, name) for name in shown})

    was, now = (described(rule) if rule else None for rule in (before, after))
    audit.record(actor, action, owner.audit_subject, before=was, after=now)
