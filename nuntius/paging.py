"""Keyset paging: a page costs the same however deep it is."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter
from pydantic_core import to_json
from sqlalchemy import ColumnElement, Index, Select, SQLColumnExpression, literal_column, tuple_
from sqlalchemy.orm import InstrumentedAttribute

from nuntius.database import db
from nuntius.database.schema import only_where
from nuntius.errors import Invalid
from nuntius.vault import Unreadable, vault

PAGE_SIZE = 100

RecordT = TypeVar("RecordT")
PartT = TypeVar("PartT")

_POSITION = TypeAdapter(int)


@dataclass(frozen=True)
class Page(Generic[RecordT]):
    data: Sequence[RecordT]
    next_cursor: str | None


@dataclass(frozen=True)
class Period:
    """From `since`, up to but not including `until`. Either end may be open."""

    since: datetime | None = None
    until: datetime | None = None

    def covers(self, moment: SQLColumnExpression[datetime]) -> list[ColumnElement[bool]]:
        conditions = [moment >= self.since] if self.since else []
        return [*conditions, moment < self.until] if self.until else conditions


def page_of(
    query: Select[RecordT],
    by: InstrumentedAttribute[int],
    cursor: str | None,
    *,
    newest_first: bool = False,
) -> Page[RecordT]:
    if cursor is not None:
        last = position_of(cursor)
        query = query.where(by < last if newest_first else by > last)
    query = query.order_by(by.desc() if newest_first else by.asc())
    found = db.session.scalars(query.limit(PAGE_SIZE + 1)).all()
    data = found[:PAGE_SIZE]
    return Page(data, cursor_at(getattr(data[-1], by.key)) if len(found) > PAGE_SIZE else None)


def page_by(
    query: Select[RecordT],
    key: Sequence[InstrumentedAttribute[Any]],
    cursor: str | None,
    *,
    descending: bool = False,
) -> Page[RecordT]:
    """A page ordered by `key`, whose columns must be unique together, such as a time and an ID."""
    if cursor is not None:
        types = tuple(column.type.python_type for column in key)
        last = _opened(cursor, _reader_of(types))
        query = query.where(tuple_(*key) < last if descending else tuple_(*key) > last)
    query = query.order_by(*(column.desc() if descending else column for column in key))
    found = db.session.scalars(query.limit(PAGE_SIZE + 1)).all()
    if len(found) <= PAGE_SIZE:
        return Page(found, None)
    data = found[:PAGE_SIZE]
    return Page(data, cursor_at([getattr(data[-1], column.key) for column in key]))


def period_index(table: str) -> Index:
    """A partial index whose condition is always true, so that only `page_accepted_in` uses it."""
    columns = ("server_id", "organisation_id", "created_at", "id")
    return Index(f"ix_{table}_period", *columns, **only_where("id <> 0"))


def page_accepted_in(
    period: Period, query: Select[RecordT], cursor: str | None, *, is_a_search: bool
) -> Page[RecordT]:
    """A page of one server's sends, newest first.

    A search does not use the period index, because its own index finds fewer rows.
    """
    record = query.column_descriptions[0]["entity"]
    if period != Period() and not is_a_search:
        in_period = query.where(*period.covers(record.created_at), record.id != literal_column("0"))
        return page_by(in_period, (record.created_at, record.id), cursor, descending=True)
    in_period = query.where(*period.covers(record.created_at))
    return page_of(in_period, record.id, cursor, newest_first=True)


def page_among(records: Sequence[RecordT], cursor: str | None) -> Page[RecordT]:
    """A page of a list that is already in memory."""
    start = position_of(cursor) if cursor else 0
    end = start + PAGE_SIZE
    return Page(records[start:end], cursor_at(end) if end < len(records) else None)


def cursor_at(position: object) -> str:
    # Sealed, since a row's number tells one customer how much the others send.
    return vault().seal(to_json(position).decode()).rstrip("=")


def position_of(cursor: str) -> int:
    return _opened(cursor, _POSITION)


@cache
def _reader_of(types: tuple[type, ...]) -> TypeAdapter[tuple[Any, ...]]:
    return TypeAdapter(tuple[types])  # type: ignore[valid-type]


def _opened(cursor: str, reader: TypeAdapter[PartT]) -> PartT:
    padded = cursor + "=" * (-len(cursor) % 4)
    try:
        return reader.validate_json(vault().open(padded), strict=True)
    except (Unreadable, ValueError):
        raise Invalid(("cursor", "Pass the next_cursor of the page before, unchanged.")) from None
