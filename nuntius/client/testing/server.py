"""Stands in for the server. The client's own code makes each request, and reads each answer."""

import re
from collections import defaultdict
from collections.abc import Callable
from threading import Lock
from typing import Any, NamedTuple
from urllib.parse import unquote

import httpx
import pytest

from ..checks.fields import idempotency_key
from ..checks.problems import Conflict, Invalid, NotFound, Refusal
from ..limits import MOST_BODY_BYTES
from ..records import Record
from . import appointments, emails, notifications, texts
from .calls import Call, new_id
from .entries import Entry, Told

KIB = 1024


class Route(NamedTuple):
    answer: Callable[..., Record]
    most_bytes: int = 128 * KIB  # apart from any attachments' content


def _read(kind: str) -> Route:
    return Route(lambda call, id: call.find(kind, id))


ROUTES = {
    "POST sms": Route(texts.send),
    "GET message/{}": _read("text"),
    "DELETE message/{}": Route(texts.cancel),
    "POST batch": Route(texts.send_in_bulk, 8192 * KIB),
    "GET batch/{}": Route(texts.read_bulk_send),
    "DELETE batch/{}": Route(texts.cancel_bulk_send),
    "POST batch/{}/finish": Route(texts.finish),
    "POST batch/{}/retry": Route(texts.retry),
    "POST email": Route(emails.send, 256 * KIB),
    "GET email/{}": _read("e-mail"),
    "DELETE email/{}": Route(emails.cancel),
    "POST notification": Route(notifications.send, 8192 * KIB),
    "GET notification/{}": Route(notifications.read),
    "DELETE notification/{}": Route(notifications.cancel),
    "PUT appointment/{}": Route(appointments.put),
    "GET appointment/{}": Route(appointments.read),
    "POST appointment/{}/notify": Route(appointments.resend),
}
_REFUSALS = {Invalid: (422, "invalid"), NotFound: (404, "not_found"), Conflict: (409, "conflict")}


class FakeServer:
    """It starts with no records, as a new install does."""

    def __init__(self, install: Told) -> None:
        self._install = install
        self._kept: dict[str | None, dict[str, Any]] = defaultdict(dict)
        self._used_keys: dict[tuple[str | None, str], tuple[object, Record]] = {}
        self._lock = Lock()

    def answer(self, request: httpx.Request, heard: list[Entry]) -> httpx.Response:
        """Adds an entry to `heard` for each person who is told."""
        route, ids = _route_for(request)
        with self._lock:
            call = self._call(request)
            if why := _why_too_large(call, route):
                return _problem(request, 413, "too_large", why)
            try:
                record = self._once(request, call, lambda: route.answer(call, *ids))
            except Refusal as error:
                more = {"errors": error.errors} if isinstance(error, Invalid) else {}
                status, code = _REFUSALS[type(error)]
                return _problem(request, status, code, str(error), **more)
            heard.extend(call.entries)
        return httpx.Response(200, content=record.model_dump_json(by_alias=True), request=request)

    def _call(self, request: httpx.Request) -> Call:
        organisation = request.headers.get("X-Organisation")
        return Call(
            organisation,
            request.headers.get("X-Correlation-Id") or new_id("req"),
            request.content,
            dict(request.url.params),
            "handling=lenient" in request.headers.get("Prefer", ""),
            self._install,
            self._kept[organisation],
        )

    def _once(self, request: httpx.Request, call: Call, answer: Callable[[], Record]) -> Record:
        if (header := request.headers.get("Idempotency-Key")) is None:
            return answer()
        asked, whose = (request.url.path, call.json), (call.organisation, idempotency_key(header))
        if whose not in self._used_keys:
            self._used_keys[whose] = (asked, answer())
        first_asked, record = self._used_keys[whose]
        if asked != first_asked:
            raise Invalid(("Idempotency-Key", "This key was used for a different request."))
        return record


def _route_for(request: httpx.Request) -> tuple[Route, list[str]]:
    path = request.url.raw_path.decode().partition("?")[0].partition("/v1/")[2]
    asked = f"{request.method} {path.removeprefix('notify/')}"
    for pattern, route in ROUTES.items():
        if found := re.fullmatch(pattern.replace("{}", "([^/]+)"), asked):
            return route, [unquote(each) for each in found.groups()]
    # Not an ordinary exception, which the product might catch.
    pytest.fail(f"The fake takes only calls that send, not {request.method} /v1/{path}.")


def _why_too_large(call: Call, route: Route) -> str | None:
    if len(call.content) > MOST_BODY_BYTES:
        return f"The body may be {MOST_BODY_BYTES // KIB**2} MiB at most."
    to = call.json.get("to")
    holders = (
        [call.json, *(it for it in to if isinstance(it, dict))] if isinstance(to, list) else []
    )
    in_files = sum(len(file["content"]) for it in holders for file in it.get("attachments", ()))
    if len(call.content) - in_files > route.most_bytes:
        return f"Apart from attachments, the body may be {route.most_bytes // KIB:,} KiB at most."
    return None


def _problem(
    request: httpx.Request, status: int, code: str, detail: str, **more: object
) -> httpx.Response:
    return httpx.Response(
        status,
        headers={"Content-Type": "application/problem+json"},
        json={"code": code, "detail": detail, **more},
        request=request,
    )
