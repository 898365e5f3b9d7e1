"""Work that runs every so often, once however many processes are running."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import bindparam, select, update
from sqlalchemy.orm import Mapped, mapped_column

from nuntius import clock
from nuntius.database import Base, Prepared, run, transaction, upsert

HEARTBEAT = "overdue"  # the job that whatever sends runs every few seconds
HEARTBEAT_EVERY = timedelta(seconds=5)
LATE_BY = timedelta(seconds=10)


class TimedRun(Base):
    __tablename__ = "timed_runs"

    name: Mapped[str] = mapped_column(primary_key=True)
    next_at: Mapped[datetime]


@dataclass(frozen=True)
class Timed:
    name: str
    every: timedelta
    work: Callable[[], object]


_NEXT_AT = select(TimedRun.next_at).where(TimedRun.name == bindparam("name"))


def run_if_due(timed: Timed) -> None:
    now, planned = clock.now(), run(_NEXT_AT, {"name": timed.name}).scalar()
    # A time further ahead than the job's own interval was set by a clock that ran fast.
    if planned and now < planned <= now + timed.every + clock.MAY_DIFFER_BY:
        return
    take = upsert(TimedRun).values(name=timed.name, next_at=now + timed.every)
    unless_taken = take.on_conflict_do_update(
        index_elements=["name"],
        set_={"next_at": now + timed.every},
        where=TimedRun.next_at == planned,
    )
    with transaction():
        taken = run(unless_taken.returning(TimedRun.name)).first()
    if taken:
        timed.work()


_PUT_OFF = Prepared(
    update(TimedRun).where(TimedRun.name == bindparam("job")).values(next_at=bindparam("until"))
)


def keep_to_this_process(timed: Timed) -> None:
    """Put off the job's next run. A long run calls this often, so no other process starts it."""
    _PUT_OFF.run({"job": timed.name, "until": clock.now() + timed.every})


def heartbeat_due_at() -> datetime | None:
    """None if no process has ever run the heartbeat job."""
    return run(_NEXT_AT, {"name": HEARTBEAT}).scalar()


def is_anything_sending() -> bool:
    due_at = heartbeat_due_at()
    return due_at is not None and abs(clock.now() - due_at) < LATE_BY
