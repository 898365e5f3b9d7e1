"""Moving an install's data from SQLite to PostgreSQL."""

import sqlite3
from contextlib import closing
from pathlib import Path

from sqlalchemy import Table, func, select

from nuntius.database import copies, db, migrating, run, transaction
from nuntius.database.driver import Driver
from nuntius.database.transactions import current_connection
from nuntius.database.witness import Witness
from nuntius.errors import Conflict, NotFound
from nuntius.identity.audit import AuditEntry
from nuntius.operations import restoring
from nuntius.operations.tables import every_table


def move_from(path: Path) -> dict[str, object]:
    """Copy everything or nothing. Then rename the file, so that no server resends its queue."""
    if db.engine.dialect.name != "postgresql":
        raise Conflict("Set NUNTIUS_DATABASE_URL to the PostgreSQL database to move into.")
    if not path.is_file():
        raise NotFound(f"There is no file {path}.")
    if migrating.stored_revision() is None:
        migrating.upgrade()
    migrating.require_current()
    if run(select(AuditEntry.id).limit(1)).first():
        raise Conflict("The PostgreSQL database is in use already. Name an empty one.")
    with closing(sqlite3.connect(path, timeout=1, isolation_level=None)) as source:
        _take_alone(source)
        is_a_copy = copies.is_a_copy(path, source)
        tables = every_table()
        with transaction():
            current_connection().exec_driver_sql("SET LOCAL timezone = 'UTC'")
            for table in reversed(tables):
                run(table.delete())  # what the migrations put in
            rows = sum(_copy(source, table) for table in tables)
            copies.make_this_home()
            if is_a_copy:
                restoring.make_safe(restoring.ACTOR)
    Witness.beside(path).forget()  # if the file is put back, it counts as a restored copy
    return {"rows": rows, "old_file": str(path.rename(f"{path}.moved"))}


def _take_alone(source: sqlite3.Connection) -> None:
    try:
        source.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
        [(version,)] = source.execute("SELECT version_num FROM alembic_version")
    except sqlite3.Error as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise Conflict("The SQLite database is in use. Stop `nuntius serve` first.") from None
        raise Conflict(f"That is not a Nuntius database: {error}.") from None
    if version != migrating.head():
        raise Conflict("The SQLite database belongs to another version. Upgrade it first.")


def _copy(source: sqlite3.Connection, table: Table) -> int:
    """PostgreSQL reads SQLite's own spellings of times, booleans and JSON."""
    columns = ", ".join(f'"{column.name}"' for column in table.columns)
    with Driver(current_connection()) as target, target.cursor() as cursor:
        with cursor.copy(f'COPY "{table.name}" ({columns}) FROM STDIN') as copy:
            for row in source.execute(f'SELECT {columns} FROM "{table.name}"'):
                copy.write_row(row)
        copied = int(cursor.rowcount)
    if (numbered := table.autoincrement_column) is not None:
        _go_on_numbering(source, table, numbered.name)
    return copied


def _go_on_numbering(source: sqlite3.Connection, table: Table, column: str) -> None:
    """Continue a sequence from the highest number ever used, even if that row has been purged."""
    [(highest,)] = source.execute(
        f'SELECT max(n) FROM (SELECT max("{column}") AS n FROM "{table.name}"'
        " UNION ALL SELECT seq FROM sqlite_sequence WHERE name = ?)",
        [table.name],
    )
    if highest:
        run(select(func.setval(func.pg_get_serial_sequence(table.name, column), highest)))
