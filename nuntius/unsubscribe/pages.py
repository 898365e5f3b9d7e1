"""What recipients' pages share: their look, their limits and their error pages."""

from flask import Blueprint, Response, g, redirect, request, url_for
from werkzeug.wrappers import Response as Redirect

from nuntius import rate_limits
from nuntius.database import OUTAGES
from nuntius.errors import NotFound, TooMany
from nuntius.unsubscribe import languages
from nuntius.web import error_pages, render

REQUESTS_PER_MINUTE = 20
WRONG_LINKS_PER_MINUTE = 30

_ERRORS = {404: "wrong_link", 429: "too_many"}


def blueprint(name: str, prefix: str) -> Blueprint:
    made = Blueprint(name, __name__, url_prefix=prefix)
    error_pages.serve(made, page=_error_page)
    made.register_error_handler(NotFound, _wrong_link)
    return made


def admit(link: str, locale: str | None) -> None:
    """Call it once the link is known to be good. Raises TooMany.

    Looks are counted apart, so that a scanner cannot use up the buttons.
    """
    g.recipient_locale = locale
    counted_as = "presses" if request.method == "POST" else "looks"
    rate_limits.spend_for(f"recipients:{counted_as}", link, REQUESTS_PER_MINUTE)


def show(template: str, /, **context: object) -> Response:
    language = languages.choose(g.get("recipient_locale"), request.accept_languages)
    return render(f"unsubscribe/{template}.html", language=language, say=language.say, **context)


def to_outcome(code: str, outcome: str) -> Redirect:
    """Redirect after a button is pressed, so that reloading the page repeats nothing."""
    return redirect(url_for(".look", tapped=code, done=outcome), 303)


def _wrong_link(_: NotFound) -> Response:
    """Only wrong links are refused, since a whole mobile network may call from one address."""
    try:
        rate_limits.spend_for("recipients:wrong", request.remote_addr or "", WRONG_LINKS_PER_MINUTE)
    except TooMany as refusal:
        response = _error_page(429)
        response.headers.update(refusal.headers)
        return response
    except OUTAGES:  # counting needs the database too
        return _error_page(503)
    return _error_page(404)


def _error_page(status: int) -> Response:
    response = show("error", error=_ERRORS.get(status, "other"))
    response.status_code = status
    return response
