"""Inserting many rows in the quickest way that each database has."""

from collections.abc import Sequence
from functools import cache

from sqlalchemy import insert

from nuntius.database.driver import Driver
from nuntius.database.prepared import Prepared, bindparams, writer
from nuntius.database.schema import Base
from nuntius.database.transactions import Values, current_connection

_WORTH_A_COPY = 50


def insert_many(model: type[Base], rows: Sequence[Values]) -> None:
    """Every row names the same columns, and needs no default of the model."""
    if not rows:
        return
    connection, columns = current_connection(), tuple(rows[0])
    if len(rows) == 1:
        _insert_into(model, columns).run(rows[0])
    elif connection.dialect.name == "sqlite" or len(rows) < _WORTH_A_COPY:
        _insert_into(model, columns).run_each(rows)
    else:
        _copy_into(model, columns, rows)


def _copy_into(model: type[Base], columns: Sequence[str], rows: Sequence[Values]) -> None:
    connection = current_connection()
    writers = [(name, writer(model.__table__.c[name].type, connection.dialect)) for name in columns]
    statement = f"COPY {model.__tablename__} ({', '.join(columns)}) FROM STDIN"
    with Driver(connection) as driver, driver.cursor().copy(statement) as copy:
        for row in rows:
            copy.write_row([write(row[name]) if write else row[name] for name, write in writers])


@cache
def _insert_into(model: type[Base], columns: tuple[str, ...]) -> Prepared:
    return Prepared(insert(model).values(bindparams(*columns)))
