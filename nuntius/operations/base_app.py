"""The app without its routes, which is all that a command or a worker needs.

Every command imports this. So the few parts that reach far into the product are wired in here by
name, and are imported when they are first used. `preloading` imports them for a server.
"""

from functools import cache
from typing import TYPE_CHECKING

from flask import Flask

from nuntius import logs, rate_limits, waiting_room
from nuntius.config import Config
from nuntius.database import copies, engine, transactions
from nuntius.outbox.wakeups.bell import Bell
from nuntius.vault import Vault

if TYPE_CHECKING:
    from nuntius.notifications.topics import Topic


class _App(Flask):
    def log_exception(self, exc_info: object) -> None:
        """Reached when an error page itself fails. Flask would log the path, with any token."""
        logs.log.exception("request_failed")


def create_base_app(config: Config) -> Flask:
    logs.configure(config.log_level)
    app = _App("nuntius")
    app.extensions["config"] = config
    app.extensions["vault"] = Vault(config.secret_keys())
    app.extensions["topics"] = _topics
    engine.connect(app, config.database())
    transactions.check_with(app, lambda: copies.check(_make_a_copy_safe))
    rate_limits.register(app)
    waiting_room.register(app)
    Bell(app)
    return app


@cache
def _topics() -> dict[str, "Topic"]:
    from nuntius.reminders.topic import APPOINTMENTS

    return {APPOINTMENTS.name: APPOINTMENTS}


def _make_a_copy_safe() -> None:
    from nuntius.operations import restoring

    restoring.make_safe(restoring.ACTOR)
