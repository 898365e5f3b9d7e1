"""The sending side of one process. Its threads are bounded by the kinds of work that there are.

One thread watches the outbox, and wakes the dispatchers that have work. Each kind of work has a
pool, and each timed job a thread.
"""

import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from functools import partial

from flask import Flask

from nuntius import metrics
from nuntius.database import transaction
from nuntius.logs import log
from nuntius.outbox import due, leases, tasks
from nuntius.outbox.lanes import Kind, PoolSize
from nuntius.outbox.leases import Lease
from nuntius.outbox.pool import Pool
from nuntius.outbox.spreading import Offers
from nuntius.outbox.timed import Timed, run_if_due

TICK = 0.02  # between looks at the lanes that this process is draining
RECHECK_GAP = 0.25  # those lanes are routed afresh, as an account's health or role may have changed
SCAN_GAP = 1.0  # between looks at everything, which is what a lost wake-up costs

Kinds = Mapping[str, Kind]
Chore = Callable[[], None]  # every process does it, each second
Standing = Callable[[], Mapping[str, str]]  # dispatchers that run with nothing due, and their lanes


def kind_of(lane: str, kinds: Kinds) -> Kind:
    return kinds[lane.partition(":")[0]]


def recover_abandoned(kinds: Kinds) -> None:
    """Settle the claims of dispatchers that have died, and send nothing."""
    for name, lane in due.abandoned().items():
        lease, settling = Lease(name, lane), kind_of(lane, kinds).open(name)
        with transaction():
            if lease.acquire():
                settling.recover(tasks.claimed_for(name))
                leases.end([lease])


def drain(kind_name: str, kinds: Kinds) -> None:
    """Do on this thread what is due in one kind of lane, unless another process is doing it."""
    kind = kinds[kind_name]
    for lane in due.lanes():
        for name in kind.dispatchers_for(lane) if kind_of(lane, kinds) is kind else ():
            pool = Pool(kind.pool_of(name), on_let_go=lambda _: None, linger=0)
            pool.wake(kind, lane, name)
            pool.run(until_idle=True)


class Scheduler:
    """Any number may run at once, since leases keep them out of each other's way."""

    def __init__(
        self,
        app: Flask,
        kinds: Kinds,
        timed: Sequence[Timed],
        chores: Sequence[Chore] = (),
        standing: Standing = dict,
        *,
        has_peers: bool = False,
    ) -> None:
        self._app = app
        self._kinds = kinds
        self._standing = standing
        self._has_peers = has_peers
        self._offers = Offers()
        self._stopping = threading.Event()
        self._news = threading.Condition()
        self._rung: set[str] = set()
        self._pools: dict[PoolSize, tuple[Pool, threading.Thread]] = {}
        self._latest: dict[str, datetime] = {}
        self._scan_at = self._recheck_at = 0.0
        chores = [
            *chores,
            due.rouse_dormant,
            _save_metrics,
            *(partial(run_if_due, job) for job in timed),
        ]
        self._threads = [
            threading.Thread(target=self._watch, name="watcher", daemon=True),
            *(
                threading.Thread(target=self._repeat, args=[chore], name="chore", daemon=True)
                for chore in chores
            ),
        ]

    def start(self) -> None:
        for thread in self._threads:
            thread.start()

    def wake(self, lane: str) -> None:
        with self._news:
            self._rung.add(lane)
            self._news.notify()

    def stop_claiming(self) -> None:
        with self._news:
            self._stopping.set()
            self._news.notify()
            for pool, _ in self._pools.values():
                pool.stop()

    def stop(self) -> None:
        """Claim nothing more, and wait until every open call's answer is recorded."""
        self.stop_claiming()
        if draining := self._running_here():
            log.info("stopping", waiting_for=sorted(set(draining.values())))
        for _, thread in self._pools.values():
            thread.join()
        for thread in self._threads:
            thread.join(timeout=2)  # timed work is safe to cut short
        self._attempt(metrics.save)

    def _watch(self) -> None:
        while not self._stopping.is_set():
            began = time.thread_time()
            self._attempt(self._look)
            # With thousands of lines waiting, looking must still leave time for sending.
            self._stopping.wait(min(4 * (time.thread_time() - began), RECHECK_GAP))
            with self._news:
                gap = TICK if self._running_here() else self._scan_at - time.monotonic()
                self._news.wait_for(lambda: self._rung or self._stopping.is_set(), gap)

    def _look(self) -> None:
        with self._news:
            wanted, self._rung = self._rung, set()
        wanted |= self._offers.reconsider()
        now, watched = time.monotonic(), set(self._running_here().values())
        if is_scan := now >= self._scan_at:
            self._scan_at = now + SCAN_GAP
        if now >= self._recheck_at:
            self._recheck_at = now + RECHECK_GAP
            wanted |= watched
        before, self._latest = self._latest, due.lanes()
        wanted |= {lane for lane in watched if self._latest.get(lane) != before.get(lane)}
        with_work = self._with_work(it for it in self._latest if is_scan or it in wanted)
        self._wake_all(with_work, may_offer=self._has_peers)
        if is_scan:
            self._wake_all(due.abandoned(), has_abandoned=True)
            self._wake_all(self._standing())

    def _with_work(self, lanes: Iterable[str]) -> dict[str, str]:
        """The dispatchers that have work in these lanes, as a map from name to lane."""
        found: dict[str, str] = {}
        for lane in lanes:
            try:
                found |= dict.fromkeys(kind_of(lane, self._kinds).dispatchers_for(lane), lane)
            except Exception:
                log.exception("lane_not_routed", lane=lane)
        return found

    def _wake_all(
        self, lanes: Mapping[str, str], *, has_abandoned: bool = False, may_offer: bool = False
    ) -> None:
        here = self._running_here()
        free = leases.unheld(lanes.keys() - here.keys())
        for name, lane in lanes.items():
            if name in here or name in free:
                kind = kind_of(lane, self._kinds)
                if not (pool := self._pool(size := kind.pool_of(name))):
                    continue
                is_offered = may_offer and size.is_spread and name in free
                held = len(pool.lanes())
                if not (is_offered and self._offers.leave_to_others(kind, lane, name, held)):
                    pool.wake(kind, lane, name, has_abandoned=has_abandoned)

    def _pool(self, size: PoolSize) -> Pool | None:
        with self._news:
            if self._stopping.is_set():
                return None
            if size not in self._pools:
                pool = Pool(size, on_let_go=self.wake)
                thread = threading.Thread(
                    target=self._attempt, args=[pool.run], name=size.name, daemon=True
                )
                thread.start()
                self._pools[size] = pool, thread
            return self._pools[size][0]

    def _running_here(self) -> dict[str, str]:
        pools = [pool for pool, _ in list(self._pools.values())]
        return {name: lane for pool in pools for name, lane in pool.lanes().items()}

    def _repeat(self, chore: Chore) -> None:
        while not self._stopping.is_set():
            self._attempt(chore)
            self._stopping.wait(SCAN_GAP)

    def _attempt(self, work: Callable[[], None]) -> None:
        try:
            with self._app.app_context():
                work()
        except Exception:
            log.exception("background_work_failed", thread=threading.current_thread().name)


def _save_metrics() -> None:
    if metrics.are_due():
        metrics.save()
