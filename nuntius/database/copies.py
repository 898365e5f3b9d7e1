"""Telling a copy of the database, such as a restored backup, from the one that was in use.

The database records its home: what identifies the place where it is kept, and a mark that only
rises. A witness outside it is told each new mark. It is a copy if it is in another place, or if its
mark is behind the witness's.

|            | The place                        | The mark rises                    |
|------------|----------------------------------|-----------------------------------|
| SQLite     | The witness's own file           | With each transaction             |
| PostgreSQL | Cluster, timeline and table OIDs | Each second, while anything sends |
"""

import sqlite3
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from sqlalchemy import delete, insert, inspect, select, text, update
from sqlalchemy.orm import Mapped

from nuntius.config import config
from nuntius.database.schema import Base, Id, db
from nuntius.database.transactions import (
    CHECKED,
    current_connection,
    run,
    transaction,
    turn_to_write,
)
from nuntius.database.witness import Witness
from nuntius.errors import Conflict

CHECKING = 0x636F7079  # an advisory lock's number
UNUSED = 1  # the mark of a witness that has been told of no commit


class Home(Base):
    """A single row: where this database is kept, and its mark."""

    __tablename__ = "home"

    id: Mapped[Id]
    place: Mapped[str]
    mark: Mapped[int]


def check(on_copy: Callable[[], object]) -> None:
    """`on_copy` runs in the transaction that records the new home, and so runs exactly once."""
    connection = current_connection()
    info, stack = connection.info, _stack()
    if not inspect(connection).has_table(Home.__tablename__) or stack.is_standby():
        return  # it is asked again before the next write
    with transaction(unchecked=True):
        stack.lock()
        home = run(select(Home.place, Home.mark)).first()
        is_copy = stack.is_copy(*home) if home else stack.is_copy_of_a_release()
        if is_copy:
            on_copy()
        if is_copy or home is None:
            make_this_home()
    info[CHECKED] = stack.start_counting()


def make_this_home() -> None:
    """Call it in a transaction. The mark is the time, so it exceeds other machines' witnesses."""
    stack = _stack()
    place = stack.settle()
    mark = max(time.time_ns() // 1000, stack.witness_of(place).mark())
    run(delete(Home))
    run(insert(Home).values(id=1, place=place, mark=mark))


def raise_the_mark() -> None:
    """PostgreSQL only. There, raising the mark in every transaction would make them all queue."""
    if db.engine.dialect.name == "postgresql":
        with transaction():
            raised = update(Home).values(mark=Home.mark + 1).returning(Home.place, Home.mark)
            place, mark = run(raised).one()
        _PostgreSQL.witness_of(place).note(mark)


def is_a_copy(path: Path, connection: sqlite3.Connection) -> bool:
    """Whether a SQLite file, other than this process's own database, is a copy."""
    home = connection.execute("SELECT place, mark FROM home").fetchone()
    return home is not None and _SQLite(path).is_copy(*home)


class _SQLite:
    def __init__(self, path: Path) -> None:
        self._witness = Witness.beside(path)

    def witness_of(self, place: str) -> Witness:
        return self._witness

    def is_standby(self) -> bool:
        return False

    def lock(self) -> None:
        """Nothing to do, since SQLite runs one write transaction at a time."""

    def is_copy(self, place: str, mark: int) -> bool:
        return self._witness.identity() != place or self._witness.mark() > mark

    def is_copy_of_a_release(self) -> bool:
        """Release 1f8fa26 recorded no home, but `nuntius backup` left its file out of WAL mode."""
        has_been_used = _one("SELECT EXISTS (SELECT 1 FROM audit_log)")
        knew_a_later_one = self._witness.mark() > UNUSED
        return bool(has_been_used and (knew_a_later_one or not self._is_in_wal_mode()))

    def settle(self) -> str:
        """Give the witness a new identity. Its mark stays, so a crash before the commit is
        harmless."""
        try:
            self._witness.begin(self._witness.mark() or UNUSED)
        except OSError as error:
            raise Conflict(f"Cannot write to {self._witness.folder}: {error.strerror}.") from None
        return self._witness.identity()

    def start_counting(self) -> Witness:
        if not self._is_in_wal_mode():
            with turn_to_write(current_connection()):
                _one("PRAGMA journal_mode = WAL")
        return self._witness

    def _is_in_wal_mode(self) -> bool:
        return bool(_one("PRAGMA journal_mode") == "wal")


# Any role may read these. A dump is restored into new tables, and a promoted standby or a recovery
# to a point in time begins a new timeline.
_PLACE = """
    SELECT concat_ws('-', system_identifier, left(pg_walfile_name(pg_current_wal_lsn()), 8),
                     (SELECT oid FROM pg_database WHERE datname = current_database()),
                     'home'::regclass::oid)
    FROM pg_control_system()"""
# pg_restore loads rows before it makes keys. In a database that has run since, some row is newer.
_IS_FRESH_FROM_A_DUMP = """
    SELECT EXISTS (SELECT FROM audit_log) AND min(age(xmin)) >= (
        SELECT age(xmin) FROM pg_constraint WHERE conindid = 'pk_timed_runs'::regclass)
    FROM (SELECT xmin FROM timed_runs
          UNION ALL (SELECT xmin FROM audit_log ORDER BY id DESC LIMIT 1)) AS latest"""


class _PostgreSQL:
    @staticmethod
    def witness_of(place: str) -> Witness:
        """Each machine that sends has its own witness."""
        return Witness(config().data_dir / f".postgresql-{place}.witness")

    def is_standby(self) -> bool:
        return bool(_one("SELECT pg_is_in_recovery()"))

    def lock(self) -> None:
        _one(f"SELECT pg_advisory_xact_lock({CHECKING})")

    def is_copy(self, place: str, mark: int) -> bool:
        witnessed = self.witness_of(place).mark()
        # Read again after the witness, since a worker may have raised both meanwhile.
        is_behind = witnessed > mark and witnessed > _one("SELECT mark FROM home")
        return bool(is_behind or place != _one(_PLACE))

    def is_copy_of_a_release(self) -> bool:
        return bool(_one(_IS_FRESH_FROM_A_DUMP))

    def settle(self) -> str:
        return str(_one(_PLACE))

    def start_counting(self) -> None:
        """Nothing to do, since `raise_the_mark` keeps the count."""


def _stack() -> _SQLite | _PostgreSQL:
    if db.engine.dialect.name == "sqlite":
        return _SQLite(Path(str(db.engine.url.database)))
    return _PostgreSQL()


def _one(query: str) -> Any:
    return run(text(query)).scalar()
