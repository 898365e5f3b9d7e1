"""The two long-running processes: `serve` and `worker`."""

import gc
import signal
import sys
import threading
from collections.abc import Callable
from functools import partial
from typing import Any

from flask import Flask
from sqlalchemy.orm import configure_mappers

from nuntius import body_limits, waiting_room
from nuntius.identity.servers import TEST_PREFIX
from nuntius.logs import log
from nuntius.operations.background import Background
from nuntius.operations.preloading import preload


def prepare_to_fork(app: Flask) -> None:
    """What is built before the fork is in memory once, and the web processes share it."""
    configure_mappers()
    app.url_map.update()
    _settle_in()


def begin_web_process(worker: Any) -> Background | None:
    """With no Redis, each web process also sends. Leases keep them out of each other's way."""
    worker.is_too_large = partial(body_limits.is_too_large, worker.wsgi)
    worker.is_worth_reading = partial(body_limits.is_worth_reading, worker.wsgi)
    worker.threads.test_prefix = TEST_PREFIX
    waiting_room.enlarge(worker.wsgi, worker.keep_extra_threads)
    if worker.wsgi.extensions["config"].redis_url:
        return None
    background = _begin_sending(worker.wsgi)

    def stop() -> None:
        background.stop_claiming()
        worker.handle_exit(signal.SIGTERM, None)

    # Gunicorn's own answer to Ctrl-C is to drop everything, which would make `unknown`s.
    _on_the_first(signal.SIGTERM, signal.SIGINT, signal.SIGQUIT, do=stop)
    return background


def work(app: Flask) -> None:
    stopping = threading.Event()
    _on_the_first(signal.SIGTERM, signal.SIGINT, do=stopping.set)
    preload(app)
    _settle_in()
    background = _begin_sending(app)
    log.info("worker_started")
    stopping.wait()
    background.stop()
    log.info("worker_stopped")


def _on_the_first(*signals: signal.Signals, do: Callable[[], None]) -> None:
    """Handle only the first signal. A second would run inside the handler and deadlock."""
    heard = threading.Lock()

    def handle(*_: object) -> None:
        if heard.acquire(blocking=False):
            do()

    for each in signals:
        signal.signal(each, handle)


def _settle_in() -> None:
    """Keeps the garbage collector away from all that has been loaded.

    Walking it would stop every thread, and would make each forked process copy the shared pages.
    """
    gc.freeze()


def _begin_sending(app: Flask) -> Background:
    # A dispatcher inside its transaction should not wait 5 ms for its turn after every statement.
    sys.setswitchinterval(0.001)
    background = Background(app)
    background.start()
    return background
