"""The app factory."""

from flask import Flask
from werkzeug.middleware.proxy_fix import ProxyFix

from nuntius import api, billing, body_limits, console, tracing, unsubscribe
from nuntius.config import Config
from nuntius.operations.base_app import create_base_app
from nuntius.operations.preloading import preload


def create_app(config: Config | None = None) -> Flask:
    """Starts no thread and opens no connection, so a server can fork after it."""
    config = config or Config()
    app = create_base_app(config)
    preload(app)
    if config.proxies:
        app.wsgi_app = ProxyFix(app.wsgi_app, x_for=config.proxies, x_proto=0)  # type: ignore[method-assign]
    body_limits.register(app)
    tracing.register(app)
    for door in (api, billing, console, unsubscribe):
        door.register(app)
    return app


def create_served_app(address: str) -> Flask:
    """For the web processes of `nuntius serve`."""
    return create_app(Config().listening_at(address))
