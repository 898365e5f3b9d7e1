"""The HTTP API, for products, providers and monitors."""

from flask import Flask

from nuntius.api import (  # noqa: F401  (each adds its routes as it is imported)
    account,
    appointments,
    batches,
    emails,
    mail_reports,
    monitoring,
    notification_rules,
    notification_settings,
    notifications,
    openapi,
    opt_outs,
    organisations,
    payment_reports,
    people,
    problems,
    public,
    replies,
    templates,
    texts,
    top_ups,
    webhooks,
    whatsapp_reports,
)
from nuntius.api.routing import blueprint


def register(app: Flask) -> None:
    app.register_blueprint(blueprint)
    app.register_blueprint(public.blueprint)
    monitoring.register(app)
    problems.register(app)
