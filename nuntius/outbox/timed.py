"""Work that runs every so often, once however many processes are running."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Mapped, mapped_column

from nuntius import clock
from nuntius.database import Base, Direct, run, transaction

HEARTBEAT = "overdue"  # the job that whatever sends runs every few seconds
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
_TAKE = Direct(
    "INSERT INTO timed_runs (name, next_at) VALUES (:name, :next_at)"
    " ON CONFLICT (name) DO UPDATE SET next_at = :next_at WHERE timed_runs.next_at <= :now"
    " RETURNING 1"
)


def run_if_due(timed: Timed) -> None:
    now = clock.now()
    if (run(_NEXT_AT, {"name": timed.name}).scalar() or now) > now:
        return
    with transaction():
        taken = _TAKE.run({"name": timed.name, "now": now, "next_at": now + timed.every})
    if taken:
        timed.work()


def heartbeat_due_at() -> datetime | None:
    """None if nothing has ever sent."""
    return run(_NEXT_AT, {"name": HEARTBEAT}).scalar()


def is_anything_sending() -> bool:
    due_at = heartbeat_due_at()
    return due_at is not None and clock.now() < due_at + LATE_BY
