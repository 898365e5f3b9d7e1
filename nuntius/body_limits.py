"""Each route declares its largest body, so the server can refuse a larger one unread."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

from flask import Flask, current_app, request
from werkzeug.exceptions import HTTPException

SMALLEST = 16 * 1024  # for a route that declares none

ViewT = TypeVar("ViewT", bound=Callable[..., object])
IsKnown = Callable[[str], bool]  # whether an Authorization header is a known caller's


class _Limit(NamedTuple):
    most_bytes: int = SMALLEST
    only_if: IsKnown | None = None


_declared: dict[object, _Limit] = {}


def register(app: Flask) -> None:
    app.config["MAX_CONTENT_LENGTH"] = SMALLEST


def at_most(most_bytes: int, only_if: IsKnown | None = None) -> Callable[[ViewT], ViewT]:
    """Declare a view's largest body. A caller who fails `only_if` may not send a large one."""

    def declare(view: ViewT) -> ViewT:
        _declared[view] = _Limit(most_bytes, only_if)
        return view

    return declare


def current() -> int:
    return _of(current_app, request.endpoint or "").most_bytes


def is_too_large(app: Flask, method: str, path: str, length: int) -> bool:
    return length > SMALLEST and length > _at(app, method, path).most_bytes


def is_worth_reading(app: Flask, method: str, path: str, authorization: str) -> bool:
    """Whether the caller passes the route's `only_if`. This may query the database."""
    is_known = _at(app, method, path).only_if
    with app.app_context():
        return is_known is None or is_known(authorization)


def _at(app: Flask, method: str, path: str) -> _Limit:
    try:
        endpoint, _ = app.url_map.bind("").match(path, method)
    except HTTPException:
        return _Limit()
    return _of(app, endpoint)


def _of(app: Flask, endpoint: str) -> _Limit:
    return _declared.get(app.view_functions[endpoint], _Limit())
