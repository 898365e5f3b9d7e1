"""The door for recipients."""

from flask import Flask

from nuntius import pages
from nuntius.unsubscribe.page import blueprint


def register(app: Flask) -> None:
    pages.register(app)
    app.register_blueprint(blueprint)
