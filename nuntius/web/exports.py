"""CSV downloads that stream, and that a spreadsheet neither runs nor rewrites."""

import csv
import io
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from datetime import datetime
from decimal import Decimal
from itertools import chain, islice
from typing import TextIO
from zoneinfo import ZoneInfo

from flask import Response, stream_with_context
from werkzeug.utils import secure_filename

from nuntius import waiting_room
from nuntius.config import config
from nuntius.content.sheets import marked
from nuntius.database import db, release_connection
from nuntius.paging import Page, RecordT
from nuntius.web.readers import zone

ROWS_AT_A_TIME = 500
BYTE_ORDER_MARK = "\ufeff"  # without it, Excel does not read UTF-8


def download(name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> Response:
    """Pass a generator, so that rows are read as they are sent. A string never becomes a number.

    The session is closed between rows, so a record must be loaded with all that its row needs.
    """
    lines = _lines(chain([header], rows), zone())
    first = next(lines)  # takes a place in the waiting room, while there is still time to refuse
    response = Response(stream_with_context(chain([first], lines)))
    response.call_on_close(lines.close)
    response.content_type = "text/csv; charset=utf-8"
    response.headers.set("Content-Disposition", "attachment", filename=secure_filename(name))
    return response


def write(file: TextIO, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """The same cells for a command, with times in the Service's zone."""
    _write(file, chain([header], rows), config().timezone)


def every(page_after: Callable[[str | None], Page[RecordT]]) -> Iterator[RecordT]:
    """All the records of a paged list, with one page in memory at a time."""
    page = page_after(None)
    yield from page.data
    while page.next_cursor:
        page = page_after(page.next_cursor)
        yield from page.data


def _lines(rows: Iterator[Sequence[object]], reader_zone: ZoneInfo) -> Generator[str, None, None]:
    release_connection()  # it may have to queue for a place
    with waiting_room.place():
        db.session.close()  # here and below, so that no connection waits on a slow download
        yield BYTE_ORDER_MARK
        while some := list(islice(rows, ROWS_AT_A_TIME)):
            written = io.StringIO()
            _write(written, some, reader_zone)
            db.session.close()
            yield written.getvalue()


def _write(file: TextIO, rows: Iterable[Sequence[object]], reader_zone: ZoneInfo) -> None:
    # All text is quoted: where the separator is a semicolon, one could start a new cell.
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([_cell(value, reader_zone) for value in row] for row in rows)


def _cell(value: object, reader_zone: ZoneInfo) -> str | int | Decimal:
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | Decimal):
        return value
    if isinstance(value, datetime):
        return value.astimezone(reader_zone).isoformat(timespec="seconds")
    return marked(str(value))
