"""The app factory."""

import re

from flask import Flask, Response, request
from structlog.contextvars import bind_contextvars, clear_contextvars

from nuntius import api, billing, console, logs, unsubscribe
from nuntius.accounts import rate_limits
from nuntius.config import Config
from nuntius.database import engine, migrating
from nuntius.ids import new_id
from nuntius.outbox.bell import Bell
from nuntius.vault import Vault

_CORRELATION_ID = re.compile(r"[\w.:-]{1,100}", re.ASCII)


def create_app(config: Config | None = None) -> Flask:
    """Starts no thread and opens no connection, so a server can fork after it."""
    config = config or Config()
    config.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    logs.configure()
    app = Flask("nuntius")
    app.extensions["config"] = config
    app.extensions["vault"] = Vault(config.secret_keys())
    engine.connect(app, config.database())
    migrating.register(app)
    rate_limits.register(app)
    bell = Bell(app)
    if config.redis_url:
        from nuntius.outbox import redis_wakeups  # large, and idle in an embedded install

        bell.wake = redis_wakeups.waker(config.redis_url)
    app.before_request(_correlate)
    app.after_request(_name_the_request)
    for door in (api, console, billing, unsubscribe):
        door.register(app)
    return app


def _correlate() -> None:
    given = request.headers.get("X-Correlation-Id", "")
    bind_contextvars(correlation_id=given if _CORRELATION_ID.fullmatch(given) else new_id("req"))


def _name_the_request(response: Response) -> Response:
    response.headers["X-Correlation-Id"] = logs.correlation_id() or ""
    response.headers["X-Content-Type-Options"] = "nosniff"
    clear_contextvars()
    return response
