"""The door for products and providers: `/v1`, short links and the health check."""

from flask import Flask

from nuntius.api import (  # noqa: F401  (each adds its routes as it is imported)
    account,
    batches,
    emails,
    mail_reports,
    openapi,
    organisations,
    payment_reports,
    problems,
    public,
    texts,
    webhooks,
)
from nuntius.api.routing import blueprint


def register(app: Flask) -> None:
    app.register_blueprint(blueprint)
    app.register_blueprint(public.blueprint)
    problems.register(app)
