"""The dispatchers of one kind of work, sharing one thread for turns and a bounded set for calls.

However many accounts or endpoints there are, a pool uses one database connection. Each kind has a
pool to itself, so a kind whose every call hangs takes nothing from the others.
"""

import time
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from datetime import timedelta
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any

from nuntius.database import db, transaction
from nuntius.logs import log
from nuntius.outbox import leases
from nuntius.outbox.calls import CallThreads
from nuntius.outbox.dispatcher import NEVER, RETRY_GAP, Dispatcher, Lost
from nuntius.outbox.lanes import Call, Kind, PoolSize
from nuntius.outbox.leases import Lease

RENEW_EVERY = 1.0  # seconds
STOPPING_GAP = 0.1  # replaces RENEW_EVERY while stopping, so that the process ends promptly
LINGER = 2.0  # idle seconds before a lease is let go, which keeps connections warm between texts
PACE_WINDOW = 1.1  # seconds to keep a lease after a call, or the next holder could exceed the pace
HUNG_AFTER = 90.0  # for a driver that ignores its deadline
PATIENCE = 20.0  # with a database that is away, once the process has been told to stop


class Pool:
    """`wake`, `stop` and `lanes` are for any thread. All else is for the one that calls `run`."""

    def __init__(
        self, size: PoolSize, on_let_go: Callable[[str], None], linger: float = LINGER
    ) -> None:
        self._size = size
        self._on_let_go = on_let_go
        self._linger = linger
        self._inbox: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._dispatchers: dict[str, Dispatcher[Any]] = {}
        self._lanes: dict[str, str] = {}
        self._threads = CallThreads(size)
        self._started_at: dict[int, float] = {}  # of each call that has a thread, by its `id`
        self._calls_of: Counter[Hashable] = Counter()  # by owner
        self._renew_at = time.monotonic() + RENEW_EVERY
        self._is_stopping = False

    def lanes(self) -> dict[str, str]:
        """The lane of each dispatcher that is here or has been woken, by name."""
        return self._lanes.copy()

    def wake(self, kind: Kind, lane: str, name: str, *, has_abandoned: bool = False) -> None:
        self._lanes[name] = lane
        self._inbox.put(partial(self._wake, kind, lane, name, has_abandoned))

    def stop(self) -> None:
        """Claim nothing more. `run` returns once every open call's answer is recorded."""
        self._inbox.put(self._stop)

    def run(self, *, until_idle: bool = False) -> None:
        worked_at = time.monotonic()
        while self._dispatchers or not self._inbox.empty() or not (until_idle or self._is_stopping):
            try:
                self._step()
                worked_at = time.monotonic()
            except Exception:
                log.exception("pool_failed", pool=self._size.name)
                if (until_idle or self._is_stopping) and time.monotonic() > worked_at + PATIENCE:
                    return
                time.sleep(RETRY_GAP)
            finally:
                db.session.close()

    def _step(self) -> None:
        self._read_inbox()
        if time.monotonic() >= self._renew_at:
            self._tend_leases()
        dispatcher = min(self._dispatchers.values(), key=self._turn_at, default=None)
        if dispatcher and self._turn_at(dispatcher) <= time.monotonic():
            for call in dispatcher.take_turn(self._threads_for(dispatcher)):
                self._start(dispatcher, call)
            if self._is_done(dispatcher, time.monotonic()):
                self._renew_at = 0

    def _read_inbox(self) -> None:
        """Wait for a wake-up or an answer, but only until the next turn or renewal is due."""
        wait = None
        if self._dispatchers:
            due_at = min(self._renew_at, *map(self._turn_at, self._dispatchers.values()))
            wait = max(0, due_at - time.monotonic())
        with suppress(Empty):
            self._inbox.get(timeout=wait)()
            while True:
                self._inbox.get_nowait()()

    def _turn_at(self, dispatcher: Dispatcher[Any]) -> float:
        """When its next turn is due. The dispatcher that has waited longest for a thread goes
        first."""
        can_call = dispatcher.claim_at < NEVER and self._threads_for(dispatcher) > 0
        return min(dispatcher.record_at, dispatcher.claim_at if can_call else NEVER)

    def _threads_for(self, dispatcher: Dispatcher[Any]) -> int:
        """How many calls it may start.

        One owner may use half of the pool. The last eighth is kept for owners with no call open.
        """
        size, owners_calls = self._size.threads, self._calls_of[dispatcher.owner]
        free = size - len(self._started_at)
        unreserved = free - size // 8
        may_begin = not dispatcher.open and (unreserved > 0 or (free > 0 and not owners_calls))
        return max(min(unreserved, size // 2 - owners_calls), int(may_begin))

    def _wake(self, kind: Kind, lane: str, name: str, has_abandoned: bool) -> None:
        if self._is_stopping:
            return
        if name not in self._dispatchers:
            self._dispatchers[name] = Dispatcher(
                Lease(name, lane), kind.open(name), kind.owner_of(name)
            )
            self._lanes[name] = lane
        self._dispatchers[name].wake()
        if has_abandoned:
            self._dispatchers[name].reconcile()

    def _stop(self) -> None:
        self._renew_at, self._is_stopping = 0, True
        for dispatcher in self._dispatchers.values():
            dispatcher.stop_claiming()

    def _start(self, dispatcher: Dispatcher[Any], call: Call[Any]) -> None:
        started_at = time.monotonic()

        def when_made(answers: Sequence[Any]) -> None:
            took = time.monotonic() - started_at  # now, since the inbox is not read during a turn
            self._inbox.put(partial(self._end, dispatcher, call, answers, took))

        if self._threads.start(call, when_made):
            dispatcher.open[call.claims[0]], self._started_at[id(call)] = call, started_at
            self._calls_of[dispatcher.owner] += 1
        else:
            dispatcher.could_not_start()

    def _end(
        self, dispatcher: Dispatcher[Any], call: Call[Any], answers: Sequence[Any], took: float
    ) -> None:
        del self._started_at[id(call)]
        self._calls_of[dispatcher.owner] -= 1
        dispatcher.answered(call, answers, took)

    def _tend_leases(self) -> None:
        """One transaction renews every lease that is in use, and lets go of the rest."""
        now = time.monotonic()
        self._give_up_hung_calls(now)
        done = [each for each in self._dispatchers.values() if self._is_done(each, now)]
        held = [each for each in self._dispatchers.values() if each.has_lease]
        if held:
            with transaction():
                still_held = leases.extend([each.lease for each in held])
                self._let_go([each for each in done if each.has_lease], now)
            for dispatcher in held:
                if dispatcher.lease.name not in still_held:
                    dispatcher.stop_claiming()
        for dispatcher in done:
            del self._dispatchers[dispatcher.lease.name], self._lanes[dispatcher.lease.name]
            if dispatcher.has_lease:
                self._on_let_go(dispatcher.lease.lane)  # a row may have come as the lease ended
        self._calls_of = +self._calls_of  # less those with none open
        if not self._dispatchers:
            self._threads.close()
        self._renew_at = now + (STOPPING_GAP if self._is_stopping else RENEW_EVERY)

    def _is_done(self, dispatcher: Dispatcher[Any], now: float) -> bool:
        if dispatcher.owes_answers:
            return False
        is_idle = dispatcher.claim_at == NEVER and now - dispatcher.busy_at > self._linger
        return (is_idle or not dispatcher.may_claim) and dispatcher.let_go()

    def _let_go(self, done: Sequence[Dispatcher[Any]], now: float) -> None:
        if quiet := [each.lease for each in done if now - each.busy_at >= PACE_WINDOW]:
            leases.end(quiet)
        for each in done:
            if (left := PACE_WINDOW - (now - each.busy_at)) > 0:
                leases.extend([each.lease], timedelta(seconds=left))

    def _give_up_hung_calls(self, now: float) -> None:
        """A hung call keeps its thread until it returns, and its late answer is dropped."""
        for dispatcher in self._dispatchers.values():
            for call in list(dispatcher.open.values()):
                if (took := now - self._started_at[id(call)]) > HUNG_AFTER:
                    log.error("call_hung", lease=dispatcher.lease.name)
                    lost = [Lost()] * len(call.claims)
                    answers = call.if_it_hangs() if call.if_it_hangs else lost
                    dispatcher.answered(call, answers, took)
