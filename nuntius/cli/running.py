"""Serving and working."""

import os
import socket

import click
from flask import Flask

from nuntius.cli.common import make_app, read_config
from nuntius.database import db, migrating
from nuntius.errors import Conflict, Invalid
from nuntius.operations import processes

port_option = click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True)


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True)
@port_option
def serve(host: str, port: int) -> None:
    """Migrate, then serve. With no Redis, it does the sending too."""
    if not os.environ.get("NUNTIUS_BASE_URL"):
        reached_at = _address("127.0.0.1" if host in {"0.0.0.0", "::"} else host, port)
        os.environ["NUNTIUS_BASE_URL"] = f"http://{reached_at}"
    ready_to_serve(host, port)
    processes.serve(_address(host, port))


def ready_to_serve(host: str, port: int) -> Flask:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        cause = (error.strerror or "").partition(" (")[0]
        raise Conflict(f"Cannot listen on {_address(host, port)}: {cause}.") from None
    app = make_app()
    with app.app_context():
        migrating.upgrade()
        db.session.close()
        db.engine.dispose()
    return app


def _address(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


@click.command()
def worker() -> None:
    """An RQ worker for every lane, with the timed jobs. Any number may run."""
    if read_config().redis_url is None:
        raise Invalid(("NUNTIUS_REDIS_URL", "A worker needs it. Without it, `serve` sends."))
    app = make_app()
    with app.app_context():
        migrating.require_current()
    processes.work(app)


COMMANDS = [serve, worker]
