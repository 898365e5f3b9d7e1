"""Every request's IDs, its line in the log, and its count and time, for `/metrics`."""

import re
import time
from datetime import datetime

from flask import Flask, Response, g, request
from structlog.contextvars import bind_contextvars, clear_contextvars

from nuntius import clock, logs, metrics
from nuntius.database import db
from nuntius.identity.servers import TEST_PREFIX
from nuntius.ids import PUBLIC_ID, new_id

_CORRELATION_ID = re.compile(r"[\w.:-]{1,100}", re.ASCII)


def register(app: Flask) -> None:
    app.before_request(_begin)
    app.after_request(_end)


def _begin() -> None:
    request_id, given = new_id("req"), request.headers.get("X-Correlation-Id", "")
    correlation_id = given if _CORRELATION_ID.fullmatch(given) else request_id
    bind_contextvars(request_id=request_id, correlation_id=correlation_id)
    g.began = request_id, clock.now(), time.monotonic()


def _end(response: Response) -> Response:
    request_id, arrived, began = g.began
    response.headers["X-Request-Id"] = request_id
    response.headers["X-Correlation-Id"] = logs.correlation_id() or ""
    response.headers["X-Content-Type-Options"] = "nosniff"
    # The route's name, never its address, which may hold a token.
    route, seconds = request.endpoint or "none", time.monotonic() - began
    _log(response.status_code, arrived, seconds)
    if not _has_a_test_key():  # a test that asks for errors must set off no monitor
        metrics.count("requests", route=route, status=str(response.status_code))
        metrics.took("request_seconds", seconds, route=route)
    # Saving metrics may wait for the write lock, and a health check must not wait.
    may_wait = request.blueprint != "monitoring" and not response.is_streamed
    if metrics.are_due() and response.status_code < 500 and may_wait:
        db.session.close()  # or a refused request's changes would be committed with the metrics
        metrics.save()
    clear_contextvars()
    return response


def _has_a_test_key() -> bool:
    return f" {TEST_PREFIX}" in request.headers.get("Authorization", "")


def _log(status: int, arrived: datetime, seconds: float) -> None:
    """The path is the route's pattern. A real one may hold a token, and its query a number."""
    rule, named = request.url_rule, (request.view_args or {}).get("public_id", "")
    about = {"id": named} if PUBLIC_ID.fullmatch(named) else {}
    asked = {"method": request.method, "path": rule and rule.rule}
    answered = {"status": status, "ms": round(seconds * 1000, 1)}
    logs.routine("request", arrived, {**asked, **answered, **about})
