"""Inserting many rows in the quickest way that each database has."""

from collections.abc import Sequence
from datetime import UTC
from functools import cache

from pydantic_core import to_json
from sqlalchemy import (
    JSON,
    Boolean,
    Date,
    Integer,
    Text,
    bindparam,
    cast,
    column,
    func,
    insert,
    select,
)

from nuntius.database.driver import Driver
from nuntius.database.prepared import Prepared, bindparams, writer
from nuntius.database.schema import Base, UtcDateTime
from nuntius.database.transactions import Values, current_connection

_WORTH_A_COPY = 50
_PLAIN_IN_JSON = (Text, Integer, Boolean, Date, UtcDateTime)


def insert_many(model: type[Base], rows: Sequence[Values]) -> None:
    """Every row names the same columns, and needs no default of the model."""
    if not rows:
        return
    connection, columns = current_connection(), tuple(rows[0])
    is_postgresql = connection.dialect.name == "postgresql"
    if is_postgresql and len(rows) >= _WORTH_A_COPY:
        _copy_into(model, columns, rows)
    elif is_postgresql and (from_json := _insert_from_json(model, columns)):
        from_json.run({"rows": _as_json(model, rows)})
    elif len(rows) == 1:
        _insert_into(model, columns).run(rows[0])
    else:
        _insert_into(model, columns).run_each(rows)


def _copy_into(model: type[Base], columns: Sequence[str], rows: Sequence[Values]) -> None:
    connection = current_connection()
    writers = [(name, writer(model.__table__.c[name].type, connection.dialect)) for name in columns]
    statement = f"COPY {model.__tablename__} ({', '.join(columns)}) FROM STDIN"
    with Driver(connection) as driver, driver.cursor().copy(statement) as copy:
        for row in rows:
            copy.write_row([write(row[name]) if write else row[name] for name, write in writers])


def _as_json(model: type[Base], rows: Sequence[Values]) -> str:
    """Times go in UTC, since a caller may give a larger offset than PostgreSQL reads."""
    times = _times_of(model).intersection(rows[0])
    in_utc = [{**row, **{it: row[it].astimezone(UTC) for it in times if row[it]}} for row in rows]
    return to_json(in_utc).decode()


@cache
def _times_of(model: type[Base]) -> frozenset[str]:
    return frozenset(it.name for it in model.__table__.c if isinstance(it.type, UtcDateTime))


@cache
def _insert_from_json(model: type[Base], columns: tuple[str, ...]) -> Prepared | None:
    """One statement with one value, for any number of rows. None if a column's type rules it out.

    For a few rows, PostgreSQL's work on each statement and psycopg's on each value are most of it.
    """
    typed = [column(name, model.__table__.c[name].type) for name in columns]
    if not all(isinstance(each.type, _PLAIN_IN_JSON) for each in typed):
        return None
    rows = func.json_to_recordset(cast(bindparam("rows", type_=Text), JSON))
    listed = rows.table_valued(*typed).render_derived(with_types=True)
    return Prepared(insert(model).from_select(columns, select(listed), include_defaults=False))


@cache
def _insert_into(model: type[Base], columns: tuple[str, ...]) -> Prepared:
    return Prepared(insert(model).values(bindparams(*columns)))
