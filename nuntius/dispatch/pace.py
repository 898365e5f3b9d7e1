"""At most so many requests in any second, evenly spaced, and fewer when a provider complains."""

import math
import sys
import threading
import time
from collections import deque

WINDOW = 1.03  # a second, and a margin for requests that the network bunches together
HORIZON = 0.1  # how early a row may be claimed
# More slots are booked while this many seconds of them are left. A turn that takes longer, with its
# wait behind other writers, leaves slots unused.
REFILL_AT = 0.08
RECOVERY = 5.0  # seconds without a complaint in which a slowed pace doubles
LONGEST_HOLD = 60.0
NOMINAL = 100  # requests a second that an account with no pace is slowed from


class Pace:
    """The dispatcher books evenly spaced slots, and each call passes `admit` as it is written.

    Slots alone are not enough: calls that waited for a connection would then leave together.
    """

    def __init__(self, per_second: float | None) -> None:
        self.per_second = per_second
        self._next_slot = 0.0
        self._slowed_by, self._slowed_at = 1.0, -math.inf
        self._admitted: deque[float] = deque()
        self._gate = threading.Lock()

    def room(self) -> int:
        """How many slots begin within the horizon."""
        now = time.monotonic()
        spare = now + HORIZON - max(self._next_slot, now)
        if spare < 0:
            return 0
        return math.floor(spare / gap) + 1 if (gap := self._gap(now)) else sys.maxsize

    def narrowed(self, in_flight: int) -> int:
        """Fewer calls at once while slowed, since the provider may be limiting connections."""
        return math.ceil(in_flight / self._slowdown(time.monotonic()))

    def room_in(self) -> float:
        """Seconds until booking again is worth a turn."""
        return max(0, self._next_slot - time.monotonic() - REFILL_AT)

    def book(self, requests: int = 1, *, at_once: bool = False) -> float:
        """Take the next slots, and return when they begin on the monotonic clock.

        `at_once` uses them up but goes ahead of those booked. `admit` still keeps the limit.
        """
        now = time.monotonic()
        slot = max(self._next_slot, now)
        self._next_slot = slot + self._gap(now) * requests
        return now if at_once else slot

    def slow_down(self) -> None:
        now = time.monotonic()
        if now - self._slowed_at >= 1:  # complaints about one burst count once
            self._slowed_by = min(self._slowdown(now) * 2, max(self.per_second or NOMINAL, 1) * 2)
            self._slowed_at = now

    def hold(self, seconds: float) -> None:
        self._next_slot = max(self._next_slot, time.monotonic() + min(seconds, LONGEST_HOLD))

    def admit(self) -> None:
        """Block until one more request keeps the last second within the limit."""
        if (per_second := self.per_second) is None:
            return
        with self._gate:
            while self._admitted:
                wait = self._admitted[0] + WINDOW - time.monotonic()
                if wait > 0 and len(self._admitted) < per_second:
                    break
                if wait > 0:
                    time.sleep(wait)
                self._admitted.popleft()
            self._admitted.append(time.monotonic())

    def _gap(self, now: float) -> float:
        slowdown = self._slowdown(now)
        if self.per_second is None:
            return (slowdown - 1) / NOMINAL
        return WINDOW / self.per_second * slowdown

    def _slowdown(self, now: float) -> float:
        return max(1, self._slowed_by * math.pow(0.5, (now - self._slowed_at) / RECOVERY))


def sleep_until(slot: float) -> None:
    if (wait := slot - time.monotonic()) > 0:
        time.sleep(wait)
