"""Every error as `application/problem+json`."""

import json
from http import HTTPStatus

from flask import Flask, Response
from pydantic import BaseModel, ConfigDict, Field
from structlog.contextvars import bind_contextvars
from werkzeug.exceptions import HTTPException

from nuntius import errors
from nuntius.database import OUTAGES
from nuntius.logs import log

MEDIA_TYPE = "application/problem+json"

_REFUSALS: dict[type[errors.Refusal], tuple[int, str]] = {
    errors.Unauthenticated: (401, "unauthenticated"),
    errors.Forbidden: (403, "forbidden"),
    errors.NotFound: (404, "not_found"),
    errors.Conflict: (409, "conflict"),
    errors.Invalid: (422, "invalid"),
    errors.TooMany: (429, "too_many"),
}


class Problem(BaseModel):
    """A send that is turned down is kept, and its record's fields come beside these."""

    model_config = ConfigDict(extra="allow")

    title: str
    status: int
    code: str = Field(description="Stable, unlike the wording.")
    detail: str
    errors: dict[str, list[str]] | None = Field(None, description="By place. Places count from 0.")


def problem(status: int, code: str, detail: str, /, **more: object) -> Response:
    bind_contextvars(code=code, id=more.get("public_id"))  # for the request's line in the log
    body = {**more, "title": HTTPStatus(status).phrase, "status": status, "code": code}
    return Response(json.dumps({**body, "detail": detail}), status, mimetype=MEDIA_TYPE)


def register(app: Flask) -> None:
    app.register_error_handler(errors.Refusal, _refused)
    app.register_error_handler(HTTPException, _not_routed)
    app.register_error_handler(Exception, _failed)


def _refused(error: errors.Refusal) -> Response:
    status, code = _REFUSALS[type(error)]
    more = {"errors": error.errors} if isinstance(error, errors.Invalid) else {}
    response = problem(status, code, str(error), **more)
    if isinstance(error, errors.TooMany):
        response.headers.update(error.headers)
    if isinstance(error, errors.Unauthenticated):
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


def _not_routed(error: HTTPException) -> Response:
    status = error.code or 500
    code = "too_large" if status == 413 else HTTPStatus(status).name.lower()
    response = problem(status, code, error.description or error.name)
    response.headers.extend(pair for pair in error.get_headers() if pair[0] == "Allow")
    return response


def _failed(error: Exception) -> Response:
    log.exception("request_failed")
    if not isinstance(error, OUTAGES):
        return problem(500, "error", "Something went wrong in Nuntius. It has been logged.")
    response = problem(503, "unavailable", "The database is not answering. Try again.")
    response.headers["Retry-After"] = "2"
    return response
