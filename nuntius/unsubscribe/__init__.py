"""The door for recipients."""

from flask import Flask

from nuntius import web
from nuntius.unsubscribe.page import blueprint


def register(app: Flask) -> None:
    web.register(app)
    app.register_blueprint(blueprint)
