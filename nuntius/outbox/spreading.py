"""Spreading accounts over workers. Otherwise the first worker to wake would take every lease.

A worker that already drives accounts wakes the others, and waits a moment before it takes one more.
The more it has, the longer it waits, so the worker with the fewest gets there first. An account
that has a code to send is taken at once.
"""

import time
from typing import NamedTuple

from nuntius.outbox.lanes import Kind
from nuntius.outbox.lines import URGENT
from nuntius.outbox.wakeups.bell import bell

WAIT_FOR_EACH = 0.04  # seconds: long enough for another worker to be woken and take the lease
LONGEST_WAIT = 0.12  # this worker may be the only one


class _Offer(NamedTuple):
    lane: str
    since: float


class Offers:
    """The free leases that this worker is leaving to others for now."""

    def __init__(self) -> None:
        self._open: dict[str, _Offer] = {}
        self._earlier: dict[str, _Offer] = {}

    def reconsider(self) -> set[str]:
        """Returns the lanes to look at again. An offer that is not then repeated is forgotten."""
        self._earlier, self._open = self._open, {}
        return {offer.lane for offer in self._earlier.values()}

    def leave_to_others(self, kind: Kind, lane: str, name: str, held: int) -> bool:
        """Whether a worker with `held` leases should leave this one to others for now."""
        now = time.monotonic()
        offer = self._earlier.get(name) or _Offer(lane, now)
        if now >= offer.since + min(held * WAIT_FOR_EACH, LONGEST_WAIT):
            return False
        if any(it.priority == URGENT for it, by in kind.leases_for(lane).items() if by == name):
            return False
        self._open[name] = offer
        bell().ring({lane}, even_if_watched=True)
        return True
