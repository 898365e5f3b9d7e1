"""What a dispatcher asks of the code that knows one kind of work."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Generic, Protocol, Self, TypeVar

from nuntius import clock
from nuntius.database import Direct
from nuntius.outbox.leases import Lease
from nuntius.outbox.tasks import CLAIM_COLUMNS, Claim, claim_from

AnswerT = TypeVar("AnswerT")

LONGEST_GAP = 0.25  # between turns: renews the lease, and notices what staff have changed


@dataclass(frozen=True)
class Call(Generic[AnswerT]):
    """Network work. It runs on a thread of its own after the commit, and has no database."""

    claims: Sequence[Claim]
    make: Callable[[], Sequence[AnswerT]]  # gives an answer for each claim, in order

    @classmethod
    def for_one(cls, claim: Claim, make: Callable[[], AnswerT]) -> Self:
        return cls([claim], lambda: [make()])


@dataclass
class Turn(Generic[AnswerT]):
    calls: list[Call[AnswerT]] = field(default_factory=list)
    again_in: float = LONGEST_GAP  # when more could start, even if no answer comes
    full: bool = False  # only an answer can make room, so act on the next at once


_CLAIM = Direct(f"""
    WITH next AS MATERIALIZED (
        SELECT id FROM outbox
        WHERE lane = :lane AND priority = :priority AND group_id = :group_id
            AND claim_token IS NULL AND run_at <= :now AND NOT organisation_id IN :held
        ORDER BY run_at, id LIMIT :most FOR UPDATE SKIP LOCKED
    )
    UPDATE outbox
    SET claim_token = :token, claimed_at = :now, claimed_for = :claimed_for, attempts = attempts + 1
    WHERE id IN (SELECT id FROM next) RETURNING run_at, {CLAIM_COLUMNS}
""")


@dataclass(frozen=True)
class Claimer:
    """The right to claim, for one transaction in which the lease has been renewed."""

    lease: Lease
    open: Collection[Claim]  # one for each call that is still waiting for its answer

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
        wanted = {"priority": priority, "group_id": group_id, "held": list(held), "most": most}
        mark = {"now": clock.now(), "claimed_for": claimed_for}
        claimed = _CLAIM.run({**vars(self.lease), **wanted, **mark})
        return [claim_from(row[1:]) for row in sorted(claimed)]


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


class LaneWithoutCalls(ABC):
    """Its work is all in the database, so a row is claimed and settled in one transaction."""

    at_once: ClassVar[int]

    @abstractmethod
    def settle(self, claims: Sequence[Claim]) -> None:
        """Each claim is finished or released."""

    def turn(self, answers: Sequence[tuple[Claim, None]], claimer: Claimer | None) -> Turn[None]:
        claims = claimer.take(self.at_once) if claimer else []
        if claims:
            self.settle(claims)
        return Turn(again_in=0 if len(claims) == self.at_once else LONGEST_GAP)

    def recover(self, abandoned: Sequence[Claim]) -> None:
        self.settle(abandoned)
