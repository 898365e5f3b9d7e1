"""The one reader of lists: from a CSV file, a workbook or pasted lines to what their owner sees."""

import _csv
import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from nuntius.client.checks.characters import canonical, trimmed

MOST_BYTES = 5 * 1024 * 1024
MOST_ROWS = 10_100  # a full bulk send, with room for a title and headings
MOST_COLUMNS = 100
NOT_CALCULATED = "#NOT CALCULATED"  # stands for a formula whose result the file does not hold
FORMAT_UNSURE = "#CONDITIONAL FORMAT"  # stands for a number that a rule may show in another way

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_NOT_TEXT = "The file is neither a workbook nor readable text. Save it as XLSX or “CSV UTF-8”."
_SEPARATORS = "\t;,|"
_NAMED_SEPARATOR = re.compile(r'"?sep=([\t;,|])"?[\r\n]+')  # a first line that Excel hides
_NUMBER_LIKE = re.compile(r"""['‘’="]*[\s(+]*(?:\d[\s(),.\-–]*){8,}"?|\d[.,]\d+[eE]\+?\d+""")
_DATE_OR_AMOUNT = re.compile(
    r"\d{4}-\d\d-\d\d|\d\d[.-]\d\d[.-]\d{4}|20\d\d ?[-–] ?20\d\d|\(?(\d,?){1,7}\.\d+\)?"
)
_ADDRESS_LIKE = re.compile(r"\S@\S+\.\w")
# What a spreadsheet would take for a formula, a number or a date. The mark itself is marked too,
# so that dropping one mark always gives the text back.
_NEEDS_MARK = re.compile(r"\s*[=+\-@＝＋－＠']|[\t\r\n]|[\d\s.,:/()%eE+-]*\d[\s.)%]*\Z")
_TEXT_FORMULA = re.compile(r'="([^"]*)"')  # the other way that exports keep a cell as text


class BadSheet(Exception):
    """The message gives the cause and the fix."""


class Row(NamedTuple):
    number: int  # as a spreadsheet numbers it
    cells: Sequence[str]  # with the empty ones at the end, which show that a row is too wide

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def width(self) -> int:
        """As far as its last cell that is not empty."""
        return max((at + 1 for at, cell in enumerate(self.cells) if cell), default=0)


class Sheet(NamedTuple):
    rows: Sequence[Row]
    hidden_rows: int = 0  # how many were left out
    hidden_columns: int = 0


def looks_like_a_number(cell: str) -> bool:
    """Enough to find where a list starts. `numbers.normalise` is the judge of each."""
    if len(cell) > 50:
        return False
    cell = trimmed(cell)
    return bool(_NUMBER_LIKE.fullmatch(cell)) and not _DATE_OR_AMOUNT.fullmatch(cell)


def looks_like_a_contact(cell: str) -> bool:
    return looks_like_a_number(cell) or bool(_ADDRESS_LIKE.search(cell[:300]))


def read_file(content: bytes, is_wanted: Callable[[str], bool] = looks_like_a_number) -> Sheet:
    """Of a workbook's sheets, the list is the one that has a wanted cell."""
    if len(content) > MOST_BYTES:
        raise BadSheet(f"The file is over {MOST_BYTES >> 20} MB. Remove the columns not needed.")
    if content.startswith(b"PK\x03\x04"):
        from nuntius.content.xlsx import workbooks  # it builds on this module

        return workbooks.read(content, is_wanted)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise BadSheet("This workbook is old or has a password. Save it as XLSX, with none.")
    return read_text(_decoded(content))


def read_text(text: str) -> Sheet:
    if "\x00" in text:
        raise BadSheet(_NOT_TEXT)
    if named := _NAMED_SEPARATOR.match(text):
        text, separator = text[named.end() :], named[1]
    else:
        separator = max(_SEPARATORS, key=lambda each: _evenness(text, each))
    records = _records(text, separator, strict=True)
    try:
        return Sheet(rows_of(enumerate(records, 1)))
    except csv.Error:
        raise BadSheet(
            "A quotation mark is left open, or is in the middle of a cell, or a cell is far too"
            f" long. Look at line {records.line_num} and those above it."
        ) from None


def rows_of(numbered: Iterable[tuple[int, Sequence[str]]]) -> list[Row]:
    """Without blank rows, the space around cells, or the marks that keep a cell as text."""
    rows = []
    for number, typed in numbered:
        if not any(typed):
            continue
        if trimmed("".join(typed[MOST_COLUMNS:])):
            raise BadSheet(f"Row {number} has more than {MOST_COLUMNS} columns.")
        cells = [cell and _as_shown(cell) for cell in typed[:MOST_COLUMNS]]
        if any(cells):
            rows.append(Row(number, cells))
            check_length(len(rows))
    if not rows:
        raise BadSheet("It has no rows.")
    return rows


def check_length(rows: int) -> None:
    if rows > MOST_ROWS:
        raise BadSheet("It has more than 10,000 rows. Split it into parts.")


def marked(text: str) -> str:
    """With an apostrophe in front, a cell stays text through opening, saving and uploading."""
    return f"'{text}" if _NEEDS_MARK.match(text) else text


def letter_of(column: int) -> str:
    above, last = divmod(column, 26)
    return (letter_of(above - 1) if above else "") + chr(ord("A") + last)


def _decoded(content: bytes) -> str:
    import chardet  # large, and seldom needed

    found = chardet.detect(content, include_encodings=_ENCODINGS, max_bytes=MOST_BYTES)
    try:
        return content.decode(found["encoding"] or "")
    except (LookupError, UnicodeDecodeError):
        raise BadSheet(_NOT_TEXT) from None


def _as_shown(cell: str) -> str:
    cell = canonical(trimmed(cell))
    if cell.startswith("'") and _NEEDS_MARK.match(cell[1:]):
        return cell[1:].strip()
    return kept[1].strip() if (kept := _TEXT_FORMULA.fullmatch(cell)) else cell


def _records(text: str, separator: str, *, strict: bool) -> "_csv.Reader":
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _evenness(text: str, separator: str) -> int:
    """How many of the first rows it splits into the same number of cells."""
    start = islice(_records(text[:50_000], separator, strict=False), 100)
    return max(Counter(len(cells) for cells in start if len(cells) > 1).values(), default=0)
