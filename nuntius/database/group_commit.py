"""Group commit: concurrent requests that would queue for the same rows share one transaction.

The first to come leads a group. Others join it while it waits for the group before, so nobody waits
for a timer, and a request that comes alone is written at once.
"""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from typing import Any, TypeVar

from nuntius.database.schema import db
from nuntius.database.transactions import release_connection, transaction

ItemT = TypeVar("ItemT")
ResultT = TypeVar("ResultT")

STUCK_AFTER = 0.25  # seconds, after which a group is no longer waited for by the next


@dataclass(eq=False)
class _Group:
    key: object
    items: list[Any] = field(default_factory=list)
    is_open: bool = True
    formed_at: float = field(default_factory=time.monotonic)
    # A result for each item once they are committed, or None if they were rolled back.
    outcome: Future[Sequence[Any] | None] = field(default_factory=Future)


_lock = threading.Lock()
_groups: list[_Group] = []  # oldest first, and no more of them than there are threads


def commit_in_a_group(
    key: object, item: ItemT, write: Callable[[Sequence[ItemT]], Sequence[ResultT]]
) -> ResultT:
    """Write `item` with others that have an equal `key`, and return its result after the commit.

    `write` gives a result for each item. It runs on the leader's thread, so it must read nothing
    from the request. If it raises, or waits long for a lock, every item is written again alone, and
    so meets only its own refusal, fault or wait. Call this outside any transaction.
    """
    key = (db.engine, key)
    with _lock:
        latest = next((each for each in reversed(_groups) if each.key == key), None)
        group = latest if latest and latest.is_open else _Group(key)
        place = len(group.items)
        group.items.append(item)
        if place == 0:
            _groups.append(group)
    if place == 0:
        _lead(group, write, after=latest)
    else:
        release_connection()  # or the followers could hold them all while their leader needs one
    if (results := group.outcome.result()) is not None:
        result: ResultT = results[place]
        return result
    with transaction():
        return write([item])[0]


def _lead(
    group: _Group, write: Callable[[Sequence[Any]], Sequence[Any]], after: _Group | None
) -> None:
    results = None
    try:
        if after:
            wait([after.outcome], timeout=after.formed_at + STUCK_AFTER - time.monotonic())
        with transaction(impatient=True):
            _close(group)  # no sooner, since SQLite may have kept it waiting for its turn to write
            results = write(group.items)
    except BaseException as error:
        _close(group)
        if results is None and isinstance(error, Exception):
            group.outcome.set_result(None)
        else:  # a COMMIT that fails may still have taken effect, so it must never be tried again
            group.outcome.set_exception(error)
    else:
        group.outcome.set_result(results)
    finally:
        with _lock:
            _groups.remove(group)


def _close(group: _Group) -> None:
    with _lock:
        group.is_open = False
