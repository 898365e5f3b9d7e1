"""Spreading accounts over workers. Otherwise the first worker to wake would take every lease.

A worker that already drives accounts wakes the others, and waits a moment before it takes one more.
The more it has, the longer it waits, so the worker with the fewest gets there first.
"""

import time
from typing import NamedTuple

from nuntius.outbox.wakeups.bell import bell

WAIT_FOR_EACH = 0.04  # seconds: long enough for another worker to be woken and take the lease
LONGEST_WAIT = 0.12  # a code may be waiting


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

    def leave_to_others(self, name: str, lane: str, held: int) -> bool:
        """Whether to leave a lease to other workers for now. Holding more leases means a longer
        wait."""
        now = time.monotonic()
        offer = self._earlier.get(name) or _Offer(lane, now)
        if now >= offer.since + min(held * WAIT_FOR_EACH, LONGEST_WAIT):
            return False
        self._open[name] = offer
        bell().ring({lane}, even_if_watched=True)
        return True
