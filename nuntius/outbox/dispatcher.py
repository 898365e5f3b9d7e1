"""The holder of one lease. In each turn it records answers and claims more, in one transaction."""

import math
import sys
import time
from collections.abc import Hashable, Sequence
from typing import Generic

from nuntius.database import OUTAGES, read_cache, transaction
from nuntius.logs import log
from nuntius.outbox import set_aside, tasks
from nuntius.outbox.lanes import AnswerT, Call, Claimer, Lane, Turn
from nuntius.outbox.leases import Lease
from nuntius.outbox.tasks import Claim

NEVER = math.inf
ANY_NUMBER = sys.maxsize
GATHER = 0.02  # seconds in which answers and new rows gather, to share one commit
QUICK = 0.01  # seconds. An answer this quick waits up to this long for the turn's other calls.
RETRY_GAP = 0.5
# Database errors in a row after which a row is blamed. In a real outage the pool cannot renew its
# leases and gives no turns, so the count would not get this high.
MOST_OUTAGES = 40
NARROW_FOR = 2.0  # seconds of smaller turns after one has raised
# The longest gap between turns that may reuse cached settings. It must outlast a `QUICK` wait.
BACK_TO_BACK = QUICK * 1.5
REREAD_AFTER = 0.1  # how long such turns reuse the settings that they have read


class Lost:
    """In place of an answer: the call raised, or its dispatcher died. It may have been made."""


class Dispatcher(Generic[AnswerT]):
    """Used from its pool's own thread alone. Times are on the monotonic clock."""

    def __init__(self, lease: Lease, lane: Lane[AnswerT], owner: Hashable) -> None:
        self.lease = lease
        self.owner = owner
        self.has_lease = False
        self.may_claim = True
        self.open: dict[Claim, Call[AnswerT]] = {}  # by each call's first claim
        self.claim_at = self.busy_at = time.monotonic()
        self.record_at = NEVER
        self._lane = lane
        self._last_turn: Turn[AnswerT] = Turn()
        self._unrecorded: list[tuple[Claim, AnswerT | Lost]] = []
        self._must_reconcile = True
        self._may_have_unstarted = False
        self._most_rows, self._narrow_until = ANY_NUMBER, 0.0
        self._outages = 0
        self._reads: read_cache.Reads = {}
        self._rest_until = self._turned_at = self._answered_at = self._read_at = -NEVER

    @property
    def owes_answers(self) -> bool:
        return bool(self.open or self._unrecorded or self._may_have_unstarted)

    def wake(self) -> None:
        """Plan a turn, because a row may have fallen due."""
        if self._last_turn.has_room and self.may_claim:
            self.claim_at = min(self.claim_at, max(time.monotonic(), self._rest_until))

    def reconcile(self) -> None:
        """Plan a turn that looks for claims under this lease's name with no call behind them."""
        self._must_reconcile = True
        self.record_at = min(self.record_at, max(time.monotonic(), self._rest_until))

    def could_not_start(self) -> None:
        """A call got no thread. Put its rows back before the lease ends, or they become unknown."""
        self._may_have_unstarted, self._rest_until = True, time.monotonic() + RETRY_GAP
        self.reconcile()

    def stop_claiming(self) -> None:
        self.may_claim, self.claim_at = False, NEVER

    def let_go(self) -> bool:
        """Close what the lane holds open under the lease. False until that is closed."""
        if not (is_closed := self._lane.let_go()):
            self.stop_claiming()
        return is_closed

    def answered(self, call: Call[AnswerT], answers: Sequence[AnswerT | Lost], took: float) -> None:
        if self.open.pop(call.claims[0], None):  # absent if the call was given up as hung
            self._unrecorded += zip(call.claims, answers, strict=True)
            at_once = self._last_turn.needs_answers or not self.may_claim
            soon = self._last_turn.stragglers_for if self.open else 0
            record_at = time.monotonic() + (soon if at_once else GATHER)
            # A turn costs much the same however few answers it records. With a provider this
            # quick, it is faster to wait for the last turn's calls than to take half-full turns.
            if took < QUICK and any(it.claims[0] in self.open for it in self._last_turn.calls):
                record_at = max(record_at, self._turned_at + QUICK)
            self.record_at = min(self.record_at, record_at)

    def take_turn(self, threads: int) -> list[Call[AnswerT]]:
        """Returns the calls to make, now that their claims are committed."""
        if time.monotonic() > self._narrow_until:
            self._most_rows = ANY_NUMBER
        recording: list[tuple[Claim, AnswerT | Lost]] = []
        claimer = Claimer(self.lease, self.open.keys(), threads, self._most_rows)
        try:
            self._lane.warm_up()
            # Impatient, because the pool's other leases cannot be renewed during a turn.
            with transaction(impatient=True), read_cache.reusing(self._reads_still_good()):
                holds = self._hold_lease()
                recording = self._unrecorded[: self._most_rows]
                # While tracing a fault, record and claim in separate turns, so that a fault in
                # claiming is not blamed on an answer.
                if only_records := bool(recording) and self._most_rows < ANY_NUMBER:
                    claimer.most_rows = 0
                claims = holds and self.may_claim and not only_records
                turn = self._turn(recording, claimer if claims else None)
        except Exception as error:
            self._may_have_unstarted |= bool(claimer.taken)
            self._after_failure([claim for claim, _ in recording] + claimer.taken, error)
            return []
        self.has_lease, self._must_reconcile, self._outages = holds, False, 0
        self._may_have_unstarted = False
        if not holds:
            self.stop_claiming()
        del self._unrecorded[: len(recording)]
        self._plan_next(turn, claimer, had_answers=bool(recording))
        return turn.calls

    def _hold_lease(self) -> bool:
        holds = self.lease.renew() if self.has_lease else self.may_claim and self.lease.acquire()
        if holds and self._must_reconcile:
            self._find_claims_with_no_call()
        return holds

    def _find_claims_with_no_call(self) -> None:
        known = {claim.id for call in self.open.values() for claim in call.claims}
        known |= {claim.id for claim, _ in self._unrecorded}
        unknown = [claim for claim in tasks.claimed_for(self.lease.name) if claim.id not in known]
        abandoned = [claim for claim in unknown if claim.claim_token != self.lease.token]
        if abandoned:
            log.warning("claims_abandoned", lease=self.lease.name, count=len(abandoned))
            self._unrecorded += [(claim, Lost()) for claim in abandoned]
        for claim in unknown:
            # A commit that seemed to fail went through after all, so the call was never made.
            if claim.claim_token == self.lease.token:
                tasks.release(claim, 0, None, tried=False)

    def _turn(
        self, recording: Sequence[tuple[Claim, AnswerT | Lost]], claimer: Claimer | None
    ) -> Turn[AnswerT]:
        if lost := [claim for claim, answer in recording if isinstance(answer, Lost)]:
            self._lane.recover(lost)
        answers = [(claim, it) for claim, it in recording if not isinstance(it, Lost)]
        return self._lane.turn(answers, claimer)

    def _plan_next(self, turn: Turn[AnswerT], claimer: Claimer, *, had_answers: bool) -> None:
        now = time.monotonic()
        self._last_turn, self._turned_at, self._rest_until = turn, now, now + GATHER
        if had_answers or claimer.taken:
            self.busy_at = now
        if had_answers and turn.calls:
            self._answered_at = now
        self.record_at = now if self._unrecorded else NEVER
        was_cut_short = (
            len(turn.calls) >= claimer.threads or len(claimer.taken) >= claimer.most_rows
        )
        again_in = 0 if was_cut_short else turn.again_in
        self.claim_at = NEVER if again_in is None or not self.may_claim else now + again_in

    def _after_failure(self, suspects: Sequence[Claim], error: Exception) -> None:
        """Wait out an outage. Otherwise halve the turns until one row raises alone."""
        log.exception("turn_failed", lease=self.lease.name)
        now = time.monotonic()
        self._must_reconcile, self._reads = True, {}
        self._outages += isinstance(error, OUTAGES)
        if not suspects or (isinstance(error, OUTAGES) and self._outages <= MOST_OUTAGES):
            # Keep unrecorded answers and try again. Dropping them would make their messages
            # unknown.
            self._rest_until, self._last_turn = now + RETRY_GAP, Turn()
            self.claim_at = NEVER  # the watcher wakes it again
            self.record_at = (
                self._rest_until if self._unrecorded or self._may_have_unstarted else NEVER
            )
            return
        self.record_at = now
        if self._most_rows > 1:
            self._most_rows, self._narrow_until = len(suspects) // 2 or 1, now + NARROW_FOR
        else:
            [culprit] = suspects
            set_aside.put(culprit, error)
            self._unrecorded = [each for each in self._unrecorded if each[0] != culprit]
            self._most_rows, self._outages = ANY_NUMBER, 0

    def _reads_still_good(self) -> read_cache.Reads:
        now = time.monotonic()
        if now > min(self._answered_at + BACK_TO_BACK, self._read_at + REREAD_AFTER):
            self._reads, self._read_at = {}, now
        return self._reads
