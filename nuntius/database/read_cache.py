"""What staff set changes seldom, so a dispatcher that is working flat out reads it less often."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from nuntius.database.direct import Direct, Values

Reads = dict[tuple[Direct, str], list[Any]]

_reused: ContextVar[Reads | None] = ContextVar("reused", default=None)


class SeldomChanging(Direct):
    """A read whose rows are reused inside `reusing`, and nowhere else."""

    def run(self, values: Values) -> list[Any]:
        if (reads := _reused.get()) is None:
            return super().run(values)
        if (key := (self, repr(values))) not in reads:
            reads[key] = super().run(values)
        return reads[key]


@contextmanager
def reusing(reads: Reads) -> Iterator[None]:
    token = _reused.set(reads)
    try:
        yield
    finally:
        _reused.reset(token)


def read_afresh() -> None:
    """For whoever has just changed such rows."""
    if reads := _reused.get():
        reads.clear()
