"""Writing: transactions, prebuilt statements and large inserts."""

import fcntl
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, CursorResult, Executable, insert
from sqlalchemy.exc import DBAPIError

from nuntius.database.schema import Base, db

Values = Mapping[str, Any]
Rows = CursorResult[*tuple[Any, ...]]

_AFTER_COMMIT = "after_commit"
_WORTH_A_COPY = 50


@contextmanager
def transaction() -> Iterator[None]:
    """Commit on leaving, or roll back on an exception. Inside another, it is part of that one."""
    session = db.session()
    if _AFTER_COMMIT in session.info:
        yield
        return
    actions: list[Callable[[], None]] = []
    session.info[_AFTER_COMMIT] = actions
    try:
        with _begun(session.connection()):
            try:
                session.expire_all()
                yield
                session.commit()
            except BaseException:
                session.rollback()
                raise
    finally:
        del session.info[_AFTER_COMMIT]
    for action in actions:
        action()


@contextmanager
def _begun(connection: Connection) -> Iterator[None]:
    if connection.dialect.name != "sqlite":
        connection.exec_driver_sql("BEGIN")
        yield
        return
    # SQLite's own writers poll with growing sleeps, which starves some for seconds. Queue instead.
    with Path(f"{connection.engine.url.database}.lock").open("ab", buffering=0) as queue:
        fcntl.flock(queue, fcntl.LOCK_EX)
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        yield


def after_commit(action: Callable[[], None]) -> None:
    db.session.info[_AFTER_COMMIT].append(action)


def run(statement: Executable, values: Values | Sequence[Values] = ()) -> Rows:
    """Execute without the ORM. Busy paths build their statements once and pass them here."""
    return db.session.connection().execute(statement, values or None)


def insert_many(model: type[Base], rows: Sequence[Values]) -> None:
    """Every row names the same columns, and relies on no default of the model's."""
    if not rows:
        return
    connection = db.session.connection()
    if connection.dialect.name == "sqlite" or len(rows) < _WORTH_A_COPY:
        connection.execute(_insert_into(model), rows)
        return
    columns = list(rows[0])
    statement = f"COPY {model.__tablename__} ({', '.join(columns)}) FROM STDIN"
    raw: Any = connection.connection.driver_connection
    driver_error = connection.dialect.loaded_dbapi.Error
    try:
        with raw.cursor() as cursor, cursor.copy(statement) as copy:
            for row in rows:
                copy.write_row([row[column] for column in columns])
    except driver_error as error:
        raise DBAPIError.instance(statement, None, error, driver_error) from None


@cache
def _insert_into(model: type[Base]) -> Executable:
    return insert(model).inline()
