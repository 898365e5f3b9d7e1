"""The console for the Service's staff. Each module here adds its pages as it is imported."""

import importlib
import pkgutil

from flask import Flask, redirect, url_for
from werkzeug import Response

from nuntius import web
from nuntius.console.routing import blueprint


def register(app: Flask) -> None:
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    web.register(app)
    app.register_blueprint(blueprint)
    app.add_url_rule("/", "home", _go_to_the_console)


def _go_to_the_console() -> Response:
    return redirect(url_for("console.overview"), 303)
