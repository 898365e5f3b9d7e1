"""Calls that are claimed ahead, and start the moment that others are answered.

A slot is idle from its answer until a turn has recorded that answer and claimed again. A lone bulk
send hides that gap by claiming the account's kept slots too. It may not call with those, since all
its calls may hang, so each such call stands by. If no other ends soon, its messages go back.
"""

import threading
from collections import Counter
from collections.abc import Callable
from datetime import timedelta
from functools import partial

from nuntius import clock
from nuntius.outbox.lines import BULK, Line
from nuntius.outbox.tasks import Claim

LONGEST_WAIT = 0.25  # seconds, for which a code may have to wait too
FEWEST_SLOTS = 32  # with fewer, a code would often wait long for the next answer


def is_worthwhile(in_flight: int, answered: Claim) -> bool:
    """Only where answers come so quickly that the wait should never run out."""
    is_quick = clock.now() - answered.claimed_at < timedelta(seconds=LONGEST_WAIT)
    return in_flight >= FEWEST_SLOTS and answered.line.priority == BULK and is_quick


class Standby:
    """Counts one account's bulk calls as they end, on their own threads."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._ended: Counter[int] = Counter()  # by organisation
        self._ended_before_turn = self._ended.copy()

    def call_ended(self, line: Line) -> None:
        if line.priority == BULK:
            with self._changed:
                self._ended[line.organisation_id] += 1
                self._changed.notify_all()

    def turn_begins(self) -> None:
        with self._changed:
            self._ended_before_turn = self._ended.copy()

    def waiter(self, line: Line, calls: int) -> Callable[[], bool]:
        """It waits until that many of the send's calls have ended since this turn began.

        It returns False if they do not end in time.
        """
        sender = line.organisation_id
        return partial(self._wait_until, sender, self._ended_before_turn[sender] + calls)

    def _wait_until(self, sender: int, ended: int) -> bool:
        with self._changed:
            return self._changed.wait_for(lambda: self._ended[sender] >= ended, LONGEST_WAIT)
