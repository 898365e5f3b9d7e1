"""Statements run straight on the driver, for accepting texts and for large inserts.

There SQLAlchemy's own work on each statement costs more than the database's, and it is done while
locks are held. Rows come back as the driver's plain tuples: on SQLite a boolean is 0 or 1.
"""

import re
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from functools import cache
from typing import Any

from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

from nuntius.database.schema import Base
from nuntius.database.transactions import current_connection

Values = Mapping[str, Any]

_WORTH_A_COPY = 50


class Direct:
    """SQL, or a statement that prints as it, with `:name` for each value."""

    def __init__(self, sql: object, *, on_postgresql: object = None) -> None:
        self._for_sqlite = str(sql)
        self._for_postgresql = re.sub(
            r":(\w+)", r"%(\1)s", str(sql if on_postgresql is None else on_postgresql)
        )

    def run(self, values: Values) -> list[Any]:
        connection = current_connection()
        with _Driver(connection) as driver:
            if connection.dialect.name == "sqlite":
                cursor = driver.execute(self._for_sqlite, _with_times_as_text(values))
                return list(cursor)
            cursor = driver.execute(self._for_postgresql, values)
            return [] if cursor.rownumber is None else list(cursor.fetchall())


def insert_many(model: type[Base], rows: Sequence[Values]) -> None:
    """Every row names the same plain columns, and relies on no default of the model's."""
    if not rows:
        return
    connection, columns = current_connection(), tuple(rows[0])
    if connection.dialect.name == "sqlite" or len(rows) < _WORTH_A_COPY:
        insert = _insert_into(model.__tablename__, columns)
        for row in rows:
            insert.run(row)
        return
    statement = f"COPY {model.__tablename__} ({', '.join(columns)}) FROM STDIN"
    with _Driver(connection) as driver, driver.cursor() as cursor, cursor.copy(statement) as copy:
        for row in rows:
            copy.write_row([row[column] for column in columns])


@cache
def _insert_into(table: str, columns: tuple[str, ...]) -> Direct:
    return Direct(f"INSERT INTO {table} ({', '.join(columns)}) VALUES (:{', :'.join(columns)})")


def _with_times_as_text(values: Values) -> Values:
    """As SQLAlchemy stores them, since SQLite compares times as text."""
    return {
        name: value.astimezone(UTC).isoformat(" ", "microseconds")[:-6]
        if type(value) is datetime
        else value
        for name, value in values.items()
    }


class _Driver:
    """The driver's own connection, with its errors raised as SQLAlchemy's."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def __enter__(self) -> Any:
        return self._connection.connection.dbapi_connection

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if error and isinstance(error, base := self._connection.dialect.loaded_dbapi.Error):
            raise DBAPIError.instance(None, None, error, base) from None
