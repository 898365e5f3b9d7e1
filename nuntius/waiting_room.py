"""The part of a web process that requests may take while they wait on somebody else.

A request holds a place while it waits on a provider, a name server, its deliveries, or the reader
of a download, and while a very large body is stored. No caller can hold every place. One who finds
none queues briefly, so that an ordinary burst gets through, and is then refused.
Every outside call takes its place by itself, so only other kinds of waiting need to ask for one.
"""

import math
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
LONGEST_IN_THE_QUEUE = 2.0


@dataclass(frozen=True)
class Places:
    in_all: int
    for_a_server: int  # which may act for many organisations
    for_a_party: int
    with_the_queue: int  # nobody joins the queue once this many are in it or in a place


# Under another WSGI server, a waiting request keeps one of the four threads that the manual gives.
AMONG_THE_THREADS = Places(in_all=3, for_a_server=2, for_a_party=2, with_the_queue=3)
# `serve` starts a thread in place of each that waits.
BESIDE_THE_THREADS = Places(in_all=16, for_a_server=8, for_a_party=4, with_the_queue=32)


@dataclass(eq=False)
class _Visitor:
    party: str
    server: str | None = None
    has_place: bool = False


class _Room:
    def __init__(self, places: Places, on_change: Callable[[int], None]) -> None:
        self._places, self._on_change = places, on_change
        self._lock = threading.Condition()
        self._waiting: list[_Visitor] = []
        self._queued = 0

    def enter(self, visitor: _Visitor, patience: float) -> None:
        with self._lock:
            if not self._has_place_for(visitor) and self._present < self._places.with_the_queue:
                self._queue(visitor, patience)
            if self._has_had_its_share(visitor):
                sentence = "Too many of your uploads, tests or other slow requests are under way."
                raise TooMany(f"{sentence} Try again when one has ended.", RETRY_AFTER)
            if len(self._waiting) >= self._places.in_all:
                sentence = "Too many requests are waiting on other services."
                raise TooMany(f"{sentence} Try again shortly.", RETRY_AFTER)
            self._on_change(self._present + 1)
            self._waiting.append(visitor)
            visitor.has_place = True

    def leave(self, visitor: _Visitor) -> None:
        with self._lock:
            self._waiting.remove(visitor)
            visitor.has_place = False
            self._lock.notify_all()
            self._on_change(self._present)

    @property
    def _present(self) -> int:
        return len(self._waiting) + self._queued

    def _queue(self, visitor: _Visitor, patience: float) -> None:
        self._on_change(self._present + 1)
        self._queued += 1
        self._lock.wait_for(lambda: self._has_place_for(visitor), patience)
        self._queued -= 1
        self._on_change(self._present)

    def _has_place_for(self, visitor: _Visitor) -> bool:
        return len(self._waiting) < self._places.in_all and not self._has_had_its_share(visitor)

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
def place(patience: float = math.inf) -> Iterator[None]:
    """Hold a place while waiting, or raise TooMany.

    Nested calls share one place, and code outside a request needs none. This may queue for up to
    `patience` seconds, so release any database connection first.
    """
    if not has_request_context():
        yield
        return
    visitor = g.setdefault("visitor", _Visitor(request.endpoint or ""))
    if visitor.has_place:
        yield
        return
    room = cast(_Room, current_app.extensions["waiting_room"])
    room.enter(visitor, min(patience, LONGEST_IN_THE_QUEUE))
    try:
        yield
    finally:
        room.leave(visitor)
