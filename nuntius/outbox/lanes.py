"""What the scheduler asks of the code that knows one kind of work."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, Protocol, Self, TypeVar

from sqlalchemy import Integer, bindparam, select, update

from nuntius import clock
from nuntius.database import Prepared
from nuntius.outbox import due
from nuntius.outbox.leases import Lease
from nuntius.outbox.lines import Line
from nuntius.outbox.tasks import CLAIM_COLUMNS, IS_WAITING, Claim, Task, claim_from

AnswerT = TypeVar("AnswerT")


@dataclass(frozen=True)
class Call(Generic[AnswerT]):
    """Network work. It runs on a pool's thread after the commit, and has no database."""

    claims: Sequence[Claim]
    make: Callable[[], Sequence[AnswerT]]  # gives an answer for each claim, in order
    if_it_hangs: Callable[[], Sequence[AnswerT]] | None = None  # the answers to record instead

    @classmethod
    def for_one(cls, claim: Claim, make: Callable[[], AnswerT]) -> Self:
        return cls([claim], lambda: [make()])


@dataclass
class Turn(Generic[AnswerT]):
    """The result of a turn: the calls to make, and when to take the next turn."""

    calls: list[Call[AnswerT]] = field(default_factory=list)
    again_in: float | None = None  # when more could start, even if no answer or new row comes
    needs_answers: bool = False  # rows are waiting for a call to end, so record answers at once
    stragglers_for: float = 0  # with `needs_answers`: seconds to wait for the other open calls
    has_room: bool = True  # False if a new row could not start yet, so waking for it is useless


_NEXT = (
    select(Task.id)
    .where(IS_WAITING, Task.lane == bindparam("in_lane"), Task.line == bindparam("in_line"))
    .where(Task.run_at <= bindparam("now"))
    .order_by(Task.run_at, Task.id)
    .limit(bindparam("most", type_=Integer))
    .with_for_update(skip_locked=True)
    .cte("next")
    .prefix_with("MATERIALIZED")  # or PostgreSQL may run it again for each row, and claim more
)
_CLAIM = Prepared(
    update(Task)
    .where(Task.id.in_(select(_NEXT.c.id)))
    .values(
        claim_token=bindparam("token"),
        claimed_at=bindparam("now"),
        claimed_for=bindparam("name"),
        attempts=Task.attempts + 1,
        set_aside_at=None,
    )
    .returning(Task.run_at, *CLAIM_COLUMNS)
)


@dataclass
class Claimer:
    """The right to claim, for one transaction in which the lease has been renewed."""

    lease: Lease
    open: Collection[Claim] = ()  # one for each call that is still waiting for its answer
    threads: int = sys.maxsize  # how many calls the pool will start
    most_rows: int = sys.maxsize
    taken: list[Claim] = field(default_factory=list)

    def take(self, line: Line, most: int) -> list[Claim]:
        """Claim the rows of a line that have waited longest."""
        if (most := min(most, self.most_rows - len(self.taken))) <= 0:
            return []
        wanted = {"in_lane": self.lease.lane, "in_line": line.key, "most": most}
        claimed = _CLAIM.run({**vars(self.lease), **wanted, "now": clock.now()})
        claims = [claim_from(row[1:]) for row in sorted(claimed)]
        self.taken += claims
        return claims


class Lane(ABC, Generic[AnswerT]):
    """`turn` and `recover` run inside a transaction, which may be rolled back and tried again."""

    def warm_up(self) -> None:
        """Before each turn, and outside its transaction: for work that is too slow to do inside."""

    @abstractmethod
    def turn(
        self, answers: Sequence[tuple[Claim, AnswerT]], claimer: Claimer | None
    ) -> Turn[AnswerT]:
        """Record the answers, then claim only what can start now. No claimer: claim nothing."""

    @abstractmethod
    def recover(self, abandoned: Sequence[Claim]) -> None:
        """Settle claims whose calls may or may not have been made."""

    def let_go(self) -> bool:
        """Before the lease ends: close what it held open. Asked again until it says it has."""
        return True


class PoolSize(NamedTuple):
    name: str
    threads: int  # for calls
    is_spread: bool = False  # its dispatchers are few and busy, so workers share them out


class Kind(Protocol):
    """A kind of lane, and how its work is divided between dispatchers."""

    def dispatchers_for(self, lane: str) -> Iterable[str]:
        """The names of the dispatchers that have work, given that the lane has a due row."""

    def leases_for(self, lane: str) -> Mapping[Line, str]:
        """The lease that would claim each due line, if nothing were holding the line back."""

    def pool_of(self, name: str) -> PoolSize: ...

    def owner_of(self, name: str) -> Hashable:
        """A dispatcher's owner.

        All of an owner's dispatchers count against one share of the pool.
        """

    def open(self, name: str) -> Lane[Any]: ...


@dataclass(frozen=True)
class OneDispatcher:
    """A kind whose every lane has one dispatcher, of the same name."""

    make_lane: Callable[[], Lane[Any]]
    pool: PoolSize
    find_owner: Callable[[str], Hashable] = str  # by default, each lane is its own

    def dispatchers_for(self, lane: str) -> Iterable[str]:
        return [lane]

    def leases_for(self, lane: str) -> Mapping[Line, str]:
        return dict.fromkeys(due.lines_in(lane), lane)

    def pool_of(self, name: str) -> PoolSize:
        return self.pool

    def owner_of(self, name: str) -> Hashable:
        return self.find_owner(name)

    def open(self, name: str) -> Lane[Any]:
        return self.make_lane()
