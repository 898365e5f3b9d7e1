"""Rows from an XLSX file. It is measured first, since a small file can unpack without end."""

import io
import re
import zipfile
import zlib
from datetime import date, datetime, time
from xml.parsers import expat

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from nuntius.content import sheets
from nuntius.content.sheets import BadSheet, Row

MOST_UNPACKED = 40 * 1024 * 1024
LAST_ROW = 2 * sheets.MOST_ROWS  # blank ones count here
MOST_CHARACTERS = 200_000_000  # were every cell to hold the longest text

_PART = re.compile(r"(xl|_rels)/.*\.(xml|rels)|_rels/\.rels|\[Content_Types\]\.xml", re.IGNORECASE)
_REFERENCE = re.compile(r"([A-Za-z]{0,3})([0-9]{1,7})")
_DAMAGED = (
    *(zipfile.BadZipFile, zlib.error, expat.ExpatError, CalamineError),
    *(EOFError, LookupError, OSError, OverflowError, RuntimeError, ValueError),
)
_TOO_LARGE = "The workbook is too large once unpacked. Copy the list alone into a new one."


def read(content: bytes) -> list[Row]:
    """The one visible sheet that holds numbers."""
    try:
        workbook = CalamineWorkbook.from_filelike(_measured(content))
        grids = {
            each.name: workbook.get_sheet_by_name(each.name).to_python(skip_empty_area=False)
            for each in workbook.sheets_metadata
            if each.visible == SheetVisibleEnum.Visible
        }
    except _DAMAGED:
        raise BadSheet("The file cannot be read as a workbook. Save it as XLSX or CSV.") from None
    texts = {name: [list(map(_shown, row)) for row in grid] for name, grid in grids.items()}
    lists = [
        name
        for name, grid in texts.items()
        if any(sheets.looks_like_a_number(cell) for row in grid for cell in row)
    ]
    if len(lists) > 1:
        named = " and ".join(f"“{name[:40]}”" for name in lists[:2])
        raise BadSheet(f"The sheets {named} both hold numbers. Keep only the one to send to.")
    chosen = texts[lists[0]] if lists else next(filter(None, texts.values()), [])
    return sheets.rows_of(enumerate(chosen, 1))


def _shown(value: object) -> str:
    """A cell's own format is not read, so a date is written in a way that nobody can mistake."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, datetime) and value.time() != time():
        return f"{_shown(value.date())} {_shown(value.time())}"
    if isinstance(value, date):
        return f"{value.day} {value:%b %Y}"
    if isinstance(value, time):
        return f"{value:%H:%M}"
    return str(value).replace("\x00", "")


def _measured(content: bytes) -> io.BytesIO:
    """A copy with only the parts that have been measured, so no stated size need be believed."""
    copy, gauge = io.BytesIO(), _Gauge()
    with zipfile.ZipFile(io.BytesIO(content)) as given, zipfile.ZipFile(copy, "w") as kept:
        parts = {each.filename: each for each in given.infolist() if _PART.fullmatch(each.filename)}
        if sum(part.file_size for part in parts.values()) > MOST_UNPACKED:
            raise BadSheet(_TOO_LARGE)
        for name, part in parts.items():
            if part.compress_type not in {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
                raise zipfile.BadZipFile
            with given.open(part) as packed:
                xml = packed.read(part.file_size)
            gauge.measure(xml)
            kept.writestr(name, xml)
    copy.seek(0)
    return copy


class _Gauge:
    """The reader fills the whole rectangle around a sheet's values, and copies shared texts."""

    def __init__(self) -> None:
        self._row = self._column = self._values = self._length = self._longest = self._area = 0

    def measure(self, xml: bytes) -> None:
        self._row = self._column = self._height = self._width = 0
        parser = expat.ParserCreate()
        parser.StartElementHandler, parser.CharacterDataHandler = self._start, self._text
        parser.StartDoctypeDeclHandler = self._refuse
        parser.Parse(xml, True)
        self._area += self._height * self._width
        too_wide = self._area > LAST_ROW * sheets.MOST_COLUMNS
        if too_wide or self._values * self._longest > MOST_CHARACTERS:
            self._refuse()

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        match tag.rpartition(":")[2]:
            case "row":
                self._row, self._column = int(attributes.get("r", self._row + 1)), 0
            case "c":
                self._move_to(attributes.get("r"))
            case "v" | "is":
                self._note_value()
            case "si":
                self._length = 0
            case "sst" if int(attributes.get("uniqueCount", 0)) > MOST_UNPACKED // 10:
                self._refuse()

    def _move_to(self, reference: str | None) -> None:
        self._length = 0
        if reference is None:
            self._column += 1
            return
        if not (found := _REFERENCE.fullmatch(reference)):
            raise ValueError(reference)
        self._row, self._column = int(found[2]), 0
        for letter in found[1].upper():
            self._column = self._column * 26 + ord(letter) - ord("A") + 1

    def _note_value(self) -> None:
        if self._row > LAST_ROW or self._column > sheets.MOST_COLUMNS:
            cell = f"{sheets.letter_of(max(0, self._column - 1))}{self._row}"
            raise BadSheet(
                f"Cell {cell} is beyond a list of 10,000 rows and {sheets.MOST_COLUMNS} columns."
                " Clear it, or split the list."
            )
        self._values += 1
        self._height, self._width = max(self._height, self._row), max(self._width, self._column)

    def _text(self, text: str) -> None:
        self._length += len(text)
        self._longest = max(self._longest, self._length)

    def _refuse(self, *_: object) -> None:
        raise BadSheet(_TOO_LARGE)
