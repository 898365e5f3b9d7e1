"""Statements run straight on the driver: for accepting, for dispatching and for large inserts.

There SQLAlchemy's own work on each statement costs more than the database's, and it is done while
locks are held. Rows come back as plain tuples, in which SQLite's booleans are 0 or 1.
"""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, date, datetime
from typing import Any

from nuntius.database.driver import Driver
from nuntius.database.transactions import current_connection

Values = Mapping[str, Any]

_LIST = re.compile(r"\bIN :(\w+)")
_ROW_LOCK = re.compile(r"\bFOR (NO KEY )?UPDATE( SKIP LOCKED)?")
# Times are written as SQLAlchemy writes them, since SQLite compares them as text.
_TO_SQLITE: dict[type, Callable[[Any], str]] = {
    datetime: lambda value: value.astimezone(UTC).isoformat(" ", "microseconds")[:-6],
    date: date.isoformat,
    list: json.dumps,
}


class Direct:
    """SQL with `:name` for each value and `IN :name` for a list. SQLite needs no row locks."""

    def __init__(self, sql: object, *, on_postgresql: object = None) -> None:
        unlocked = _ROW_LOCK.sub("", str(sql))
        self._for_sqlite = _LIST.sub(r"IN (SELECT value FROM json_each(:\1))", unlocked)
        listed = _LIST.sub(r"= ANY(:\1)", str(sql if on_postgresql is None else on_postgresql))
        self._for_postgresql = re.sub(r":(\w+)", r"%(\1)s", listed)

    def run(self, values: Values) -> list[Any]:
        connection = current_connection()
        with Driver(connection) as driver:
            if connection.dialect.name == "sqlite":
                return list(driver.execute(self._for_sqlite, _for_sqlite(values)))
            # A cursor that runs one statement only remembers how to convert its values.
            if (cursor := connection.info.get(self)) is None:
                cursor = connection.info[self] = driver.cursor()
            cursor.execute(self._for_postgresql, values)
            return [] if cursor.rownumber is None else list(cursor.fetchall())

    def run_each(self, each: Iterable[Values]) -> None:
        connection = current_connection()
        with Driver(connection) as driver:
            if connection.dialect.name == "sqlite":
                driver.executemany(self._for_sqlite, map(_for_sqlite, each))
            else:
                driver.cursor().executemany(self._for_postgresql, each)


def as_time(stored: datetime | str | None) -> datetime | None:
    """A time from a direct statement's row."""
    return datetime.fromisoformat(f"{stored}Z") if isinstance(stored, str) else stored


def as_day(stored: date | str | None) -> date | None:
    return date.fromisoformat(stored) if isinstance(stored, str) else stored


def _for_sqlite(values: Values) -> Values:
    return {
        name: convert(value) if (convert := _TO_SQLITE.get(type(value))) else value
        for name, value in values.items()
    }
