"""The two long-running processes: `serve` and `worker`."""

import gc
import os
import signal
import sys
import threading
from typing import Any, NoReturn

from flask import Flask

from nuntius.logs import log
from nuntius.operations.background import Background


def serve(address: str) -> NoReturn:
    """Become gunicorn. Starting afresh leaves its supervising process a quarter of the size."""
    settings = ["--config", "python:nuntius.operations.gunicorn_settings", "--bind", address]
    log.info("serving", address=address)
    sys.stdout.flush()
    os.execv(sys.executable, [sys.executable, "-P", "-m", "gunicorn", *settings])


def begin_web_process(worker: Any) -> Background | None:
    """With no Redis, each web process also sends. Leases keep them out of each other's way."""
    _settle_in()
    if worker.wsgi.extensions["config"].redis_url:
        return None
    background = _begin_sending(worker.wsgi)

    def stop(*arguments: object) -> None:
        background.stop_claiming()
        worker.handle_exit(*arguments)

    # Gunicorn's own answer to Ctrl-C is to drop everything, which would make `unknown`s.
    for each in (signal.SIGTERM, signal.SIGINT, signal.SIGQUIT):
        signal.signal(each, stop)
    return background


def work(app: Flask) -> None:
    stopping = threading.Event()
    for each in (signal.SIGTERM, signal.SIGINT):
        signal.signal(each, lambda *_: stopping.set())
    _settle_in()
    background = _begin_sending(app)
    log.info("worker_started")
    stopping.wait()
    background.stop()
    log.info("worker_stopped")


def _settle_in() -> None:
    """Or each full collection would stop every thread while it walks all that has been imported."""
    gc.freeze()


def _begin_sending(app: Flask) -> Background:
    # A dispatcher inside its transaction should not wait 5 ms for its turn after every statement.
    sys.setswitchinterval(0.001)
    background = Background(app)
    background.start()
    return background
