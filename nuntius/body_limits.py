"""How large a body each route takes. It is declared, so that the server knows before reading it."""

from collections.abc import Callable
from typing import TypeVar

from flask import Flask, current_app, request
from werkzeug.exceptions import HTTPException

SMALLEST = 16 * 1024  # for a route that declares none

ViewT = TypeVar("ViewT", bound=Callable[..., object])

_declared: dict[object, int] = {}


def register(app: Flask) -> None:
    app.config["MAX_CONTENT_LENGTH"] = SMALLEST


def at_most(most_bytes: int) -> Callable[[ViewT], ViewT]:
    def declare(view: ViewT) -> ViewT:
        _declared[view] = most_bytes
        return view

    return declare


def current() -> int:
    return _of(current_app, request.endpoint or "")


def is_too_large(app: Flask, method: str, path: str, length: int) -> bool:
    if length <= SMALLEST:
        return False
    try:
        endpoint, _ = app.url_map.bind("").match(path, method)
    except HTTPException:
        return True
    return length > _of(app, endpoint)


def _of(app: Flask, endpoint: str) -> int:
    return _declared.get(app.view_functions[endpoint], SMALLEST)
