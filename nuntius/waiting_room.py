"""The part of a web process that requests may take while they wait on somebody else.

A request holds a place while it waits on a provider, a name server, its deliveries, or the reader
of a download. No caller can hold every place, and one who finds none is refused at once.
Every outside call takes its place by itself, so only other kinds of waiting need to ask for one.
"""

import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import cast

from flask import Flask, current_app, g, has_request_context, request

from nuntius.errors import TooMany
from nuntius.providers import deadline

RETRY_AFTER = 2


@dataclass(frozen=True)
class Places:
    in_all: int
    for_a_server: int  # which may act for many organisations
    for_a_party: int


# Under another WSGI server, a waiting request keeps one of the four threads that the manual gives.
AMONG_THE_THREADS = Places(in_all=3, for_a_server=2, for_a_party=2)
# `serve` starts a thread in place of each that waits.
BESIDE_THE_THREADS = Places(in_all=16, for_a_server=8, for_a_party=4)


@dataclass(eq=False)
class _Visitor:
    party: str
    server: str | None = None
    has_place: bool = False


class _Room:
    def __init__(self, places: Places, on_change: Callable[[int], None]) -> None:
        self._places, self._on_change = places, on_change
        self._lock = threading.Lock()
        self._waiting: list[_Visitor] = []

    def enter(self, visitor: _Visitor) -> None:
        with self._lock:
            if self._has_had_its_share(visitor):
                sentence = "Too many of your tests, downloads or other slow requests are under way."
                raise TooMany(f"{sentence} Try again when one has ended.", RETRY_AFTER)
            if len(self._waiting) >= self._places.in_all:
                sentence = "Too many requests are waiting on other services."
                raise TooMany(f"{sentence} Try again shortly.", RETRY_AFTER)
            self._on_change(len(self._waiting) + 1)
            self._waiting.append(visitor)
            visitor.has_place = True

    def leave(self, visitor: _Visitor) -> None:
        with self._lock:
            self._waiting.remove(visitor)
            visitor.has_place = False
            self._on_change(len(self._waiting))

    def _has_had_its_share(self, visitor: _Visitor) -> bool:
        parties = Counter(each.party for each in self._waiting)
        servers = Counter(each.server for each in self._waiting if each.server)
        return (
            parties[visitor.party] >= self._places.for_a_party
            or servers[visitor.server or ""] >= self._places.for_a_server
        )


def register(app: Flask) -> None:
    app.extensions["waiting_room"] = _Room(AMONG_THE_THREADS, lambda _: None)
    deadline.around_calls = place


def enlarge(app: Flask, keep_extra_threads: Callable[[int], None]) -> None:
    """For a server that can run one more thread for each request that is waiting."""
    app.extensions["waiting_room"] = _Room(BESIDE_THE_THREADS, keep_extra_threads)


def count_against(party: str, server: str | None = None) -> None:
    """Name this request's organisation or person. Callers with no name share one for each route."""
    g.visitor = _Visitor(party, server)


@contextmanager
def place() -> Iterator[None]:
    """Raises TooMany. Inside another it is part of that one, and outside a request it is free."""
    if not has_request_context():
        yield
        return
    visitor = g.setdefault("visitor", _Visitor(request.endpoint or ""))
    if visitor.has_place:
        yield
        return
    room = cast(_Room, current_app.extensions["waiting_room"])
    room.enter(visitor)
    try:
        yield
    finally:
        room.leave(visitor)
