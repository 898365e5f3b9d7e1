"""Counts for `/metrics`. Each process adds its own to one table, so any process can give all."""

import json
import math
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import select
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Mapped, mapped_column

from nuntius.database import Base, run, transaction, upsert

BUCKETS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, math.inf)  # seconds
MICROSECONDS = "sum"  # in place of a bucket
SAVED_EVERY = 5.0

Labels = tuple[tuple[str, str], ...]


class Tally(Base):
    __tablename__ = "tallies"

    name: Mapped[str] = mapped_column(primary_key=True)
    labels: Mapped[str] = mapped_column(primary_key=True)
    count: Mapped[int]


_NEW = upsert(Tally)
_ADD = _NEW.on_conflict_do_update(
    index_elements=[Tally.name, Tally.labels], set_={"count": Tally.count + _NEW.excluded["count"]}
)
_lock = threading.Lock()
_unsaved: Counter[tuple[str, Labels]] = Counter()
_saved_at = time.monotonic()


def count(name: str, by: int = 1, /, **labels: str) -> None:
    with _lock:
        _unsaved[name, tuple(labels.items())] += by


def took(name: str, seconds: float, /, **labels: str) -> None:
    count(name, **labels, le=str(next(most for most in BUCKETS if seconds <= most)))
    count(name, round(seconds * 1e6), **labels, le=MICROSECONDS)


@contextmanager
def timed(name: str, /, **labels: str) -> Iterator[None]:
    began = time.monotonic()
    yield
    took(name, time.monotonic() - began, **labels)


def are_due() -> bool:
    return time.monotonic() > _saved_at + SAVED_EVERY


def save() -> None:
    global _saved_at
    with _lock:
        taken, _saved_at = _unsaved.copy(), time.monotonic()
        _unsaved.clear()
    rows = [
        {"name": name, "labels": json.dumps(dict(labels)), "count": taken[name, labels]}
        for name, labels in sorted(taken)
    ]
    try:
        if rows:
            with transaction():
                run(_ADD, rows)
    except SQLAlchemyError:  # the counts are kept until the database is back
        with _lock:
            _unsaved.update(taken)


def saved(name: str) -> list[tuple[dict[str, str], int]]:
    found = run(select(Tally.labels, Tally.count).filter_by(name=name).order_by(Tally.labels))
    return [(json.loads(labels), total) for labels, total in found]
