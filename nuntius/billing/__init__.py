"""Pages for an organisation's members: its credit, and buying more."""

from flask import Flask

from nuntius import web
from nuntius.billing import (  # noqa: F401  (each adds its pages as it is imported)
    buying,
    members,
    payer_pages,
    prices,
    sender_name,
    texts,
)
from nuntius.billing.routing import door


def register(app: Flask) -> None:
    web.register(app)
    app.register_blueprint(door.blueprint)
    app.register_blueprint(payer_pages.blueprint)
