"""What protects every page: its headers, its CSRF token, and limits on what is sent to it."""

from dataclasses import dataclass
from typing import cast

from flask import Flask, Response, current_app, g, request
from flask_wtf.csrf import generate_csrf, validate_csrf
from werkzeug.exceptions import BadRequest
from wtforms import ValidationError

from nuntius import body_limits

# Of static/htmx/htmx.min.js, which is dist/htmx.min.js of the npm package htmx.org 2.0.11.
HTMX_INTEGRITY = "sha384-2OatzQy1H+Zd/IIrjr1TcuDGqLXeHhbooAyJY1KdQMKnr4LZ22k31GBLdYKHmVjg"
USUAL_BODY = 256 * 1024


@dataclass(frozen=True)
class Htmx:
    url: str | None  # None for the copy in this package
    integrity: str = HTMX_INTEGRITY


def register(app: Flask) -> None:
    app.extensions["htmx"] = Htmx(app.extensions["config"].htmx_url)
    app.config["WTF_CSRF_TIME_LIMIT"] = None  # a form left open lasts as long as its session
    app.jinja_env.globals.update(htmx=app.extensions["htmx"], csrf_token=generate_csrf)


def add_headers(response: Response) -> Response:
    """For a blueprint's `after_request`."""
    htmx = cast(Htmx, current_app.extensions["htmx"]).url
    scripts = "'self'" if not htmx or htmx.startswith("/") else f"'self' {htmx}"
    forms = " ".join(["'self'", *g.get("form_targets", ())])
    response.headers["Content-Security-Policy"] = (
        f"default-src 'none'; script-src {scripts}; style-src 'self'; img-src 'self' data:;"
        f" connect-src 'self'; form-action {forms}; frame-ancestors 'none'; base-uri 'none'"
    )
    response.headers["Cache-Control"] = "no-store"
    response.headers["Referrer-Policy"] = "no-referrer"  # some addresses hold a token
    response.headers["Cross-Origin-Opener-Policy"] = "same-origin"
    return response


def let_forms_lead_to(*sources: str) -> None:
    """Widen this page's `form-action`, which browsers also apply to a form's redirect."""
    g.form_targets = sources


def check_request() -> None:
    request.max_content_length = request.max_form_memory_size = body_limits.current()
    if any("\x00" in value for _, value in request.args.items(multi=True)):
        raise BadRequest("The address holds a NUL character.")
    if request.method == "POST":
        try:
            validate_csrf(request.form.get("csrf_token") or request.headers.get("X-CSRFToken"))
        except ValidationError:
            raise BadRequest(
                "The form has expired, or cookies are off, so nothing was changed."
                " Go back, reload the page and try again."
            ) from None
