"""Keyset paging: a page costs the same however deep it is."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from sqlalchemy import Select
from sqlalchemy.orm import InstrumentedAttribute

from nuntius.database import db
from nuntius.errors import Invalid
from nuntius.vault import Unreadable, vault

PAGE_SIZE = 100

RecordT = TypeVar("RecordT")


@dataclass(frozen=True)
class Page(Generic[RecordT]):
    data: Sequence[RecordT]
    next_cursor: str | None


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


def page_among(records: Sequence[RecordT], cursor: str | None) -> Page[RecordT]:
    """Of a list that is in memory already."""
    start = position_of(cursor) if cursor else 0
    end = start + PAGE_SIZE
    return Page(records[start:end], cursor_at(end) if end < len(records) else None)


def cursor_at(position: int) -> str:
    # Sealed, since a row's number tells one customer how much the others send.
    return vault().seal(str(position)).rstrip("=")


def position_of(cursor: str) -> int:
    try:
        return int(vault().open(cursor + "=="))
    except (Unreadable, ValueError):
        raise Invalid(("cursor", "Pass the next_cursor of the page before, unchanged.")) from None
