"""A report can overtake the answer that gives its message's ID. It is kept, and tried again."""

from collections.abc import Callable, Sequence
from enum import Enum, auto
from typing import Final, Generic, TypeVar

from nuntius.dispatch import retries
from nuntius.dispatch.lanes import LaneWithoutCalls
from nuntius.outbox import tasks
from nuntius.outbox.tasks import Claim

ChangeT = TypeVar("ChangeT")


class NotYet(Enum):
    NOT_YET = auto()


NOT_YET: Final = NotYet.NOT_YET


def try_again(claim: Claim) -> bool:
    """Schedule another try at matching. After the last, finish the row and return False."""
    wait = retries.EARLY_REPORT.wait_after(claim.attempts)
    if wait is None:
        tasks.finish([claim])
    else:
        tasks.release(claim, wait, None)
    return wait is not None


class EarlyReportLane(LaneWithoutCalls, Generic[ChangeT]):
    in_flight = 50

    def __init__(
        self,
        match: Callable[[str], ChangeT | NotYet | None],
        apply: Callable[[Sequence[ChangeT]], None],
    ) -> None:
        """`match` is given a row's subject, and returns None if the message is not ours."""
        super().__init__()
        self._match = match
        self._apply = apply

    def settle(self, claims: Sequence[Claim]) -> None:
        changes = []
        for claim in claims:
            change = self._match(claim.subject)
            if isinstance(change, NotYet):
                try_again(claim)
            else:
                tasks.finish([claim])
                changes += [] if change is None else [change]
        self._apply(changes)
