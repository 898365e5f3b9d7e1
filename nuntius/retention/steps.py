"""Deleting in steps so small that no send waits long for one."""

import time
from collections.abc import Callable, Sequence
from typing import Any

from sqlalchemy import ColumnElement, delete, select
from sqlalchemy.orm import InstrumentedAttribute

from nuntius.database import run
from nuntius.idempotency_keys import UsedKey
from nuntius.retention.unguarded import unguarded

STEP = 500
BREATH = 0.01  # between steps, for whoever is waiting to write

Key = InstrumentedAttribute[Any]
Remove = Callable[[Sequence[Any]], int]


def in_steps(
    key: Key, *old: ColumnElement[bool], remove: Remove | None = None, step: int | None = None
) -> int:
    """The search takes no lock. Each step locks what it found, if that is still to go."""
    search, total = select(key).where(*old).order_by(key).limit(step or STEP), 0
    found = run(search).scalars().all()
    while found:
        with unguarded():
            still = select(key).where(key.in_(found), *old).order_by(key).with_for_update()
            locked = run(still).scalars().all()
            # The conditions are given again, since rows that are to stay may share a key.
            total += remove(locked) if remove else delete_rows(key, locked, *old)
        time.sleep(BREATH)
        found = run(search.where(key > found[-1])).scalars().all()
    return total


def delete_rows(key: Key, values: Any, *which: ColumnElement[bool]) -> int:
    return run(delete(key.class_).where(key.in_(values), *which)).rowcount


def delete_records(key: Key, ids: Sequence[int]) -> int:
    """An idempotency key lasts as long as its record."""
    delete_rows(UsedKey.record, select(key.class_.public_id).where(key.in_(ids)))
    return delete_rows(key, ids)
