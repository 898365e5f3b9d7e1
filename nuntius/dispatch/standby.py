"""A call that is claimed ahead, and starts the moment that another is answered.

A slot is idle from its answer until a turn has recorded that answer and claimed again. A lone bulk
send hides some of that gap by claiming the account's last slot too. It may not call with that slot,
since all its calls may hang, so the call stands by. If no other ends soon, its messages go back.
"""

import threading
from collections.abc import Callable
from datetime import timedelta
from functools import partial

from nuntius import clock
from nuntius.outbox.lines import BULK
from nuntius.outbox.tasks import Claim

LONGEST_WAIT = 0.25  # seconds, for which a code may have to wait too
FEWEST_SLOTS = 32  # with fewer, a code would often wait long for the next answer


def is_worthwhile(in_flight: int, answered: Claim) -> bool:
    """Only where answers come so quickly that the wait should never run out."""
    is_quick = clock.now() - answered.claimed_at < timedelta(seconds=LONGEST_WAIT)
    return in_flight >= FEWEST_SLOTS and answered.line.priority == BULK and is_quick


class Standby:
    """Counts one account's calls as they end, on their own threads."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._ended = self._ended_before_turn = 0

    def call_ended(self) -> None:
        with self._changed:
            self._ended += 1
            self._changed.notify_all()

    def turn_begins(self) -> None:
        self._ended_before_turn = self._ended

    def waiter(self) -> Callable[[], bool]:
        """It waits for the end of a call that this turn counts as open. False if none ends."""
        return partial(self._wait_for_more_than, self._ended_before_turn)

    def _wait_for_more_than(self, ended: int) -> bool:
        with self._changed:
            return self._changed.wait_for(lambda: self._ended > ended, LONGEST_WAIT)
