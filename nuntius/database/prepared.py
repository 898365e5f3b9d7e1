"""Core statements that are compiled once and then run straight on the driver.

They are for accepting, claiming and recording outcomes, where SQLAlchemy's work on each execution
costs more than the database's and is done while locks are held. Anywhere else, use `run`.
"""

import json
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import (
    ARRAY,
    BindParameter,
    ColumnElement,
    CompoundSelect,
    Connection,
    Delete,
    Dialect,
    Insert,
    Select,
    SQLColumnExpression,
    Text,
    TypeDecorator,
    Update,
    bindparam,
)
from sqlalchemy.dialects import postgresql
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement
from sqlalchemy.types import NullType, TypeEngine

from nuntius.database.driver import Driver
from nuntius.database.schema import Base, UtcDateTime
from nuntius.database.transactions import Values, current_connection

Statement = Select[*tuple[Any, ...]] | CompoundSelect[*tuple[Any, ...]] | Insert | Update | Delete
Convert = Callable[[Any], Any]


class Prepared:
    """Each `bindparam("name")` takes the value of that name, and other values are ignored."""

    def __init__(self, statement: Statement) -> None:
        # Without `inline`, PostgreSQL is asked for the new row's key and returns it as a row.
        self._statement = statement.inline() if isinstance(statement, Insert) else statement
        self._by_dialect: dict[str, _Compiled] = {}

    def run(self, values: Values) -> list[Any]:
        """The rows as plain tuples, each value converted by its column's type."""
        connection = current_connection()
        compiled = self._compiled_for(connection)
        with Driver(connection) as driver:
            # A cursor that only ever runs one statement remembers how to adapt its values.
            if (cursor := connection.info.get(self)) is None:
                cursor = connection.info[self] = driver.cursor()
            cursor.execute(compiled.sql, compiled.parameters(values))
            return compiled.rows(cursor)

    def run_each(self, each: Iterable[Values]) -> None:
        connection = current_connection()
        compiled = self._compiled_for(connection)
        with Driver(connection) as driver:
            driver.cursor().executemany(compiled.sql, map(compiled.parameters, each))

    def _compiled_for(self, connection: Connection) -> "_Compiled":
        dialect = connection.dialect
        if dialect.name not in self._by_dialect:
            self._by_dialect[dialect.name] = _Compiled(self._statement, dialect)
        return self._by_dialect[dialect.name]


class _Compiled:
    """A statement's SQL for one database, and the conversions of what goes in and comes out."""

    def __init__(self, statement: Statement, dialect: Dialect) -> None:
        compiler = type("Compiler", (_ConstantsAsLiterals, dialect.statement_compiler), {})
        compiled = compiler(dialect, statement)
        assert not compiled.prefetch, "A model's Python defaults are not applied. Give each value."
        types = {
            name: bind.type
            for bind, name in compiled.bind_names.items()
            if not isinstance(bind.type, NullType)
        }
        names = compiled.positiontup or dict.fromkeys(compiled.bind_names.values())
        self.sql: str = compiled.string
        self._dialect = dialect
        self._names = list(names)
        self._writers = [writer(types.get(name), dialect) for name in names]
        self._column_types = [column.type for column in statement.exported_columns]
        self._readers: list[tuple[int, Convert]] | None = None

    def parameters(self, values: Values) -> Sequence[Any] | Values:
        written = [
            write(values[name]) if write else values[name]
            for name, write in zip(self._names, self._writers, strict=True)
        ]
        return written if self._dialect.positional else dict(zip(self._names, written, strict=True))

    def rows(self, cursor: Any) -> list[Any]:
        if not self._column_types:
            return []
        if self._readers is None:
            self._readers = self._readers_for(cursor.description)
        rows: list[Any] = cursor.fetchall()
        if self._readers:
            for number, row in enumerate(map(list, rows)):
                for position, read in self._readers:
                    if row[position] is not None:
                        row[position] = read(row[position])
                rows[number] = tuple(row)
        return rows

    def _readers_for(self, description: Sequence[Sequence[Any]]) -> list[tuple[int, Convert]]:
        readers = (
            type_.dialect_impl(self._dialect).result_processor(self._dialect, column[1])
            for type_, column in zip(self._column_types, description, strict=True)
        )
        return [(position, read) for position, read in enumerate(readers) if read]


class _ConstantsAsLiterals(SQLCompiler):
    """A planner uses a partial index only if it can see the constants in the index's condition."""

    def visit_bindparam(self, bindparam: BindParameter[Any], *args: Any, **options: Any) -> Any:
        options["literal_binds"] = not bindparam.required
        return super().visit_bindparam(bindparam, *args, **options)  # type: ignore[no-untyped-call]


def writer(type_: TypeEngine[Any] | None, dialect: Dialect) -> Convert | None:
    """What turns a value of this type into the driver's, or None if it goes as it is."""
    if type_ is not None:
        write = type_.dialect_impl(dialect).bind_processor(dialect)
        return _remembering(write) if write and isinstance(type_, UtcDateTime) else write
    # A function's argument has no column to take its type from. SQLite compares times as text,
    # so a time must still be spelled as the stored ones are.
    write_time = writer(UtcDateTime(), dialect)
    assert write_time
    return lambda value: write_time(value) if isinstance(value, datetime) else value


def _remembering(write: Convert) -> Convert:
    """The rows of a bulk send share their times, which are slow to spell."""
    last: tuple[Any, Any] = (None, None)

    def write_once(value: Any) -> Any:
        nonlocal last
        if (known := last)[0] is not value:
            known = last = value, write(value)
        return known[1]

    return write_once


def bindparams(*names: str) -> dict[str, BindParameter[Any]]:
    """For `.values(...)`: each of these columns takes the value that is given under its name."""
    return {name: bindparam(name) for name in names}


def upsert(model: type[Base]) -> postgresql.Insert:
    """An INSERT with ON CONFLICT. SQLite spells it as PostgreSQL does, so one construct serves."""
    return postgresql.insert(model)


def among(column: SQLColumnExpression[Any], name: str) -> ColumnElement[bool]:
    """`column IN` the collection given under `name`, in the same SQL whatever its length."""
    item_type: TypeEngine[Any] = column.label(None).type
    assert not isinstance(item_type, NullType), f"Give {column} its type. PostgreSQL needs it."
    listed = ARRAY(item_type, dimensions=1).with_variant(_JsonList(item_type), "sqlite")
    return _Among(column, bindparam(name, type_=listed)).as_comparison(1, 2)


class _JsonList(TypeDecorator[Iterable[Any]]):
    impl = Text
    cache_ok = True

    def __init__(self, item_type: TypeEngine[Any]) -> None:
        super().__init__()
        self.item_type = item_type

    def bind_processor(self, dialect: Dialect) -> Convert:
        write = writer(self.item_type, dialect)
        return lambda items: json.dumps(list(map(write, items) if write else items))


class _Among(FunctionElement[bool]):
    inherit_cache = True


@compiles(_Among)
def _compile_among(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    column, listed = (compiler.process(each, **options) for each in element.clauses)
    if compiler.dialect.name == "sqlite":
        return f"({column} IN (SELECT value FROM json_each({listed})))"
    return f"({column} = ANY({listed}))"
