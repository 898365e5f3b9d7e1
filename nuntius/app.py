"""The app factory."""

from flask import Flask
from werkzeug.middleware.proxy_fix import ProxyFix

from nuntius import (
    api,
    billing,
    body_limits,
    console,
    logs,
    rate_limits,
    tracing,
    unsubscribe,
    waiting_room,
)
from nuntius.config import Config
from nuntius.database import engine, migrating
from nuntius.operations import restoring
from nuntius.outbox.wakeups.bell import Bell
from nuntius.reminders import topic as appointments
from nuntius.vault import Vault


class _App(Flask):
    def log_exception(self, exc_info: object) -> None:
        """For an error page that fails in its turn. Flask would log the path, with any token."""
        logs.log.exception("request_failed")


def create_app(config: Config | None = None) -> Flask:
    """Starts no thread and opens no connection, so a server can fork after it."""
    config = config or Config()
    logs.configure(config.log_level)
    app = _App("nuntius")
    if config.proxies:
        app.wsgi_app = ProxyFix(app.wsgi_app, x_for=config.proxies, x_proto=0)  # type: ignore[method-assign]
    app.extensions["config"] = config
    app.extensions["vault"] = Vault(config.secret_keys())
    engine.connect(app, config.database())
    migrating.register(app)
    restoring.register(app)
    body_limits.register(app)
    rate_limits.register(app)
    waiting_room.register(app)
    appointments.register(app)
    bell = Bell(app)
    if config.redis_url:
        from nuntius.outbox.wakeups import over_redis  # large, and idle in an embedded install

        bell.wake = over_redis.waker(config.redis_url)
    tracing.register(app)
    for door in (api, billing, console, unsubscribe):
        door.register(app)
    return app


def create_served_app(address: str) -> Flask:
    """For the web processes of `nuntius serve`."""
    return create_app(Config().listening_at(address))
