"""A parked row waits for a person. It is never due and never expires, so no search meets it.

`park` and `let_go` pass over rows that are locked, because a dispatcher that holds one may be
waiting for the caller's own lock. The caller must come back for those.
"""

from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, Select, Update, bindparam, select, update

from nuntius import clock
from nuntius.database import after_commit, run, transaction
from nuntius.outbox import tasks
from nuntius.outbox.tasks import Task
from nuntius.outbox.wakeups.bell import bell

NEVER = datetime(9000, 1, 1, tzinfo=UTC)
IS_PARKED = Task.run_at == NEVER
LET_GO_AT_ONCE = 500


def park(lane: str, *which: ColumnElement[bool]) -> None:
    parked = {"run_at": NEVER, "timed_at": None, "dormant_since": clock.now(), "expires_at": None}
    run(_update(lane, ~IS_PARKED, *which).values(parked | tasks.NOT_HELD))


def let_go(lane: str, group_id: int, run_at: datetime, *, expires_at: datetime) -> None:
    rows = _update(lane, Task.group_id == group_id, IS_PARKED)
    run(rows.values(**tasks.due_at(run_at, clock.now()), expires_at=expires_at))
    after_commit(lambda: bell().ring({lane}))


def let_each_go(lane: str, parked: Select[str, Any], patience: timedelta | None = None) -> None:
    """`parked` selects subjects and times. Each row becomes due at its time, or now if later."""
    one = update(Task).where(Task.lane == lane, Task.subject == bindparam("its_subject"), IS_PARKED)
    while some := run(parked.order_by(Task.id).limit(LET_GO_AT_ONCE)).all():
        now = clock.now()
        times = {subject: max(due_at or now, now) for subject, due_at in some}
        rows = [
            {"its_subject": it, **tasks.due_at(at, now), "expires_at": patience and at + patience}
            for it, at in times.items()
        ]
        with transaction():
            run(one, rows)


def groups_in(lane: str) -> list[tuple[int, bool]]:
    """Each group with unclaimed rows, and whether they are parked. A mixed group appears twice."""
    unclaimed = select(Task.group_id, IS_PARKED).filter_by(lane=lane, claim_token=None)
    return [(id_, bool(is_parked)) for id_, is_parked in run(unclaimed.distinct()) if id_]


def _update(lane: str, *which: ColumnElement[bool]) -> Update:
    free = select(Task.id).filter_by(lane=lane, claim_token=None).where(*which)
    # Materialised, or PostgreSQL may run it again for each row.
    locked = free.with_for_update(skip_locked=True).cte("free").prefix_with("MATERIALIZED")
    return update(Task).where(Task.id.in_(select(locked.c.id)))
