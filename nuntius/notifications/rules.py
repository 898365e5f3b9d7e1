"""Whether an event goes on a channel, and for a reminder how long beforehand."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated

from pydantic import AfterValidator, Field
from sqlalchemy import JSON, PrimaryKeyConstraint, select
from sqlalchemy.orm import Mapped, mapped_column

from nuntius import clock
from nuntius.database import Base, db, run, transaction, upsert
from nuntius.fields import Input
from nuntius.identity import audit
from nuntius.notifications import channels, topics
from nuntius.notifications.owners import Owned, Owner
from nuntius.notifications.requests import event_named

LONGEST_OFFSET = 366 * 24 * 60
MOST_OFFSETS = 10
USUAL_CHANNEL = "email"  # for an event that names none and has no rule

Offsets = Annotated[
    list[Annotated[int, Field(ge=1, le=LONGEST_OFFSET)]],
    Field(max_length=MOST_OFFSETS),
    AfterValidator(lambda minutes: sorted(set(minutes), reverse=True)),
]


class Rule(Owned, Base):
    __tablename__ = "notification_rules"
    __table_args__ = (PrimaryKeyConstraint("organisation_id", "product_id", "event", "channel"),)

    event: Mapped[str]
    channel: Mapped[str]
    enabled: Mapped[bool]
    offsets: Mapped[list[int]] = mapped_column(JSON)  # minutes, the longest first
    changed_at: Mapped[datetime]


class RuleChange(Input):
    """What is left out stays as it was. A new rule is enabled."""

    enabled: bool | None = None
    offsets: Offsets | None = Field(None, description="For reminders: minutes before the start.")


def of_event(owner: Owner, event: str) -> dict[str, Rule]:
    """By channel."""
    found = db.session.scalars(select(Rule).filter_by(**owner.columns, event=event))
    return {rule.channel: rule for rule in found}


def is_usual(event: str, channel: str) -> bool:
    """What holds with no rule. A topic's events name no channel, and others name theirs."""
    return channel == USUAL_CHANNEL or event not in topics.events()


def channels_for(owner: Owner, event: str) -> list[str]:
    """Where an event goes when its sender names no channel."""
    rules = of_event(owner, event)
    return [
        name
        for name in channels.every()
        if (rules[name].enabled if name in rules else name == USUAL_CHANNEL)
    ]


def every(owner: Owner) -> Sequence[Rule]:
    query = select(Rule).filter_by(**owner.columns).order_by(Rule.event, Rule.channel)
    return db.session.scalars(query).all()


@transaction()
def change(owner: Owner, event: str, channel: str, wanted: RuleChange, actor: str) -> Rule:
    key = {**owner.columns, "event": event_named(event), "channel": channels.find(channel).name}
    changed = {"changed_at": clock.now()}
    new = upsert(Rule).values(**key, **changed, enabled=True, offsets=[])
    run(new.on_conflict_do_update(index_elements=list(key), set_=changed))
    rule = db.session.get_one(Rule, key, populate_existing=True)
    before = _described(rule)
    for name, value in wanted.model_dump(exclude_none=True).items():
        setattr(rule, name, value)
    subject = owner.organisation.public_id
    audit.record(actor, "rule.set", subject, before=before, after=_described(rule))
    return rule


def _described(rule: Rule) -> dict[str, object]:
    shown = ("event", "channel", "enabled", "offsets")
    return rule.owner.described(**{name: getattr(rule, name) for name in shown})
