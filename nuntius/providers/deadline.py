"""A time limit on the whole of an outside call, however many reads and writes it takes.

Nothing watches the clock: `sockets` gives each operation only the time that is `left`.
"""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

LONGEST_SEND = 55.0  # with any wait for the pace, because a process must stop within 60
LONGEST_QUESTION = 15.0  # a connection test, a balance or a look-up: a person may be waiting

# Entered around every outside call. The app sets it, to limit how many web requests wait at once.
around_calls: Callable[[], AbstractContextManager[None]] = nullcontext


class _ThreadState(threading.local):
    def __init__(self) -> None:
        self.ends: list[float] = []  # one for each open `within`, the innermost last
        self.began = 0.0  # when the outermost was opened


_this_thread = _ThreadState()


@contextmanager
def within(seconds: float) -> Iterator[None]:
    """Outside calls in the block end within `seconds`, or sooner if an outer block says so."""
    now, ends = time.monotonic(), _this_thread.ends
    if not ends:
        _this_thread.began = now
    ends.append(min([now + seconds, *ends]))
    try:
        if len(ends) > 1:
            yield
        else:
            with around_calls():
                yield
    finally:
        ends.pop()


def left(at_most: float | None = None) -> float:
    """Seconds until the innermost block's deadline. Raises TimeoutError once it has passed."""
    remaining = _this_thread.ends[-1] - time.monotonic()
    if remaining <= 0:
        raise TimeoutError("The deadline has passed.")
    return min(remaining, at_most or math.inf)


def give_back(seconds: float) -> bool:
    """Extend each open deadline. Returns False if the send could now outlast `LONGEST_SEND`."""
    ends = _this_thread.ends
    ends[:] = [end + seconds for end in ends]
    return ends[-1] <= _this_thread.began + LONGEST_SEND
