"""Settings and the like seldom change, so a busy dispatcher keeps what it read for a moment."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from nuntius.database.prepared import Prepared
from nuntius.database.transactions import Values

Reads = dict[tuple[object, str], list[Any]]

_reused: ContextVar[Reads | None] = ContextVar("reused", default=None)


class CachedRead(Prepared):
    """Inside `reusing`, it runs once for each set of values. Elsewhere it runs every time."""

    def run(self, values: Values) -> list[Any]:
        if (reads := _reused.get()) is None:
            return super().run(values)
        if (key := (self, repr(values))) not in reads:
            reads[key] = super().run(values)
        return reads[key]


@contextmanager
def reusing(reads: Reads) -> Iterator[None]:
    """Keep the rows of each `CachedRead` in `reads`, until the caller empties it."""
    token = _reused.set(reads)
    try:
        yield
    finally:
        _reused.reset(token)


def read_afresh() -> None:
    """Empty the cache. Call it after changing rows that a `CachedRead` may have read."""
    if reads := _reused.get():
        reads.clear()
