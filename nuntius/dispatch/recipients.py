"""Each recipient's own pace and rest, for a provider that limits or fails them one by one."""

import time
from collections import Counter
from collections.abc import Collection

from nuntius.dispatch import health
from nuntius.dispatch.pace import LONGEST_HOLD
from nuntius.outbox.tasks import Claim
from nuntius.providers.contract import Answer

USUAL_HOLD = 2.0  # seconds, when a provider complains of the pace and names no wait
LEEWAY = 0.25  # seconds that a message may be late for its slot, without moving the slots after it


class Recipients:
    """Kept in memory, for as long as the account's dispatcher lives."""

    def __init__(self) -> None:
        self._free_at: dict[str, float] = {}
        self._promised: dict[str, float] = {}
        self._writing_to: dict[Claim, str] = {}
        self._faults: Counter[str] = Counter()  # in a row

    def forget_the_past(self, open_calls: Collection[Claim]) -> None:
        now = time.monotonic()
        self._free_at = {key: at for key, at in self._free_at.items() if at > now - LEEWAY}
        self._promised = {key: at for key, at in self._promised.items() if at > now}
        self._writing_to = {it: to for it, to in self._writing_to.items() if it in open_calls}

    def held_for(self) -> float | None:
        """Seconds until no recipient is held. After that, this state can be dropped safely."""
        last = max(self._free_at.values(), default=0) - time.monotonic()
        return last if last > 0 else None

    def book(self, claim: Claim, recipient: str, gap: float) -> float | None:
        """None if the recipient may be written to now, or else the seconds to wait.

        With a `gap`, a recipient has one call at a time, so one that hangs takes only one slot.
        """
        now = time.monotonic()
        free_at = self._free_at.get(recipient, 0)
        if free_at <= now and not (gap and recipient in self._writing_to.values()):
            slot = free_at if now - free_at < LEEWAY else now
            self._free_at[recipient], self._writing_to[claim] = slot + gap, recipient
            return None
        # Each message is told a later time, or a long queue would all come back for every slot.
        self._promised[recipient] = max(
            self._promised.get(recipient, 0) + gap, free_at, now + gap / 4
        )
        return self._promised[recipient] - now

    def note(self, recipient: str, answer: Answer) -> bool:
        """Returns whether the answer bears on the account's health. A recipient's repeated faults
        do not."""
        if health.shows_it_well(answer):
            del self._faults[recipient]
            return True
        if answer.fault == "pace":
            self._hold(recipient, answer.retry_after or USUAL_HOLD)
            return False
        self._faults[recipient] += 1
        forgiven = 0 if answer.fault == "account" else health.UNKNOWNS_IN_A_ROW - 1
        if (rests := self._faults[recipient] - forgiven) > 0:
            self._hold(recipient, health.rest_length(rests))
        return self._faults[recipient] == 1

    def _hold(self, recipient: str, seconds: float) -> None:
        until = time.monotonic() + min(seconds, LONGEST_HOLD)
        self._free_at[recipient] = max(self._free_at.get(recipient, 0), until)
