"""Who is reading a page: the session cookie, and the person it stands for."""

from dataclasses import dataclass, field
from typing import cast
from zoneinfo import ZoneInfo

import flask_login
from flask import Flask, Request, g, has_request_context, session
from flask.sessions import SecureCookieSession, SecureCookieSessionInterface

from nuntius.config import config
from nuntius.errors import Unauthenticated
from nuntius.identity import sessions
from nuntius.identity.people import Person

DOORS_WITH_SESSIONS = ("/console", "/billing")


@dataclass(eq=False)
class _SignedIn(flask_login.UserMixin):  # type: ignore[misc]
    person: Person
    id: str = field(repr=False)  # the session's token


class _OnlyForPeople(SecureCookieSessionInterface):
    """Only pages with a sign-in use the cookie. The API and recipients' pages never touch it."""

    def open_session(self, app: Flask, request: Request) -> SecureCookieSession | None:
        if request.path.startswith(DOORS_WITH_SESSIONS):
            return super().open_session(app, request)
        return None


def register(app: Flask) -> None:
    newest, *older = app.extensions["vault"].keys_for("sessions")
    app.config.update(
        SECRET_KEY=newest,
        SECRET_KEY_FALLBACKS=older,
        SESSION_COOKIE_NAME="nuntius",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=app.extensions["config"].base_url.startswith("https://"),
    )
    app.session_interface = _OnlyForPeople()
    manager = flask_login.LoginManager(app, add_context_processor=False)
    manager.session_protection = None
    manager.user_loader(_load)
    app.jinja_env.globals.update(reader=reader)


def _load(token: str) -> _SignedIn | None:
    person = sessions.holder_of(token)
    return _SignedIn(person, token) if person else None


def signed_in() -> Person | None:
    if has_request_context() and flask_login.current_user.is_authenticated:
        return cast(Person, flask_login.current_user.person)
    return None


def reader() -> Person:
    if person := signed_in():
        return person
    raise Unauthenticated("Sign in to go on.")


def zone() -> ZoneInfo:
    person = signed_in()
    return ZoneInfo(person.timezone) if person and person.timezone else usual_zone()


def usual_zone() -> ZoneInfo:
    """The zone for a reader who has chosen none: `g.zone` if it is set, or else the Service's."""
    return cast(ZoneInfo, g.get("zone") or config().timezone)


def sign_in(person: Person) -> None:
    token = sessions.begin(person)
    sign_out()
    flask_login.login_user(_SignedIn(person, token))


def sign_out() -> None:
    if signed_in():
        sessions.end(flask_login.current_user.id)
    flask_login.logout_user()
    session.clear()
