"""Finding what is due. These queries step along an index, so a long queue is never read."""

from collections.abc import Collection
from datetime import datetime, timedelta

from sqlalchemy import CTE, ColumnElement, CompoundSelect, bindparam, select, union_all, update
from sqlalchemy.orm import InstrumentedAttribute

from nuntius import clock
from nuntius.database import Prepared, after_commit, run, transaction
from nuntius.outbox import lines
from nuntius.outbox.leases import LeaseRow
from nuntius.outbox.lines import Line
from nuntius.outbox.tasks import IS_WAITING, SOON, Task, due_in
from nuntius.outbox.wakeups.bell import bell

ROUSED_AT_ONCE = 2000

_NOW = bindparam("now", type_=Task.run_at.type)


def _each_value(column: InstrumentedAttribute[str], *where: ColumnElement[bool]) -> CTE:
    """SELECT DISTINCT over the waiting rows, at the cost of one index probe for each value."""
    least = select(column).where(IS_WAITING, *where).order_by(column).limit(1)
    first = least.where(column > bindparam("after")).scalar_subquery()
    found = select(first.label("value")).cte("found", recursive=True)
    following = least.where(column > found.c.value).scalar_subquery()
    return found.union_all(select(following).where(found.c.value.is_not(None)))


_LANE = _each_value(Task.lane).c.value
_LATEST = (
    select(Task.run_at)
    .where(IS_WAITING, Task.attempts >= 0, Task.lane == _LANE, Task.run_at <= _NOW)
    .order_by(Task.run_at.desc())
    .limit(1)
)
_LANES = Prepared(select(_LANE, _LATEST.scalar_subquery()))


def lanes() -> dict[str, datetime]:
    """Each lane that has a row to claim, with a time that changes when another row falls due."""
    found = _LANES.run({"after": "", "now": clock.now()})
    return {lane: latest for lane, latest in found if latest}


_IN_LANE = Task.lane == bindparam("lane")
_LINE = _each_value(Task.line, _IN_LANE, Task.line < bindparam("before")).c.value
_EARLIEST = (
    select(Task.run_at)
    .where(IS_WAITING, _IN_LANE, Task.line == _LINE)
    .order_by(Task.run_at)
    .limit(1)
)
_LINES = Prepared(select(_LINE).where(_EARLIEST.scalar_subquery() <= _NOW))


def lines_in(lane: str, organisation_id: int | None = None) -> list[Line]:
    """The lines that have a row to claim: all, or one organisation's."""
    after, before = lines.keys_of(organisation_id)
    found = _LINES.run({"lane": lane, "after": after, "before": before, "now": clock.now()})
    return [Line.of(key) for (key,) in found]


def subjects_of(lane: str, organisation_id: int) -> CompoundSelect[str]:
    """A subquery for the subjects of one organisation's rows.

    Each part of the union has an index.
    """
    after, before = lines.keys_of(organisation_id)
    theirs = select(Task.subject).where(Task.lane == lane, Task.line > after, Task.line < before)
    parts = (IS_WAITING, Task.dormant_since.is_not(None), Task.claim_token.is_not(None))
    return union_all(*map(theirs.where, parts))


_IS_ALIVE = select(LeaseRow.name).where(
    LeaseRow.name == Task.claimed_for,
    LeaseRow.token == Task.claim_token,
    LeaseRow.expires_at > _NOW,
)
_ABANDONED = (
    select(Task.claimed_for, Task.lane)
    .where(Task.claim_token.is_not(None), Task.set_aside_at.is_(None) | (Task.run_at <= _NOW))
    .where(~_IS_ALIVE.exists())
    .distinct()
)


def abandoned() -> dict[str, str]:
    """The leases under which there are claims that nobody holds, each with its lane."""
    return {row.claimed_for: row.lane for row in run(_ABANDONED, {"now": clock.now()})}


_NEARLY_DUE = (
    select(Task.id)
    .where(Task.dormant_since.is_not(None), Task.run_at <= bindparam("soon"))
    .order_by(Task.run_at)
    .limit(ROUSED_AT_ONCE)
)


def rouse_dormant() -> None:
    """Put dormant rows in their lines shortly before they are due, so that none is late."""
    nearly_due = {"soon": clock.now() + SOON}
    if run(_NEARLY_DUE, nearly_due).first():
        with transaction():
            ids = run(_NEARLY_DUE.with_for_update(skip_locked=True), nearly_due).scalars().all()
            run(update(Task).where(Task.id.in_(ids)).values(dormant_since=None))


def make_due(lane: str, row_ids: Collection[int]) -> None:
    """Make these rows due now, unless they are claimed. Waits for any turn that has one locked."""
    if row_ids:
        waiting = update(Task).where(Task.id.in_(row_ids), Task.claim_token.is_(None))
        run(waiting.values(due_in(timedelta(0), clock.now())))
        after_commit(lambda: bell().ring({lane}))
