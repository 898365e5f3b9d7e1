"""The sending side of one process: a thread for each lane with work, and the timed jobs."""

import threading
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from flask import Flask

from nuntius import metrics
from nuntius.logs import log
from nuntius.outbox import dispatcher, leases, tasks
from nuntius.outbox.lanes import Lane
from nuntius.outbox.timed import Timed, run_if_due

SCAN_GAP = 1.0

LaneKinds = Mapping[str, Callable[[], Lane[Any]]]


class Runner:
    """Any number may run at once. Each lane has its own thread, so none waits for another."""

    def __init__(self, app: Flask, lanes: LaneKinds, timed: Sequence[Timed]) -> None:
        self._app = app
        self._lanes = lanes
        self._stopping = threading.Event()
        self._lock = threading.Lock()
        self._draining: dict[str, threading.Thread] = {}
        chores = [self._wake_sleeping, _save_tallies, *(partial(run_if_due, job) for job in timed)]
        self._chores = [
            threading.Thread(target=self._repeat, args=[chore], name="chore", daemon=True)
            for chore in chores
        ]

    def start(self) -> None:
        for thread in self._chores:
            thread.start()

    def wake(self, lane: str) -> None:
        with self._lock:
            if lane not in self._draining and not self._stopping.is_set():
                thread = threading.Thread(target=self._drain, args=[lane], name=lane, daemon=True)
                thread.start()
                self._draining[lane] = thread

    def stop_claiming(self) -> None:
        self._stopping.set()

    def stop(self) -> None:
        """Claim nothing more, and wait until every open call's answer is recorded."""
        self.stop_claiming()
        with self._lock:
            draining = list(self._draining.values())
        if draining:
            log.info("stopping", waiting_for=[thread.name for thread in draining])
        for thread in draining:
            thread.join()
        for thread in self._chores:
            thread.join(timeout=2)  # timed work is safe to cut short
        self._attempt(metrics.save)

    def _drain(self, lane: str) -> None:
        def drain() -> None:
            kind = lane.partition(":")[0]
            dispatcher.drain(lane, self._lanes[kind](), self._stopping)

        ended_well = self._attempt(drain)
        with self._lock:
            del self._draining[lane]
        if ended_well and not self._stopping.is_set():
            self._attempt(self._wake_sleeping)  # work may have come as the lease ended

    def _wake_sleeping(self) -> None:
        """Finds scheduled work, retries, abandoned claims and whatever a lost wake-up left."""
        for lane in leases.unheld(tasks.lanes_due()):
            self.wake(lane)

    def _repeat(self, chore: Callable[[], None]) -> None:
        while not self._stopping.is_set():
            self._attempt(chore)
            self._stopping.wait(SCAN_GAP)

    def _attempt(self, work: Callable[[], None]) -> bool:
        try:
            with self._app.app_context():
                work()
        except Exception:
            log.exception("background_work_failed", thread=threading.current_thread().name)
            return False
        return True


def _save_tallies() -> None:
    if metrics.are_due():
        metrics.save()
