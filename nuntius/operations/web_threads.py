"""A web process's threads. Test keys' requests have one of their own, and give way to live work."""

import math
import time
from typing import NamedTuple, Protocol

from waitress.task import ThreadedTaskDispatcher

FOR_TESTS = 1  # more would queue for SQLite's one writer ahead of a live request
# The part of its time for which that thread may work. It rests even while this process has nothing
# else to do, since another process may be serving live calls from the same database.
SHARE = 1 / 6
BURST = 1.0  # seconds of rest that it may owe, so that a few requests in a row never wait


class Task(Protocol):
    @property
    def key(self) -> str:
        """The request's API key, unchecked. Faking a test key only lowers a caller's priority."""

    def service(self) -> None: ...

    def cancel(self) -> None: ...


class Threads:
    """Replaces waitress's task dispatcher."""

    test_prefix: str  # given later, with the rest of the app's part

    def __init__(self) -> None:
        self._live, self._tests = ThreadedTaskDispatcher(), ThreadedTaskDispatcher()
        self._extra = 0
        self._rested_at = -math.inf

    @property
    def active_count(self) -> int:
        return int(self._live.active_count + self._tests.active_count)

    def keep(self, usual: int, extra: int) -> None:
        """Set the thread counts. Both pools grow by `extra`, the number of requests that are
        waiting."""
        self._extra = extra
        self._live.set_thread_count(usual + extra)
        if self._tests.threads:
            self._tests.set_thread_count(FOR_TESTS + extra)

    def add_task(self, task: Task) -> None:
        if task.key.startswith(self.test_prefix):
            if not self._tests.threads:
                self._tests.set_thread_count(FOR_TESTS + self._extra)
            self._tests.add_task(_Behind(task, self))
        else:
            self._live.add_task(task)

    def serve_behind_live_work(self, task: Task) -> None:
        time.sleep(max(0, self._rested_at - BURST - time.monotonic()))
        began_at, worked = time.monotonic(), time.thread_time()
        task.service()
        self._rested_at = max(self._rested_at, began_at) + (time.thread_time() - worked) / SHARE


class _Behind(NamedTuple):
    task: Task
    threads: Threads

    def service(self) -> None:
        self.threads.serve_behind_live_work(self.task)

    def cancel(self) -> None:
        self.task.cancel()
