"""Drains one lane under its lease: record answers and claim more, commit, make the calls."""

import threading
import time
from datetime import datetime, timedelta
from typing import Generic

from nuntius.database import OUTAGES, db, read_cache, transaction
from nuntius.logs import log
from nuntius.outbox import leases, tasks
from nuntius.outbox.calls import Crashed, OpenCalls
from nuntius.outbox.lanes import AnswerT, Claimer, Lane, Turn
from nuntius.outbox.leases import Lease
from nuntius.outbox.pace import WINDOW
from nuntius.outbox.tasks import Claim

TICK = 0.02  # how often it looks for new work, and how long answers may gather
LINGER = 2.0  # idle seconds before letting go, which keeps connections warm between texts
RETRY_GAP = 0.5
BACK_TO_BACK = 0.005  # between two turns that both have answers to record
REREAD_AFTER = 0.1  # what staff have set, during such turns
PATIENCE = 20.0  # with turns that keep failing, once it claims no more


def drain(
    name: str, lane: Lane[AnswerT], stopping: threading.Event, linger: float = LINGER
) -> None:
    """Return when nothing is due, or at once if another dispatcher has the lane."""
    if lease := _take_over(name, lane):
        _Dispatcher(lane, lease, stopping, linger).run()


@transaction()
def recover(name: str, lane: Lane[AnswerT]) -> None:
    """Settle the claims of a dispatcher that has died, and send nothing."""
    if lease := _take_over(name, lane):
        lease.end_in(timedelta(0))


@transaction()
def _take_over(name: str, lane: Lane[AnswerT]) -> Lease | None:
    lease = leases.acquire(name)
    if lease and (abandoned := tasks.claimed_in(name)):
        log.warning("claims_abandoned", lane=name, count=len(abandoned))
        lane.recover(abandoned)
    return lease


class _Dispatcher(Generic[AnswerT]):
    def __init__(
        self, lane: Lane[AnswerT], lease: Lease, stopping: threading.Event, linger: float
    ) -> None:
        self._lane = lane
        self._lease = lease
        self._stopping = stopping
        self._linger = linger
        self._calls: OpenCalls[AnswerT] = OpenCalls()
        self._unrecorded: list[tuple[Claim, AnswerT | Crashed]] = []
        self._may_claim = True
        self._last_turn_failed = self._was_full = False
        self._latest_due: datetime | None = None
        self._committed_at = time.monotonic()
        self._busy_at = self._answered_at = self._read_at = self._committed_at - WINDOW
        self._reads: read_cache.Reads = {}

    def run(self) -> None:
        try:
            while self._step():
                pass
        finally:
            self._calls.close()
        # A successor knows nothing of the last second's pace, so it must not start within it.
        quiet_for = time.monotonic() - self._busy_at
        with transaction():
            self._lease.end_in(timedelta(seconds=max(0, WINDOW - quiet_for)))

    def _step(self) -> bool:
        """One turn and the wait after it. False when it is time to let go."""
        self._may_claim = self._may_claim and not self._stopping.is_set()
        try:
            turn = self._take_turn()
            if self._is_done():
                return False
            self._wait(turn)
        except Exception as error:
            return self._outlast(error)
        finally:
            db.session.close()
        return True

    def _take_turn(self) -> Turn[AnswerT]:
        if not self._was_full:
            self._latest_due = tasks.latest_due(self._lease.lane)
        with transaction(), read_cache.reusing(self._reads_still_good()):
            self._may_claim = self._lease.renew() and self._may_claim
            self._unrecorded += self._calls.answers()
            if self._last_turn_failed:
                self._release_unstarted()
            answers = [(c, a) for c, a in self._unrecorded if not isinstance(a, Crashed)]
            if crashed := [c for c, a in self._unrecorded if isinstance(a, Crashed)]:
                self._lane.recover(crashed)
            claimer = Claimer(self._lease, self._calls.waiting.keys())
            turn = self._lane.turn(answers, claimer if self._may_claim else None)
        self._committed_at = time.monotonic()
        if self._unrecorded and turn.calls:
            self._answered_at = self._committed_at
        had_calls = self._unrecorded or turn.calls or self._calls.waiting
        if had_calls or (self._may_claim and self._latest_due):
            self._busy_at = self._committed_at
        self._unrecorded, self._last_turn_failed, self._was_full = [], False, turn.full
        for call in turn.calls:
            self._calls.start(call)
        return turn

    def _reads_still_good(self) -> read_cache.Reads:
        now = time.monotonic()
        if now > min(self._answered_at + BACK_TO_BACK, self._read_at + REREAD_AFTER):
            self._reads, self._read_at = {}, now
        return self._reads

    def _release_unstarted(self) -> None:
        """A commit that seemed to fail may have gone through, leaving claims with no call."""
        started = {claim.id for claims in self._calls.waiting.values() for claim in claims}
        started |= {claim.id for claim, _ in self._unrecorded}
        for claim in tasks.claimed_in(self._lease.lane):
            if claim.claim_token == self._lease.token and claim.id not in started:
                tasks.release(claim, 0, None, tried=False)

    def _is_done(self) -> bool:
        if self._calls.waiting:
            return False
        return not self._may_claim or self._committed_at - self._busy_at > self._linger

    def _wait(self, turn: Turn[AnswerT]) -> None:
        if turn.full or not self._may_claim:
            self._unrecorded += self._calls.answers(wait=turn.again_in)
            return
        until = time.monotonic() + turn.again_in
        while (left := until - time.monotonic()) > 0 and not self._stopping.wait(min(TICK, left)):
            self._unrecorded += self._calls.answers()
            if self._unrecorded or tasks.latest_due(self._lease.lane) != self._latest_due:
                return

    def _outlast(self, error: Exception) -> bool:
        """Answers in hand are worth waiting for the database: dropped, they become unknown."""
        log.exception("turn_failed", lane=self._lease.lane)
        self._last_turn_failed = True
        time.sleep(RETRY_GAP)
        failing_for = time.monotonic() - self._committed_at
        if isinstance(error, OUTAGES) and not self._stopping.is_set():
            return True
        # Anything else would fail again. A successor settles what is left as abandoned.
        self._may_claim = False
        return failing_for < PATIENCE
