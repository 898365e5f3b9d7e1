"""How `nuntius serve` runs gunicorn."""

import os
import signal
from typing import Any

worker_class = "nuntius.operations.web_worker.Worker"
workers = 2
threads = 8  # concurrent accepts share a commit, and each keeps its thread while it waits
timeout = graceful_timeout = 60  # longer than any call to a provider can take
keepalive = 75  # longer than clients and proxies, so none writes to a connection as it closes
loglevel = "warning"
control_socket_disable = True

_STOP_SIGNALS = {signal.SIGTERM, signal.SIGINT, signal.SIGQUIT}


def when_ready(server: Any) -> None:
    """Like `preload_app`, but with the port open, so an early caller waits and is not refused."""
    from nuntius.operations import processes

    processes.prepare_to_fork(server.app.wsgi())
    os.register_at_fork(after_in_parent=_let_stop_signals_in)


def pre_fork(_server: object, _worker: object) -> None:
    """A stop signal is held back until the new process has its handlers.

    Otherwise it would be lost, and the process would go on sending until it was killed.
    """
    signal.pthread_sigmask(signal.SIG_BLOCK, _STOP_SIGNALS)


def post_worker_init(worker: Any) -> None:
    from nuntius.operations import processes

    worker.background = processes.begin_web_process(worker)
    _let_stop_signals_in()


def worker_exit(_: object, worker: Any) -> None:
    if background := getattr(worker, "background", None):
        background.stop()


def _let_stop_signals_in() -> None:
    signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOP_SIGNALS)
