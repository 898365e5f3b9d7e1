"""How `nuntius serve` runs gunicorn."""

from typing import Any

worker_class = "nuntius.operations.web_worker.Worker"
workers = 2
threads = 4
timeout = graceful_timeout = 60  # longer than any call to a provider can take
keepalive = 75  # longer than clients and proxies, so none writes to a connection as it closes
loglevel = "warning"
control_socket_disable = True


def when_ready(server: Any) -> None:
    """Like `preload_app`, but with the port open, so an early caller waits and is not refused."""
    from nuntius.operations import processes

    processes.prepare_to_fork(server.app.wsgi())


def post_worker_init(worker: Any) -> None:
    from nuntius.operations import processes

    worker.background = processes.begin_web_process(worker)


def worker_exit(_: object, worker: Any) -> None:
    if background := getattr(worker, "background", None):
        background.stop()
