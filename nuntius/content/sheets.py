"""From a CSV file, a workbook or pasted lines to rows of text, numbered as a spreadsheet would."""

import _csv
import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

MOST_BYTES = 5 * 1024 * 1024
MOST_ROWS = 10_100  # a full bulk send, with room for a title and headings
MOST_COLUMNS = 100

_SEPARATORS = "\t;,|"
_NAMED_SEPARATOR = re.compile(r'"?sep=([\t;,|])"?[\r\n]+')  # a first line that Excel hides
_NUMBER_LIKE = re.compile(r"""['‘’="]*[\s(+]*(?:\d[\s().-]*){8,}"?|\d[.,]\d+[eE]\+?\d+""")
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d[.-]\d\d[.-]\d{4}")


class BadSheet(Exception):
    """The message gives the cause and the fix."""


class Row(NamedTuple):
    number: int
    cells: Sequence[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


def read_file(content: bytes) -> list[Row]:
    if len(content) > MOST_BYTES:
        raise BadSheet(f"The file is over {MOST_BYTES >> 20} MB. Remove the columns not needed.")
    if content.startswith(b"PK\x03\x04"):
        from nuntius.content import workbooks  # large, and seldom needed

        return workbooks.read(content)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise BadSheet("This workbook is old or has a password. Save it as XLSX, with none.")
    try:
        return read_text(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise BadSheet("The file is not UTF-8 text. Save it as “CSV UTF-8” or as XLSX.") from None


def read_text(text: str) -> list[Row]:
    if "\x00" in text:
        raise BadSheet("It holds a NUL character. Save it as “CSV UTF-8” or as XLSX.")
    if named := _NAMED_SEPARATOR.match(text):
        text, separator = text[named.end() :], named[1]
    else:
        separator = max(_SEPARATORS, key=lambda each: _evenness(text, each))
    records = _records(text, separator, strict=True)
    try:
        return rows_of(enumerate(records, 1))
    except csv.Error:
        raise BadSheet(
            "A quotation mark is left open, or is in the middle of a cell, or a cell is far too"
            f" long. Look at line {records.line_num} and those above it."
        ) from None


def rows_of(numbered: Iterable[tuple[int, Sequence[str]]]) -> list[Row]:
    """Without blank rows, or the space around cells and the empty cells that end a row."""
    rows = []
    for number, typed in numbered:
        cells = [cell.replace("\r\n", "\n").strip() for cell in typed]
        while cells and not cells[-1]:
            cells.pop()
        if len(cells) > MOST_COLUMNS:
            raise BadSheet(f"Row {number} has more than {MOST_COLUMNS} columns.")
        if cells:
            rows.append(Row(number, cells))
        if len(rows) > MOST_ROWS:
            raise BadSheet("It has more than 10,000 rows. Split it, and send each part.")
    if not rows:
        raise BadSheet("It has no rows.")
    return rows


def looks_like_a_number(cell: str) -> bool:
    """Enough to find where a list starts. `numbers.normalise` is the judge of each."""
    return len(cell) < 50 and bool(_NUMBER_LIKE.fullmatch(cell)) and not _DATE.fullmatch(cell)


def letter_of(column: int) -> str:
    above, last = divmod(column, 26)
    return (letter_of(above - 1) if above else "") + chr(ord("A") + last)


def _records(text: str, separator: str, *, strict: bool) -> "_csv.Reader":
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _evenness(text: str, separator: str) -> int:
    """How many of the first rows it splits into the same number of cells."""
    start = islice(_records(text[:50_000], separator, strict=False), 100)
    return max(Counter(len(cells) for cells in start if len(cells) > 1).values(), default=0)
