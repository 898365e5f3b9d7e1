"""Outbox rows. A row exists from the moment work is accepted until its outcome is recorded."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Index,
    UniqueConstraint,
    bindparam,
    delete,
    update,
)
from sqlalchemy.orm import Mapped

from nuntius import clock
from nuntius.database import Base, Direct, Id, after_commit, insert_many, run
from nuntius.database.direct import as_time
from nuntius.database.schema import only_where
from nuntius.outbox.wakeups.bell import bell


class Task(Base):
    __tablename__ = "outbox"
    __table_args__ = (
        UniqueConstraint("subject", "lane"),
        Index(None, "lane", "run_at"),
        Index("ix_outbox_claimed", "lane", **only_where("claim_token IS NOT NULL")),
        Index(
            "ix_outbox_waiting",
            *("lane", "priority", "group_id", "run_at", "id"),
            **only_where("claim_token IS NULL"),
        ),
    )

    id: Mapped[Id]
    lane: Mapped[str]
    subject: Mapped[str]
    priority: Mapped[int]
    group_id: Mapped[int]
    organisation_id: Mapped[int]
    run_at: Mapped[datetime]
    expires_at: Mapped[datetime | None]
    attempts: Mapped[int]
    max_attempts: Mapped[int]
    claim_token: Mapped[str | None]
    claimed_at: Mapped[datetime | None]
    claimed_for: Mapped[str | None]
    last_error: Mapped[str | None]
    correlation_id: Mapped[str | None]
    secret: Mapped[str | None]


@dataclass(frozen=True)
class NewTask:
    lane: str  # its kind, then optionally a colon and which one of that kind
    subject: str  # the public ID of the record that it is about
    run_at: datetime
    max_attempts: int
    priority: int = 0
    group_id: int = 0  # rows that take turns with other groups of the same priority
    organisation_id: int = 0
    expires_at: datetime | None = None
    correlation_id: str | None = None
    secret: str | None = None  # sealed


@dataclass(frozen=True)
class Claim:
    """A row as its dispatcher holds it. `attempts` counts this one."""

    id: int
    subject: str
    priority: int
    expires_at: datetime | None
    attempts: int
    max_attempts: int
    claim_token: str
    claimed_at: datetime
    claimed_for: str | None  # which provider it is handed to
    correlation_id: str | None
    secret: str | None

    @property
    def is_last(self) -> bool:
        return self.attempts >= self.max_attempts


CLAIM_COLUMNS = ", ".join(Claim.__dataclass_fields__)


def claim_from(row: Sequence[Any]) -> Claim:
    columns = dict(zip(Claim.__dataclass_fields__, row, strict=True))
    for name in ("expires_at", "claimed_at"):
        columns[name] = as_time(columns[name])
    return Claim(**columns)


def add(*tasks: NewTask) -> None:
    """Call it in the transaction that writes the record, so that both are kept or neither."""
    insert_many(Task, [{**vars(task), "attempts": 0} for task in tasks])
    _ring_after_commit(tasks)


_ADD_ONCE = Direct(
    "INSERT INTO outbox"
    " (lane, subject, run_at, max_attempts, priority, group_id, organisation_id, attempts) VALUES"
    " (:lane, :subject, :run_at, :max_attempts, :priority, :group_id, :organisation_id, 0)"
    " ON CONFLICT (subject, lane) DO NOTHING"
)


def add_unless_there(*tasks: NewTask) -> None:
    """For work that needs doing once, however often it is asked for. It can hold no secret."""
    if tasks:
        _ADD_ONCE.run_each(map(vars, tasks))
        _ring_after_commit(tasks)


def _ring_after_commit(tasks: Sequence[NewTask]) -> None:
    now = clock.now()
    if lanes := {task.lane for task in tasks if task.run_at <= now}:
        after_commit(lambda: bell().ring(lanes))


_FINISH = Direct("DELETE FROM outbox WHERE id IN :ids AND claim_token = :token")


def finish(claims: Collection[Claim]) -> None:
    """The rows go, and any secret words with them."""
    for token in {claim.claim_token for claim in claims}:
        _FINISH.run({"ids": [claim.id for claim in claims], "token": token})


_RELEASE = (
    update(Task)
    .where(Task.id == bindparam("task"), Task.claim_token == bindparam("token"))
    .values(claim_token=None, claimed_at=None, claimed_for=None)
)


def release(claim: Claim, wait: float, error: str | None, *, tried: bool = True) -> bool:
    """Put a row back to wait. False if the claim was taken for abandoned in the meantime."""
    values: dict[str, Any] = {
        "task": claim.id,
        "token": claim.claim_token,
        "run_at": clock.now() + timedelta(seconds=wait),
        "attempts": claim.attempts if tried else claim.attempts - 1,
    }
    if error is not None:
        values["last_error"] = error
    return run(_RELEASE, values).rowcount == 1


def withdraw(lane: str, *conditions: ColumnElement[bool]) -> Sequence[str]:
    """Remove rows that nobody has claimed, and return their subjects. None of them can now run."""
    withdrawn = delete(Task).where(Task.lane == lane, Task.claim_token.is_(None), *conditions)
    return run(withdrawn.returning(Task.subject)).scalars().all()


_CLAIMED = Direct(
    f"SELECT {CLAIM_COLUMNS} FROM outbox WHERE lane = :lane AND claim_token IS NOT NULL ORDER BY id"
)


def claimed_in(lane: str) -> list[Claim]:
    return [claim_from(row) for row in _CLAIMED.run({"lane": lane})]


_LATEST_DUE = Direct("SELECT max(run_at) FROM outbox WHERE lane = :lane AND run_at <= :now")


def latest_due(lane: str) -> datetime | None:
    """One index probe that changes when work arrives, and is None when nothing is due or open."""
    return as_time(_LATEST_DUE.run({"lane": lane, "now": clock.now()})[0][0])


# Steps through the index from one lane to the next, so a long queue is not read.
_LANES_DUE = Direct("""
    WITH RECURSIVE lanes (name) AS (
        SELECT min(lane) FROM outbox
        UNION ALL
        SELECT (SELECT min(lane) FROM outbox WHERE lane > name) FROM lanes WHERE name IS NOT NULL
    )
    SELECT name FROM lanes WHERE (SELECT min(run_at) FROM outbox WHERE lane = name) <= :now
""")


def lanes_due() -> set[str]:
    return {lane for (lane,) in _LANES_DUE.run({"now": clock.now()})}
