"""A bounded set of threads for calls."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from nuntius.logs import log
from nuntius.outbox.dispatcher import Lost
from nuntius.outbox.lanes import Call, PoolSize


class CallThreads:
    """Threads are started as they are needed, and end on `close`."""

    def __init__(self, size: PoolSize) -> None:
        self._size = size
        self._executor: ThreadPoolExecutor | None = None

    def start(self, call: Call[Any], when_made: Callable[[Sequence[Any]], None]) -> bool:
        """False if no thread could be started. The call is then never made."""
        self._executor = self._executor or ThreadPoolExecutor(
            self._size.threads, f"call {self._size.name}"
        )
        # `submit` raises only after it has queued the job, so another thread may yet pick it up.
        permit = threading.Lock()  # goes to whichever comes first: the job, or giving it up

        def make() -> None:
            if permit.acquire(blocking=False):
                when_made(_answers_to(call))

        try:
            self._executor.submit(make)
        except RuntimeError:
            log.exception("no_thread", pool=self._size.name)
            return not permit.acquire(blocking=False)
        return True

    def close(self) -> None:
        if self._executor:
            self._executor.shutdown(wait=False)
            self._executor = None


def _answers_to(call: Call[Any]) -> Sequence[Any]:
    try:
        return [answer for _, answer in zip(call.claims, call.make(), strict=True)]
    except BaseException:
        log.exception("call_crashed", **call.claims[0].for_the_log)
        return [Lost()] * len(call.claims)
