"""The submits that may be unanswered at once, and who has the next place."""

import heapq
import threading
from itertools import count

# Ranks. A text that is half sent goes before a new one, so that a cut link breaks fewer.
CODE, NEXT_PART, NEW_TEXT = range(3)


class Window:
    """A semaphore that serves its waiters by rank, and then in the order that they came."""

    def __init__(self, size: int) -> None:
        self._free = size
        self._waiting: list[tuple[int, int, threading.Event]] = []
        self._arrivals = count()
        self._lock = threading.Lock()

    def enter(self, rank: int, timeout: float) -> bool:
        with self._lock:
            if self._free:
                self._free -= 1
                return True
            let_in = threading.Event()
            waiter = (rank, next(self._arrivals), let_in)
            heapq.heappush(self._waiting, waiter)
        if not let_in.wait(timeout):
            with self._lock:
                if not let_in.is_set():
                    self._waiting.remove(waiter)
                    heapq.heapify(self._waiting)
        return let_in.is_set()

    def leave(self) -> None:
        with self._lock:
            if self._waiting:
                heapq.heappop(self._waiting)[-1].set()
            else:
                self._free += 1
