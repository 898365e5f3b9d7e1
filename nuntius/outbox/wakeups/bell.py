"""Wakes a lane soon after work is committed. Only a hint: a lost ring costs about a second."""

import threading
import time
from collections.abc import Callable, Collection
from functools import cached_property
from typing import cast

from flask import Flask, current_app

from nuntius.logs import log
from nuntius.outbox import leases

GAP = 0.02  # rings within it are merged


class Bell:
    """Rings are passed on by a thread of its own, so no request waits for Redis."""

    def __init__(self, app: Flask) -> None:
        self._app = app
        self._lock = threading.Lock()
        self._rung: dict[str, bool] = {}  # by lane: whether to ring even if it is watched
        self._passing_on = False
        app.extensions["bell"] = self

    @cached_property
    def wake(self) -> Callable[[str], None] | None:
        """The function that wakes a lane. Without Redis, a sending process sets it to its own."""
        if not (redis_url := self._app.extensions["config"].redis_url):
            return None
        from nuntius.outbox.wakeups import over_redis  # large, and most commands never ring

        return over_redis.waker(redis_url)

    def ring(self, lanes: Collection[str], *, even_if_watched: bool = False) -> None:
        if self.wake is None:
            return
        with self._lock:
            self._rung |= {lane: even_if_watched or self._rung.get(lane, False) for lane in lanes}
            if not self._passing_on:
                threading.Thread(
                    target=self._pass_on, args=[self.wake], name="bell", daemon=True
                ).start()
                self._passing_on = True

    def _pass_on(self, wake: Callable[[str], None]) -> None:
        while lanes := self._take():
            try:
                with self._app.app_context():
                    sleeping = leases.unwatched(lanes)
                for lane in sleeping | {lane for lane in lanes if lanes[lane]}:
                    wake(lane)
            except Exception as error:
                log.warning("wake_up_lost", error=type(error).__name__)
            time.sleep(GAP)

    def _take(self) -> dict[str, bool]:
        with self._lock:
            lanes, self._rung = self._rung, {}
            self._passing_on = bool(lanes)
        return lanes


def bell() -> Bell:
    return cast(Bell, current_app.extensions["bell"])
