"""The two long-running processes: `serve` and `worker`."""

import signal
import sys
import threading
from collections.abc import Callable
from typing import Any

from flask import Flask
from gunicorn.app.base import BaseApplication

from nuntius.database import db
from nuntius.logs import log
from nuntius.operations.background import Background

PROCESSES, THREADS = 2, 4
TIME_TO_FINISH = 60  # seconds: longer than any call to a provider can take


def serve(app: Flask, address: str, when_ready: Callable[[], None] = lambda: None) -> None:
    """With no Redis, each web process also sends. Leases keep them out of each other's way.

    `when_ready` runs once, on a thread of the first web process.
    """
    with app.app_context():
        db.engine.dispose()  # no connection may cross a fork
    _Server(app, address, when_ready).run()


def work(app: Flask) -> None:
    _share_the_interpreter()
    stopping = threading.Event()
    for each in (signal.SIGTERM, signal.SIGINT):
        signal.signal(each, lambda *_: stopping.set())
    background = Background(app)
    background.start()
    log.info("worker_started")
    stopping.wait()
    background.stop()
    log.info("worker_stopped")


def _share_the_interpreter() -> None:
    # A thread inside a transaction should not wait 5 ms for its turn after every statement.
    sys.setswitchinterval(0.001)


class _Server(BaseApplication):  # type: ignore[misc]
    def __init__(self, app: Flask, address: str, when_ready: Callable[[], None]) -> None:
        self._app = app
        self._when_ready = when_ready
        self._background: Background | None = None
        self._options = {
            "bind": address,
            "workers": PROCESSES,
            "threads": THREADS,
            "worker_class": "gthread",
            "graceful_timeout": TIME_TO_FINISH,
            "timeout": TIME_TO_FINISH,
            "loglevel": "warning",
            "control_socket_disable": True,
            "when_ready": lambda _: log.info("serving", address=address),
            "post_worker_init": lambda worker: self._begin(worker),
            "worker_exit": lambda _, __: self._finish_sending(),
        }
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._options.items():
            self.cfg.set(name, value)

    def load(self) -> Flask:
        return self._app

    def _begin(self, worker: Any) -> None:
        _share_the_interpreter()
        if worker.age == 1:
            threading.Thread(target=self._when_ready, daemon=True).start()
        if self._app.extensions["config"].redis_url:
            return
        background = self._background = Background(self._app)
        background.start()

        def stop(*arguments: object) -> None:
            background.stop_claiming()
            worker.handle_exit(*arguments)

        # Gunicorn's own answer to Ctrl-C is to drop everything, which would make `unknown`s.
        for each in (signal.SIGTERM, signal.SIGINT, signal.SIGQUIT):
            signal.signal(each, stop)

    def _finish_sending(self) -> None:
        if self._background:
            self._background.stop()
