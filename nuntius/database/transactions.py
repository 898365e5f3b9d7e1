"""Transactions, and statements that are built once."""

import fcntl
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from flask import Flask, current_app
from sqlalchemy import Connection, CursorResult, Executable, func, select

from nuntius.database.driver import Driver
from nuntius.database.schema import db
from nuntius.database.witness import Witness
from nuntius.logs import log

Values = Mapping[str, Any]
Rows = CursorResult[*tuple[Any, ...]]

_BEGIN = {
    "sqlite": "BEGIN IMMEDIATE",
    # The outbox grows from nothing to 10,000 rows at a stroke, and a plan made while it was empty
    # would read them all on every turn until the next ANALYZE.
    "postgresql": "BEGIN; SET LOCAL enable_seqscan = off",
}
_BEGIN_IMPATIENTLY = _BEGIN | {
    "postgresql": _BEGIN["postgresql"] + "; SET LOCAL lock_timeout = '2s'"
}

# A key in a connection's `info`, set once the database has been checked for being a copy. On
# SQLite, its value is the witness.
CHECKED = "checked"


@dataclass
class _Transaction:
    connection: Connection
    after_commit: list[Callable[[], None]] = field(default_factory=list)
    after_rollback: list[Callable[[], None]] = field(default_factory=list)


_open: ContextVar[_Transaction | None] = ContextVar("transaction", default=None)


def check_with(app: Flask, check: Callable[[], None]) -> None:
    """Run `check` before each connection's first write, as it may lead to a restored copy."""
    app.extensions["check"] = check


@contextmanager
def transaction(*, impatient: bool = False, unchecked: bool = False) -> Iterator[None]:
    """Commit on leaving, or roll back on an exception. Inside another, it is part of that one.

    An `impatient` one raises if it waits two seconds for a row that another has locked. An
    `unchecked` one is for migrations and for the check itself, which must leave a copy as it looks.
    """
    if _open.get():
        yield
        return
    session = db.session()
    session.expire_all()
    connection = session.connection()
    info = connection.info
    if CHECKED not in info and not unchecked:
        try:
            current_app.extensions["check"]()
        except BaseException:
            session.rollback()  # or the next transaction would be given a connection that was lost
            raise
        connection = session.connection()
    witness: Witness | None = None if unchecked else info.get(CHECKED)
    opened = _Transaction(connection)
    token, actions = _open.set(opened), opened.after_rollback
    try:
        with turn_to_write(opened.connection):
            try:
                with Driver(opened.connection) as driver:
                    driver.execute(
                        (_BEGIN_IMPATIENTLY if impatient else _BEGIN)[
                            opened.connection.dialect.name
                        ]
                    )
                yield
                mark = _raise_the_mark(connection) if witness else 0
                session.commit()
                actions = opened.after_commit
            except BaseException:
                session.rollback()
                raise
            if witness:
                witness.note(mark)
    finally:
        _open.reset(token)
        for action in actions:
            try:
                action()
            except Exception:  # the caller must hear how the transaction ended, and not of this
                log.exception("after_transaction_failed")


def _raise_the_mark(connection: Connection) -> int:
    """Raise the mark, so that every earlier copy of the file is behind the witness.

    See `copies`.
    """
    with Driver(connection) as driver:
        raised = driver.execute("UPDATE home SET mark = mark + 1 RETURNING mark").fetchall()
    return int(raised[0][0]) if raised else 0


@contextmanager
def turn_to_write(connection: Connection) -> Iterator[None]:
    """Queue SQLite's writers on a file lock. Its own polling starves some of them for seconds."""
    if connection.dialect.name != "sqlite":
        yield
        return
    queue = os.open(f"{connection.engine.url.database}.lock", os.O_RDONLY | os.O_CREAT, 0o644)
    try:
        fcntl.flock(queue, fcntl.LOCK_EX)
        yield
    finally:
        os.close(queue)


@contextmanager
def savepoint() -> Iterator[None]:
    """Inside a transaction: an exception undoes this part alone, and its `after_commit` actions."""
    actions = _this_transaction().after_commit
    earlier = len(actions)
    try:
        with db.session.begin_nested():
            db.session.connection()  # the session would wait for a statement of its own to begin it
            yield
    except BaseException:
        del actions[earlier:]
        raise


def lock_name(name: str) -> None:
    """Lock a name until the transaction ends, for when there is no row to lock.

    SQLite needs no such lock, as it has one writer.
    """
    if current_connection().dialect.name == "postgresql":
        run(select(func.pg_advisory_xact_lock(func.hashtext(name)))).all()


def checkpoint() -> None:
    """Between transactions that write megabytes, move SQLite's log into its file.

    Otherwise the commit that fills the log would do it, while it still had the turn to write.
    """
    if db.engine.dialect.name == "sqlite" and not _open.get():
        current_connection().exec_driver_sql("PRAGMA wal_checkpoint(PASSIVE)").all()


def release_connection() -> None:
    """Return the connection before a wait, outside any transaction. Loaded records stay usable."""
    session = db.session()
    session.expire_on_commit = False
    try:
        session.commit()
    finally:
        session.expire_on_commit = True


def after_commit(action: Callable[[], None]) -> None:
    _this_transaction().after_commit.append(action)


def after_rollback(action: Callable[[], None]) -> None:
    """Run `action` if the transaction rolls back, such as to record the refusal that undid it."""
    _this_transaction().after_rollback.append(action)


def _this_transaction() -> _Transaction:
    opened = _open.get()
    assert opened, "This must be done inside a transaction."
    return opened


def current_connection() -> Connection:
    opened = _open.get()
    return opened.connection if opened else db.session.connection()


def run(statement: Executable, values: Values | Sequence[Values] = ()) -> Rows:
    """Execute without the ORM. Busy paths build their statements once and pass them here."""
    return current_connection().execute(statement, values or None)
