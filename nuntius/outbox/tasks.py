"""Outbox rows. A row exists from the moment work is accepted until its outcome is recorded."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from sqlalchemy import (
    ColumnElement,
    Index,
    Text,
    UniqueConstraint,
    and_,
    bindparam,
    delete,
    select,
    update,
)
from sqlalchemy.orm import Mapped, mapped_column

from nuntius import clock
from nuntius.database import (
    Base,
    Id,
    Prepared,
    after_commit,
    among,
    bindparams,
    insert_many,
    run,
    upsert,
)
from nuntius.database.alike_rows import insert_alike
from nuntius.database.schema import only_where
from nuntius.outbox.lines import Line
from nuntius.outbox.wakeups.bell import bell

# A row that is due later than this is dormant, so that looking for work does not step over it.
SOON = timedelta(minutes=1)

RESTORED = "restored"  # as a claim's token: the row came from a backup, and may have gone since

_WAITING = "claim_token IS NULL AND dormant_since IS NULL"
_BYTEWISE = Text().with_variant(Text(collation="C"), "postgresql")


class Task(Base):
    __tablename__ = "outbox"
    __table_args__ = (
        UniqueConstraint("subject", "lane"),
        # Its last condition is always true. It keeps PostgreSQL from choosing this index to find
        # one line's rows, which would read every other line's on the way.
        Index("ix_outbox_due", "lane", "run_at", **only_where(f"{_WAITING} AND attempts >= 0")),
        Index("ix_outbox_lines", "lane", "line", "run_at", "id", **only_where(_WAITING)),
        Index("ix_outbox_dormant", "run_at", **only_where("dormant_since IS NOT NULL")),
        Index("ix_outbox_dormant_lines", "lane", "line", **only_where("dormant_since IS NOT NULL")),
        Index("ix_outbox_claimed", "claimed_for", **only_where("claim_token IS NOT NULL")),
        Index("ix_outbox_set_aside", "set_aside_at", **only_where("set_aside_at IS NOT NULL")),
        Index("ix_outbox_held", "group_id", "run_at", **only_where("held_under IS NOT NULL")),
        {"sqlite_autoincrement": True},  # or an old answer could finish a new row with its ID
    )

    id: Mapped[Id]
    lane: Mapped[str]
    subject: Mapped[str]
    line: Mapped[str] = mapped_column(_BYTEWISE)
    group_id: Mapped[int]  # as in its line
    correlation_id: Mapped[str | None]
    secret: Mapped[str | None]

    run_at: Mapped[datetime]
    timed_at: Mapped[datetime | None]  # when its wait began; None if a caller chose `run_at`
    dormant_since: Mapped[datetime | None]
    expires_at: Mapped[datetime | None]
    held_under: Mapped[str | None]  # as in its `Hold`, while one sets its `run_at`
    held_from: Mapped[datetime | None]  # when it would have run otherwise

    attempts: Mapped[int]
    deferrals: Mapped[int]  # times that it was put back because the pace was too fast
    doubted_at: Mapped[datetime | None]  # when the account that it is pinned to was first asked
    last_error: Mapped[str | None]
    set_aside_at: Mapped[datetime | None]

    claim_token: Mapped[str | None]
    claimed_at: Mapped[datetime | None]
    claimed_for: Mapped[str | None]  # the name of the dispatcher's lease


IS_WAITING = and_(Task.claim_token.is_(None), Task.dormant_since.is_(None))
# A line's key begins with its organisation's ID, and a twin's is negative.
IS_LIVE = ~Task.line.startswith("-")


def due_at(run_at: datetime, now: datetime) -> dict[str, datetime | None]:
    """The column values that make a row due at `run_at`."""
    return {
        "run_at": run_at,
        "timed_at": now if run_at <= now else None,
        "dormant_since": now if run_at - now > SOON else None,
    }


class Hold(NamedTuple):
    """A wait that does not count towards a row's expiry."""

    since: datetime  # when its cause began, which may be before the row was there
    until: datetime
    under: str  # the setting as it then stood, so that a change to it can end the hold

    def columns(self, due: datetime, expires_at: datetime | None, now: datetime) -> dict[str, Any]:
        held = {"held_under": self.under, "held_from": due}
        # Move the expiry past the hold. A bulk send may be overdue already, and an outage must not
        # end it while it is held.
        later = expires_at and self.until + max(expires_at - due, timedelta(0))
        timed = {"timed_at": now if due <= now else None, "expires_at": later}
        return due_at(self.until, now) | held | timed


NOT_HELD = {"held_under": None, "held_from": None}


@dataclass(frozen=True)
class NewTask:
    lane: str  # its kind, then optionally a colon and which one of that kind
    subject: str  # the public ID of the record that it is about
    line: Line = Line()  # noqa: RUF009  (a tuple)
    run_at: datetime | None = None  # None: at once
    expires_at: datetime | None = None
    correlation_id: str | None = None
    secret: str | None = None  # sealed
    hold: Hold | None = None

    def row(self, now: datetime) -> dict[str, Any]:
        row = vars(self) | {
            "line": self.line.key,
            "group_id": self.line.group_id,
            **due_at(self.run_at or now, now),
            **NOT_HELD,
            "attempts": 0,
            "deferrals": 0,
        }
        del row["hold"]
        if self.hold:
            row |= self.hold.columns(self.run_at or now, self.expires_at, now)
        return row


class Claim(NamedTuple):
    """A row as its dispatcher holds it. `attempts` counts this one."""

    line: Line
    id: int
    subject: str
    expires_at: datetime | None
    attempts: int
    deferrals: int
    doubted_at: datetime | None
    claim_token: str
    claimed_at: datetime
    correlation_id: str | None
    secret: str | None

    @property
    def for_the_log(self) -> dict[str, object]:
        return {"row": self.id, "correlation_id": self.correlation_id}


CLAIM_COLUMNS = [getattr(Task, name) for name in Claim._fields]


def claim_from(row: Sequence[Any]) -> Claim:
    return Claim(Line.of(row[0]), *row[1:])


def add(*tasks: NewTask) -> None:
    """Call it in the transaction that writes the record, so that both are kept or neither."""
    now = clock.now()
    insert_many(Task, [task.row(now) for task in tasks])
    _ring_after_commit(tasks, now)


def add_alike(task: NewTask, subjects: Sequence[str]) -> None:
    """As `add`, for a copy of `task` about each of the subjects."""
    now = clock.now()
    shared = task.row(now)
    del shared["subject"]
    insert_alike(Task, shared, ["subject"], list(zip(subjects)))
    _ring_after_commit([task], now)


_ADD_ONCE = Prepared(
    upsert(Task)
    .values(bindparams(*NewTask("", "").row(clock.now())))
    .on_conflict_do_nothing(index_elements=["subject", "lane"])
)


def add_unless_there(*tasks: NewTask) -> None:
    """For work that needs doing once, however often it is asked for."""
    if tasks:
        now = clock.now()
        _ADD_ONCE.run_each(task.row(now) for task in tasks)
        _ring_after_commit(tasks, now)


def _ring_after_commit(tasks: Sequence[NewTask], now: datetime) -> None:
    if lanes := {task.lane for task in tasks if (task.run_at or now) <= now}:
        after_commit(lambda: bell().ring(lanes))


_ARE_HELD = and_(among(Task.id, "ids"), Task.claim_token == bindparam("token"))
_FINISH = Prepared(delete(Task).where(_ARE_HELD))
_LOCK_HELD = Prepared(select(Task.id).where(_ARE_HELD).order_by(Task.id).with_for_update())


def finish(claims: Collection[Claim]) -> None:
    """The rows go, and any secret words with them."""
    for token in {claim.claim_token for claim in claims}:
        _FINISH.run({"ids": [it.id for it in claims if it.claim_token == token], "token": token})


def is_held(claim: Claim) -> bool:
    """False once the row has been finished or released, or a successor has settled it."""
    return bool(_LOCK_HELD.run({"ids": [claim.id], "token": claim.claim_token}))


def release(claim: Claim, wait: float, error: str | None, *, tried: bool = True) -> None:
    """Put a row back to wait, with the claim's line and counts."""
    timing = due_in(timedelta(seconds=wait), clock.now()) | NOT_HELD
    _put_back(claim, timing | ({} if error is None else {"last_error": error}), tried=tried)


def hold(claim: Claim, held: Hold) -> None:
    _put_back(claim, held.columns(claim.claimed_at, claim.expires_at, clock.now()), tried=False)


def _put_back(claim: Claim, columns: Mapping[str, Any], *, tried: bool) -> None:
    waiting = {
        "claim_token": None,
        "claimed_at": None,
        "claimed_for": None,
        "set_aside_at": None,
        "line": claim.line.key,
        "attempts": claim.attempts if tried else claim.attempts - 1,
        "deferrals": claim.deferrals,
        "doubted_at": claim.doubted_at,
        **columns,
    }
    run(_RELEASE, {"task": claim.id, "token": claim.claim_token, **waiting})


_RELEASE = update(Task).where(Task.id == bindparam("task"), Task.claim_token == bindparam("token"))


def due_in(wait: timedelta, now: datetime) -> dict[str, datetime | None]:
    """The columns of a row that is to wait this long."""
    return {"run_at": now + wait, "timed_at": now, "dormant_since": now if wait > SOON else None}


def change_line(lane: str, row_ids: Collection[int], old: Line, new: Line) -> None:
    """Move rows to another line. They keep their order, and any being claimed is skipped."""
    free = select(Task.id).filter_by(lane=lane, line=old.key, claim_token=None)
    locked = free.where(Task.id.in_(row_ids)).with_for_update(skip_locked=True)
    if ids := run(locked).scalars().all():
        run(update(Task).where(Task.id.in_(ids)).values(line=new.key))
        after_commit(lambda: bell().ring({lane}))


def withdraw(lane: str, *conditions: ColumnElement[bool]) -> Sequence[str]:
    """Remove rows that nobody has claimed, and return their subjects. None of them can now run."""
    withdrawn = delete(Task).where(Task.lane == lane, Task.claim_token.is_(None), *conditions)
    return run(withdrawn.returning(Task.subject)).scalars().all()


_CLAIMED = select(*CLAIM_COLUMNS).where(
    Task.claimed_for == bindparam("lease"), Task.claim_token.is_not(None)
)
_IS_IN_PLAY = Task.set_aside_at.is_(None) | (Task.run_at <= bindparam("now"))
_CLAIMED_FOR = Prepared(_CLAIMED.where(_IS_IN_PLAY).order_by(Task.id))


def claimed_for(lease: str) -> list[Claim]:
    """The claims made under this lease name by any holder, except rows that are set aside."""
    return [claim_from(row) for row in _CLAIMED_FOR.run({"lease": lease, "now": clock.now()})]
