"""Every error as a page that says what happened and what to do."""

from collections.abc import Callable

from flask import Blueprint, Response, request
from werkzeug.exceptions import HTTPException, MethodNotAllowed, NotFound

from nuntius import errors, logs
from nuntius.database import OUTAGES
from nuntius.web import security
from nuntius.web.rendering import render

_STATUSES: dict[type[errors.Refusal], int] = {
    errors.Unauthenticated: 403,
    errors.Forbidden: 403,
    errors.NotFound: 404,
    errors.Conflict: 409,
    errors.Invalid: 422,
    errors.TooMany: 429,
}
_HEADINGS = {
    403: "You cannot do that",
    404: "Not found",
    413: "That is too large",
    429: "Wait a moment",
    500: "Something went wrong",
    503: "Try again shortly",
}
_SENTENCES = {
    404: "There is no page at this address.",
    405: "This address cannot be opened that way. Go back and use the page's own button.",
    413: "What was sent is more than this page takes, so nothing was changed.",
}


def serve(
    blueprint: Blueprint, home: str | None = None, *, page: Callable[[int], Response] | None = None
) -> None:
    """Give a blueprint its headers and its error pages, which link to the address `home`.

    A blueprint with a look of its own passes `page`, which renders the page for a status.
    """
    prefix = f"{blueprint.url_prefix}/"

    def show(error: Exception) -> Response:
        status, sentence = _explained(error)
        response = page(status) if page else _usual_page(status, sentence, home)
        response.status_code = status
        if isinstance(error, errors.TooMany):
            response.headers.update(error.headers)
        if isinstance(error, MethodNotAllowed):
            response.allow.update(error.valid_methods or ())
        return response

    def show_unrouted() -> Response | None:
        # An address that matches no route belongs to no blueprint, and would get the API's error.
        error = request.routing_exception
        if isinstance(error, NotFound | MethodNotAllowed) and request.path.startswith(prefix):
            return security.add_headers(show(error))
        return None

    blueprint.register_error_handler(Exception, show)
    blueprint.before_app_request(show_unrouted)
    blueprint.after_request(security.add_headers)


def _usual_page(status: int, sentence: str, home: str | None) -> Response:
    return render(
        "error.html",
        heading=_HEADINGS.get(status, "That did not work"),
        sentence=sentence,
        home=home,
        reference=logs.correlation_id() if status >= 500 else None,
    )


def _explained(error: Exception) -> tuple[int, str]:
    if isinstance(error, errors.Invalid):
        return 422, " ".join(sentence for _, sentence in error.problems)
    if isinstance(error, errors.Refusal):
        return _STATUSES[type(error)], str(error)
    if isinstance(error, HTTPException):
        status = error.code or 500
        return status, _SENTENCES.get(status) or error.description or error.name
    logs.log.exception("request_failed")
    if isinstance(error, OUTAGES):
        return 503, "The database is not answering."
    return 500, "The fault is in Nuntius, and it has been logged."
