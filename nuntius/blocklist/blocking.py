"""The one module that changes the block list. Every change is a line in its history.

An opt-out that is added or removed is also an event for its organisation's servers.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

from sqlalchemy import ColumnElement, delete, select

from nuntius import clock, settings
from nuntius.blocklist import entries, history
from nuntius.blocklist.entries import Block, Cause, Channel, Source, Stops
from nuntius.blocklist.history import Action, HistoryLine
from nuntius.database import (
    Prepared,
    among,
    bindparams,
    insert_many,
    lock_name,
    run,
    transaction,
    upsert,
)
from nuntius.errors import Conflict, NotFound
from nuntius.fields import Input, Line, checked
from nuntius.identity import audit
from nuntius.ids import new_id
from nuntius.webhooks import events
from nuntius.webhooks.endpoints import EventType

SOFT_BOUNCES_THAT_BLOCK = 3
SOFT_BOUNCES_COUNT_FOR = timedelta(days=7)


@dataclass(frozen=True)
class Entry:
    channel: Channel
    address: str
    cause: Cause
    organisation_id: int | None = None
    detail: str | None = None
    email: str | None = None
    stops: Stops = "all"
    source: Source | None = None
    heard_at: str | None = None


class _Noted(Input):
    note: Line | None


_ADD = Prepared(
    upsert(Block)
    .values(bindparams("public_id", "created_at", *Entry.__dataclass_fields__))
    .on_conflict_do_nothing()
)
_ADDED = Prepared(select(Block.public_id).where(among(Block.public_id, "public_ids")))


def add(entry: Entry, actor: str) -> str | None:
    """Returns the block's public ID, or None if there is one already: the first cause stands."""
    return next(iter(add_all([entry], actor)), None)


@transaction()
def add_all(wanted: Sequence[Entry], actor: str) -> list[str]:
    """Returns the new blocks' public IDs. It takes three statements, however many there are."""
    by_id, now = {new_id("blk"): entry for entry in wanted}, clock.now()
    _ADD.run_each(vars(it) | {"public_id": id_, "created_at": now} for id_, it in by_id.items())
    kept = {public_id for (public_id,) in _ADDED.run({"public_ids": list(by_id)})}
    added = {public_id: entry for public_id, entry in by_id.items() if public_id in kept}
    _write_lines("blocked", [*added.values()], actor)
    _tell_of("notify.opted_out", added)
    return list(added)


@transaction()
def add_by_hand(typed: str, note: str | None, actor: str) -> Block:
    channel, address = entries.recipient_of(typed)
    public_id = add(Entry(channel, address, "by_hand", detail=_checked_note(note)), actor)
    if public_id is None:
        raise Conflict(f"{address} is blocked already.")
    audit.record(actor, "block.added", public_id, after={"channel": channel})
    return entries.find(public_id)


@transaction()
def add_soft_bounce(address: str, detail: str | None, email: str | None, actor: str) -> None:
    lock_name(address)  # or two concurrent bounces would each miss the other in the count
    entry = Entry("email", address, "soft_bounces", detail=detail, email=email)
    _write_lines("soft_bounce", [entry], actor)
    tally = history.soft_bounces(address, since=clock.now() - SOFT_BOUNCES_COUNT_FOR)
    if tally >= SOFT_BOUNCES_THAT_BLOCK:
        add(entry, actor)


@transaction()
def lift(public_id: str, reason: str, note: str | None, actor: str) -> None:
    reason = settings.reason_among(settings.current().block_lift_reasons, reason)
    note = _checked_note(note)
    if not (removed := _remove(Block.public_id == public_id)):
        raise NotFound("There is no such block. It may have been lifted.")
    [entry] = removed
    _write_lines("lifted", [replace(entry, detail=note)], actor, reason)
    audit.record(
        actor, "block.lifted", public_id, before={"cause": entry.cause}, after={"reason": reason}
    )


@transaction()
def remove_opt_outs(organisation_id: int, actor: str, *which: ColumnElement[bool]) -> int:
    """Returns how many there were."""
    removed = _remove(Block.organisation_id == organisation_id, *which)
    _write_lines("resubscribed", removed, actor)
    return len(removed)


def _remove(*which: ColumnElement[bool]) -> list[Entry]:
    columns = (getattr(Block, name) for name in Entry.__dataclass_fields__)
    found = run(delete(Block).where(*which).returning(Block.public_id, *columns))
    removed = {public_id: Entry(*entry) for public_id, *entry in found}
    _tell_of("notify.opted_in", removed)
    return [*removed.values()]


def _tell_of(event: EventType, by_id: Mapping[str, Entry]) -> None:
    def described(public_id: str, entry: Entry) -> dict[str, object]:
        kind = entries.kind_stopped_by(entry.stops)
        return {"opt_out": public_id, "channel": entry.channel, "kind": kind}

    events.tell_products(
        [
            events.Event(event, entry.organisation_id, described(public_id, entry))
            for public_id, entry in by_id.items()
            if entry.organisation_id
        ]
    )


def _write_lines(
    action: Action, changed: Sequence[Entry], actor: str, reason: str | None = None
) -> None:
    line = {"at": clock.now(), "actor": actor, "action": action, "reason": reason}
    insert_many(HistoryLine, [vars(entry) | line for entry in changed])


def _checked_note(note: str | None) -> str | None:
    return checked(_Noted, note=note or None).note
