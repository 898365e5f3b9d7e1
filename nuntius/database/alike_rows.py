"""Inserting thousands of rows that differ in only a few columns, with one statement.

What they share is sent once, and the rest as one JSON array. So no Python runs between one row and
the next, where the writer could wait for the interpreter's lock while it held the database's.
"""

from collections.abc import Sequence
from functools import cache
from operator import itemgetter
from typing import Any

from pydantic_core import to_json
from sqlalchemy import ColumnElement, Text, bindparam, cast, func, insert, select
from sqlalchemy.dialects.postgresql import JSONB

from nuntius.database.bulk_insert import insert_many
from nuntius.database.prepared import Prepared
from nuntius.database.schema import Base
from nuntius.database.transactions import Values, current_connection

Row = Sequence[str | int | None]

_FEW = 10  # rows, which are as quick to insert in the usual way


def insert_alike(
    model: type[Base], shared: Values, varying: Sequence[str], rows: Sequence[Row]
) -> None:
    """Each row holds its values for the `varying` columns. They are inserted in order."""
    if len(rows) <= _FEW:
        insert_many(model, [{**shared, **dict(zip(varying, row, strict=True))} for row in rows])
        return
    same = dict(shared)
    differing: dict[str, list[object]] = {}
    for place, name in enumerate(varying):
        values = list(map(itemgetter(place), rows))
        # Most of a bulk send's columns, such as its country and price, turn out not to vary.
        # The first is listed whatever it holds, since the list is what counts the rows.
        if differing and values.count(values[0]) == len(values):
            same[name] = values[0]
        else:
            differing[name] = values
    dialect = current_connection().dialect.name
    statement = _insert_into(model, tuple(same), tuple(differing), dialect)
    statement.run({**same, "rows": to_json(zip(*differing.values(), strict=True)).decode()})


@cache
def _insert_into(
    model: type[Base], shared: tuple[str, ...], varying: tuple[str, ...], dialect: str
) -> Prepared:
    columns, given = model.__table__.c, bindparam("rows", type_=Text)
    own: list[ColumnElement[Any]]
    if dialect == "sqlite":
        row = func.json_each(given).table_valued("value").c.value
        own = [func.json_extract(row, f"$[{place}]") for place in range(len(varying))]
    else:
        row = func.jsonb_array_elements(cast(given, JSONB)).table_valued("value").c.value
        own = [cast(row.op("->>")(place), columns[name].type) for place, name in enumerate(varying)]
    same = [bindparam(name, type_=columns[name].type) for name in shared]
    return Prepared(insert(model).from_select([*shared, *varying], select(*same, *own)))
