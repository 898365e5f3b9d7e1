"""`nuntius serve`, and the wait for the database that it shares with `worker`."""

import os
import signal
import socket
import sys
import time
from collections.abc import Callable
from typing import NoReturn

import click
from flask import Flask

from nuntius import logs
from nuntius.cli import opening
from nuntius.config import THIS_MACHINE
from nuntius.database import OUTAGES, engine
from nuntius.errors import Conflict
from nuntius.logs import log

TRY_AGAIN_AFTER = 2  # seconds, while the database is down

_EVERY_HOST = {"0.0.0.0", "::"}

port_option = click.option(
    "--port",
    type=click.IntRange(1, 65535),
    default=8000,
    show_default=True,
    help="The port to listen on.",
)


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@port_option
def serve(host: str, port: int) -> None:
    """Migrate or make a new install, then serve. With no Redis, it does the sending too."""
    reached_at = _address("127.0.0.1" if host in _EVERY_HOST else host, port)
    if host not in _EVERY_HOST | THIS_MACHINE and not os.environ.get("NUNTIUS_BASE_URL"):
        os.environ["NUNTIUS_BASE_URL"] = f"http://{reached_at}"
    ready_to_serve(host, port)
    become_gunicorn(_address(host, port), reached_at)


def become_gunicorn(address: str, reached_at: str) -> NoReturn:
    """A new interpreter holds nothing that migrating loaded, and reads `MALLOC_ARENA_MAX`."""
    settings = ["--config", "python:nuntius.operations.gunicorn_settings", "--bind", address]
    app = f"nuntius.app:create_served_app({reached_at!r})"
    log.info("serving", address=address)
    sys.stdout.flush()
    # Without this, glibc keeps a heap for each thread, each as big as its largest request body.
    os.environ.setdefault("MALLOC_ARENA_MAX", "2")
    os.execv(sys.executable, [sys.executable, "-P", "-m", "gunicorn", *settings, app])


def ready_to_serve(host: str, port: int) -> Flask:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        cause = (error.strerror or "").partition(" (")[0]
        raise Conflict(f"Cannot listen on {_address(host, port)}: {cause}.") from None
    return when_the_database_answers(opening.install_or_upgrade, may_install=True)


def when_the_database_answers(prepare: Callable[[], None], *, may_install: bool) -> Flask:
    """After a power cut, Nuntius may be started before PostgreSQL is."""
    config = opening.read_config()
    logs.configure(config.log_level)
    while True:
        try:
            app = opening.load_app(may_install=may_install)
            with app.app_context():
                prepare()
                engine.disconnect()
            return app
        except OUTAGES as error:
            if config.database().get_backend_name() == "sqlite":  # a file has no server to wait for
                raise
            # A container's first process ignores a signal that it has no handler for.
            signal.signal(signal.SIGTERM, lambda *_: sys.exit())
            log.warning("waiting_for_database", cause=engine.cause_of(error))
            time.sleep(TRY_AGAIN_AFTER)


def _address(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
