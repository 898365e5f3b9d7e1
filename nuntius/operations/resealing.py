"""Putting every stored secret under the newest key, so that the older ones can be dropped."""

from collections import Counter
from typing import Any

from sqlalchemy import Column, select, update

from nuntius import retired_keys
from nuntius.database import run, transaction
from nuntius.operations.tables import every_table
from nuntius.outbox.tasks import Task
from nuntius.vault import Unreadable, vault


def reseal() -> dict[str, int]:
    """Safe while Nuntius runs: a value that changes meanwhile is under the newest key already."""
    every = [column for table in every_table() for column in table.columns]
    done = Counter(resealed=0, unreadable=0)
    for column in filter(_is_sealed, every):
        key = list(column.table.primary_key)
        for sealed, *row in run(select(column, *key).where(column.is_not(None))).all():
            done[_reseal(column, sealed, dict(zip(key, row, strict=True)))] += 1
    retired_keys.keep_the_older()
    return dict(done)


def _is_sealed(column: Column[Any]) -> bool:
    is_a_tasks = (column.table.name, column.name) == (Task.__tablename__, Task.secret.key)
    return is_a_tasks or column.name.startswith("sealed_")


@transaction()
def _reseal(column: Column[str], sealed: str, key: dict[Column[Any], object]) -> str:
    try:
        fresh = vault().seal(vault().open(sealed))
    except Unreadable:
        return "unreadable"
    unchanged = update(column.table).where(column == sealed, *(c == key[c] for c in key))
    run(unchanged.values({column: fresh}))
    return "resealed"
