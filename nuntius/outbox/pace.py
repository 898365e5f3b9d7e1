"""At most so many requests in any second, evenly spaced, with no catching up."""

import math
import threading
import time
from collections import deque

WINDOW = 1.03  # a second, and a margin for requests that the network bunches together
HORIZON = 0.06  # how early a row may be claimed: enough to cover one turn and the wait after it
RECOVERY = 5.0  # seconds without a complaint in which a slowed pace doubles
LONGEST_HOLD = 60.0


class Pace:
    """The dispatcher books evenly spaced slots, and each call passes `admit` as it is written.

    Slots alone are not enough: calls that waited for a connection would then leave together.
    """

    def __init__(self, per_second: int) -> None:
        self.per_second = per_second
        self._next_slot = 0.0
        self._slowed_by, self._slowed_at = 1.0, -math.inf
        self._admitted: deque[float] = deque()
        self._gate = threading.Lock()

    def room(self) -> int:
        """How many slots begin within the horizon."""
        now = time.monotonic()
        spare = now + HORIZON - max(self._next_slot, now)
        return math.floor(spare / self._gap(now)) + 1 if spare >= 0 else 0

    def room_in(self) -> float:
        """Seconds until booking again is worth a turn."""
        return max(0, self._next_slot - time.monotonic() - HORIZON * 2 / 3)

    def book(self) -> float:
        """Take the next slot, and return when it begins on the monotonic clock."""
        now = time.monotonic()
        slot = max(self._next_slot, now)
        self._next_slot = slot + self._gap(now)
        return slot

    def slow_down(self, hold_for: float | None) -> None:
        now = time.monotonic()
        if now - self._slowed_at >= 1:  # complaints about one burst count once
            self._slowed_by = min(self._slowdown(now) * 2, self.per_second * 2)
            self._slowed_at = now
        if hold_for:
            self._next_slot = max(self._next_slot, now + min(hold_for, LONGEST_HOLD))

    def admit(self) -> None:
        """Block until one more request keeps the last second within the limit."""
        with self._gate:
            while self._admitted:
                wait = self._admitted[0] + WINDOW - time.monotonic()
                if wait > 0 and len(self._admitted) < self.per_second:
                    break
                if wait > 0:
                    time.sleep(wait)
                self._admitted.popleft()
            self._admitted.append(time.monotonic())

    def _gap(self, now: float) -> float:
        return WINDOW / self.per_second * self._slowdown(now)

    def _slowdown(self, now: float) -> float:
        return max(1, self._slowed_by * math.pow(0.5, (now - self._slowed_at) / RECOVERY))


class Paces:
    """One for each provider, kept in step with what staff have set."""

    def __init__(self) -> None:
        self._by_name: dict[str, Pace] = {}

    def of(self, name: str, per_second: int) -> Pace:
        if name not in self._by_name:
            self._by_name[name] = Pace(per_second)
        self._by_name[name].per_second = per_second
        return self._by_name[name]


def sleep_until(slot: float) -> None:
    if (wait := slot - time.monotonic()) > 0:
        time.sleep(wait)
