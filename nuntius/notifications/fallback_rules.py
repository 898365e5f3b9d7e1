"""Whether an appointment's event goes on all of its channels, or on the first that succeeds.

The rules for its channels say which they are. An organisation's own comes before its product's.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from pydantic import Field
from sqlalchemy import JSON, PrimaryKeyConstraint, delete, select
from sqlalchemy.orm import Mapped, mapped_column

from nuntius.client.checks.notifications import ONLY_IN_MODE_FIRST, FallbackAfter, Mode
from nuntius.database import Base, run, transaction, upsert
from nuntius.errors import Invalid, NotFound
from nuntius.fields import Input
from nuntius.identity import audit
from nuntius.notifications import topics
from nuntius.notifications.owners import Owner, Source, defaults_first, is_its_or_default
from nuntius.notifications.queueing import Order
from nuntius.notifications.requests import Via


class StoredFallbackRule(Base):
    __tablename__ = "fallback_rules"
    __table_args__ = (PrimaryKeyConstraint("organisation_id", "product_id", "event"),)

    organisation_id: Mapped[int]  # EVERY_ORGANISATION for the product's default
    product_id: Mapped[int]
    event: Mapped[str]
    mode: Mapped[Mode]
    channels: Mapped[list[str]] = mapped_column(JSON)  # in the order that they are tried
    fallback_after: Mapped[int | None]


class FallbackRule(NamedTuple):
    event: str
    mode: Mode
    order: list[str]
    fallback_after: int | None
    source: Source

    def arranged(self, channels: Iterable[str]) -> list[str]:
        """The channels in the rule's order. Any that it does not name come last, as given."""
        given = dict.fromkeys(channels)
        return list(dict.fromkeys(name for name in (*self.order, *given) if name in given))

    def applied_to(self, order: Order) -> Order:
        if self.mode == "all":
            return order
        to = [replace(it, via=it.via and self.arranged(it.via)) for it in order.to]
        via = order.via and self.arranged(order.via)
        return replace(order, to=to, via=via, mode=self.mode, fallback_after=self.fallback_after)


class FallbackChange(Input):
    """The whole rule. It replaces the one that is there."""

    mode: Mode
    order: Via = Field(
        default_factory=list, description="The channels to try first. Any others come after them."
    )
    fallback_after: FallbackAfter | None = None


def every(owner: Owner) -> list[FallbackRule]:
    """The rule in force for each event that can have one."""
    stored = _in_force(owner)
    return [stored.get(event) or _built_in(event) for event in topics.events()]


def of_event(owner: Owner, event: str) -> FallbackRule:
    return _in_force(owner).get(event) or _built_in(event)


def find(owner: Owner, event: str) -> FallbackRule:
    """For an event that someone has typed."""
    if event not in topics.events():
        raise NotFound(
            f"Only {', '.join(topics.events())} have such a rule."
            " For any other event, give `mode` in the call."
        )
    return of_event(owner, event)


def _built_in(event: str) -> FallbackRule:
    return FallbackRule(event, "all", [], None, "built_in")


def _in_force(owner: Owner) -> dict[str, FallbackRule]:
    query = (
        select(StoredFallbackRule.__table__)
        .where(is_its_or_default(StoredFallbackRule.organisation_id))
        .where(StoredFallbackRule.product_id == owner.product_id)
        .order_by(defaults_first(StoredFallbackRule.organisation_id))
    )
    found = {}
    for it in run(query, owner.with_defaults):
        source = Owner(it.organisation_id, it.product_id).source
        found[it.event] = FallbackRule(it.event, it.mode, it.channels, it.fallback_after, source)
    return found


@transaction()
def change(owner: Owner, event: str, wanted: FallbackChange, actor: str) -> FallbackRule:
    before = find(owner, event)
    if wanted.mode == "all" and wanted.fallback_after:
        raise Invalid(("fallback_after", ONLY_IN_MODE_FIRST))
    if wanted.mode == "first" and not wanted.order:
        raise Invalid(("order", "Name the channels in the order that they are to be tried."))
    key = {**owner.columns, "event": event}
    given = {
        "mode": wanted.mode,
        "channels": list(dict.fromkeys(wanted.order)),
        "fallback_after": wanted.fallback_after,
    }
    new = upsert(StoredFallbackRule).values(key | given)
    run(new.on_conflict_do_update(index_elements=list(key), set_=given))
    return _audited(owner, actor, "fallback.set", before)


@transaction()
def remove(owner: Owner, event: str, actor: str) -> FallbackRule:
    """Returns what holds without it."""
    before = find(owner, event)
    if not run(delete(StoredFallbackRule).filter_by(**owner.columns, event=event)).rowcount:
        raise NotFound(f"The {owner.source} has no fallback rule of its own for that event.")
    return _audited(owner, actor, "fallback.removed", before)


def _audited(owner: Owner, actor: str, action: str, before: FallbackRule) -> FallbackRule:
    after = of_event(owner, before.event)
    was, now = (owner.described(**rule._asdict()) for rule in (before, after))
    audit.record(actor, action, owner.audit_subject, before=was, after=now)
    return after
