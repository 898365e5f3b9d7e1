"""What a dispatcher asks of the code that knows one kind of work."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Generic, Protocol, TypeVar

from sqlalchemy import bindparam, select, update

from nuntius import clock
from nuntius.database import run
from nuntius.outbox.leases import Lease
from nuntius.outbox.tasks import CLAIM_COLUMNS, Claim, Task

AnswerT = TypeVar("AnswerT")

LONGEST_GAP = 0.25  # between turns: renews the lease, and notices what staff have changed


@dataclass(frozen=True)
class Call(Generic[AnswerT]):
    """Network work. It runs on a thread of its own after the commit, and has no database."""

    claim: Claim
    make: Callable[[], AnswerT]


@dataclass
class Turn(Generic[AnswerT]):
    calls: list[Call[AnswerT]] = field(default_factory=list)
    again_in: float = LONGEST_GAP  # when more could start, even if no answer comes
    full: bool = False  # only an answer can make room, so act on the next at once


_NEXT = (
    select(Task.id)
    .where(
        Task.lane == bindparam("in_lane"),
        Task.claim_token.is_(None),
        Task.priority == bindparam("at_priority"),
        Task.group_id == bindparam("in_group"),
        Task.run_at <= bindparam("claimed_at"),
    )
    .order_by(Task.run_at, Task.id)
    .limit(bindparam("most"))
    .with_for_update(skip_locked=True)
)
_NEXT_UNHELD = _NEXT.where(Task.organisation_id.not_in(bindparam("held")))
_CLAIM = (
    update(Task)
    .where(Task.id.in_(bindparam("ids")))
    .values(attempts=Task.attempts + 1)
    .returning(*CLAIM_COLUMNS)
)


@dataclass(frozen=True)
class Claimer:
    """The right to claim, for one transaction in which the lease has been renewed."""

    lease: Lease
    open: Collection[Claim]  # calls still waiting for their answer

    def take(
        self,
        most: int,
        *,
        priority: int = 0,
        group_id: int = 0,
        held: Sequence[int] = (),
        claimed_for: str | None = None,
    ) -> list[Claim]:
        """Claim the rows that have waited longest, but none of a `held` organisation's."""
        if most <= 0:
            return []
        now = clock.now()
        wanted = {
            "in_lane": self.lease.lane,
            "at_priority": priority,
            "in_group": group_id,
            "claimed_at": now,
            "most": most,
            "held": held,
        }
        ids = run(_NEXT_UNHELD if held else _NEXT, wanted).scalars().all()
        if not ids:
            return []
        mark = {"claim_token": self.lease.token, "claimed_at": now, "claimed_for": claimed_for}
        claimed = {row.id: Claim(*row) for row in run(_CLAIM, {"ids": ids, **mark})}
        return [claimed[id_] for id_ in ids]


class Lane(Protocol[AnswerT]):
    """Both methods run inside a transaction, which may be rolled back and tried again."""

    def turn(
        self, answers: Sequence[tuple[Claim, AnswerT]], claimer: Claimer | None
    ) -> Turn[AnswerT]:
        """Record the answers, then claim only what can start now. No claimer: claim nothing."""

    def recover(self, abandoned: Sequence[Claim]) -> None:
        """Settle claims whose calls may or may not have been made."""


class PlainLane(ABC, Generic[AnswerT]):
    """A lane with no pace and no priorities: oldest first, a few at a time."""

    in_flight: ClassVar[int]

    @abstractmethod
    def prepare(self, claims: Sequence[Claim]) -> list[Call[AnswerT]]:
        """Each claim gets a call, or is finished or released here."""

    @abstractmethod
    def record(self, answers: Sequence[tuple[Claim, AnswerT]]) -> None:
        """Each claim is finished or released."""

    def turn(
        self, answers: Sequence[tuple[Claim, AnswerT]], claimer: Claimer | None
    ) -> Turn[AnswerT]:
        if answers:
            self.record(answers)
        if claimer is None:
            return Turn()
        room = self.in_flight - len(claimer.open)
        claims = claimer.take(room)
        calls = self.prepare(claims) if claims else []
        again_in = 0 if len(calls) < len(claims) else LONGEST_GAP
        return Turn(calls, again_in, full=len(calls) == room)
