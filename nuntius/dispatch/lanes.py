"""Lanes for work that is not a message: no account and no pace, but organisations take turns."""

from abc import abstractmethod
from collections.abc import Sequence
from itertools import chain
from typing import ClassVar

from nuntius.dispatch.fairness import Turns
from nuntius.outbox import due
from nuntius.outbox.lanes import AnswerT, Call, Claimer, Lane, Turn
from nuntius.outbox.tasks import Claim


class PlainLane(Lane[AnswerT]):
    in_flight: ClassVar[int]

    def __init__(self) -> None:
        self._turns = Turns()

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
        lines = due.lines_in(claimer.lease.lane)
        self._turns.forget_all_but(lines)
        free = self.in_flight - len(claimer.open)
        claims = [*chain.from_iterable(self._turns.take(claimer, lines, self._room(free, claimer)))]
        calls = self.prepare(claims) if claims else []
        if len(calls) == free:
            return Turn(calls, needs_answers=True, has_room=False)
        return Turn(calls, again_in=0 if lines else None)

    def _room(self, free: int, claimer: Claimer) -> int:
        return min(free, claimer.threads)


class LaneWithoutCalls(PlainLane[None]):
    """Its work is all in the database, so a row is claimed and settled in one transaction."""

    @abstractmethod
    def settle(self, claims: Sequence[Claim]) -> None:
        """Each claim is finished or released."""

    def prepare(self, claims: Sequence[Claim]) -> list[Call[None]]:
        self.settle(claims)
        return []

    def record(self, answers: Sequence[tuple[Claim, None]]) -> None:
        raise AssertionError("It makes no calls.")

    def recover(self, abandoned: Sequence[Claim]) -> None:
        self.settle(abandoned)

    def _room(self, free: int, claimer: Claimer) -> int:
        return free
