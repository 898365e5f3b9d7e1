"""Connections, and the settings that the promise needs on each."""

import select
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from flask import Flask
from sqlalchemy import URL, event, exc

from nuntius.database.schema import db

# What is raised when the database is down, busy or has dropped the connection. Worth trying again.
OUTAGES = (exc.OperationalError, exc.InterfaceError, exc.InternalError, exc.TimeoutError)

_ON_CONNECT = {
    "sqlite": [
        "PRAGMA busy_timeout = 30000",
        "PRAGMA synchronous = FULL",
        "PRAGMA foreign_keys = ON",
        "PRAGMA secure_delete = FAST",
        # Every text rewrites the same few pages, and a checkpoint copies each only once.
        "PRAGMA wal_autocheckpoint = 4000",
    ],
    "postgresql": [
        # A process frozen inside a transaction must not keep its locks from its successor.
        "SET idle_in_transaction_session_timeout = '15s'",
        "SET jit = off",  # compiling takes longer than any of our statements
    ],
}
_POOL: dict[str, dict[str, Any]] = {
    "sqlite": {"pool_size": 16, "max_overflow": -1},
    "postgresql": {
        "pool_size": 10,
        "max_overflow": 10,
        "connect_args": {"connect_timeout": 5},
    },
}


def connect(app: Flask, url: URL) -> None:
    backend = url.get_backend_name()
    app.config["SQLALCHEMY_DATABASE_URI"] = url
    app.config["SQLALCHEMY_ENGINE_OPTIONS"] = {
        "isolation_level": "AUTOCOMMIT",  # `transaction()` says BEGIN itself
        "hide_parameters": True,
        **_POOL[backend],
    }
    db.init_app(app)

    def prepare(connection: Any, _: object) -> None:
        for statement in _ON_CONNECT[backend]:
            connection.execute(statement)

    with app.app_context():
        event.listen(db.engine, "connect", prepare)
        if backend == "postgresql":
            event.listen(db.engine, "checkout", _replace_if_hung_up)


@contextmanager
def alone(url: URL) -> Iterator[None]:
    """Connect to a database without the app, which would need a secret key."""
    app = Flask("nuntius")
    connect(app, url)
    with app.app_context():
        try:
            yield
        finally:
            disconnect()


def disconnect() -> None:
    """Before a fork, whose children must not share a connection."""
    db.session.close()
    db.engine.dispose()


def cause_of(outage: Exception) -> str:
    return str(getattr(outage, "orig", outage)).partition("\n")[0]


def lacks_privilege(error: Exception) -> bool:
    sqlstate = getattr(getattr(error, "orig", None), "sqlstate", None)
    return sqlstate == "42501"  # PostgreSQL's insufficient_privilege


def _replace_if_hung_up(connection: Any, *_: object) -> None:
    """An idle connection has something to read only if the server has ended it. Costs no trip."""
    poll = select.poll()
    if not connection.closed:
        poll.register(connection, select.POLLIN)
    if connection.closed or poll.poll(0):
        raise exc.DisconnectionError
