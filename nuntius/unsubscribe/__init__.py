"""Pages for recipients. The link is the only credential: there is no sign-in or CSRF check."""

from flask import Flask

from nuntius import web
from nuntius.unsubscribe import answer_page, email_page, preferences_page


def register(app: Flask) -> None:
    web.register(app)
    for page in (answer_page, email_page, preferences_page):
        app.register_blueprint(page.blueprint)
