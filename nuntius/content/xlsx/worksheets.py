"""One sheet of a workbook: where its cells are, and which of them are merged or hidden."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from nuntius.content import sheets
from nuntius.content.sheets import FORMAT_UNSURE, MOST_COLUMNS, BadSheet, Sheet
from nuntius.content.xlsx.parts import TOO_LARGE, Element

MOST_HIDDEN_ROWS = 50_000

_REFERENCE = re.compile(r"([A-Z]{1,3})([0-9]{1,7})")
_LEAST_COST = 10  # characters charged for any cell, so that short cells count towards the limit


class Cell(NamedTuple):
    value: str | None
    kind: str
    style: int
    has_formula: bool
    code: str | None = None  # a number format in place of its style's


def is_shown_text(element: Element) -> bool:
    """A guide to pronunciation is kept with a cell's text, and is no part of it."""
    return element.name == "t" and element.parent != "rPh"


class Worksheet:
    def __init__(
        self,
        name: str,
        elements: Iterable[Element],
        shown: Callable[[Cell], str],
        count: Callable[[int], None],
        rule_codes: Mapping[str, str],
    ) -> None:
        """`count` is told the size of what is kept, and raises when there is too much.

        `rule_codes` has the number formats that conditional rules can apply, by their style.
        """
        self._rule_codes = rule_codes
        self._numbers: dict[int, dict[int, Cell]] = {}  # by column and row, if rules need them
        self._codes_of_rules: set[str] = set()  # for the areas that are about to be named
        self.name, self._shown, self._count = name, shown, count
        self._rows: dict[int, dict[int, str]] = {}  # only the cells that show something
        self._hidden_rows: set[int] = set()
        self._hidden_columns: set[int] = set()
        self._row, self._column = 0, -1
        self._cells: dict[int, str] = {}
        self._row_numbers: dict[int, Cell] = {}
        self._read(elements)

    def texts(self) -> Iterator[str]:
        return (text for cells in self._rows.values() for text in cells.values())

    def as_seen(self) -> Sheet:
        """A hidden column is left empty, so that the others keep their letters."""
        used = {column for cells in self._rows.values() for column in cells}
        columns = [None if at in self._hidden_columns else at for at in range(max(used) + 1)]
        rows = sheets.rows_of(
            (number, ["" if at is None else cells.get(at, "") for at in columns])
            for number, cells in sorted(self._rows.items())
            if number not in self._hidden_rows
        )
        return Sheet(rows, len(self._hidden_rows), len(used & self._hidden_columns))

    def _read(self, elements: Iterable[Element]) -> None:
        runs: list[str] = []
        has_formula = False
        for each in elements:
            if each.name == "c":
                kind, style = each.attributes.get("t", "n"), int(each.attributes.get("s", 0))
                value = "".join(runs) if runs else None
                self._add_cell(each.attributes.get("r"), Cell(value, kind, style, has_formula))
                runs, has_formula = [], False
            elif each.name == "v" or is_shown_text(each):
                runs.append(each.text)
            elif each.name == "f":
                has_formula = True
            elif each.name == "row":
                self._end_row(each)
            else:
                self._read_layout(each)

    def _read_layout(self, element: Element) -> None:
        said = element.attributes
        if element.name == "col" and _is_hidden(element, "width"):
            first, last = int(said["min"]), int(said["max"])
            self._hidden_columns.update(range(max(0, first - 1), min(last, MOST_COLUMNS)))
        elif element.name == "mergeCell":
            self._merge(said["ref"])
        elif element.name == "cfRule" and said.get("dxfId") in self._rule_codes:
            self._codes_of_rules.add(self._rule_codes[said["dxfId"]])
        elif element.name == "conditionalFormatting" and self._codes_of_rules:
            for area in said.get("sqref", "").split():
                self._mark_unsure(area)
            self._codes_of_rules = set()

    def _add_cell(self, reference: str | None, cell: Cell) -> None:
        self._column = _position(reference)[1] if reference else self._column + 1
        if not (text := self._shown(cell)).strip():
            return
        if self._column >= MOST_COLUMNS:
            raise BadSheet(
                f"Column {sheets.letter_of(self._column)} of “{self.name[:40]}” is beyond the"
                f" {MOST_COLUMNS} that a list may have. Clear it."
            )
        self._count(_LEAST_COST + len(text))
        self._cells[self._column] = text
        if self._rule_codes and cell.kind in {"n", "d"}:
            self._row_numbers[self._column] = cell

    def _end_row(self, row: Element) -> None:
        self._row = int(row.attributes.get("r", self._row + 1))
        if self._cells:
            self._rows[self._row] = self._cells
            if _is_hidden(row, "ht"):
                self._hidden_rows.add(self._row)
            if len(self._hidden_rows) > MOST_HIDDEN_ROWS:
                raise BadSheet(TOO_LARGE)
            sheets.check_length(len(self._rows) - len(self._hidden_rows))
        for column, cell in self._row_numbers.items():
            self._numbers.setdefault(column, {})[self._row] = cell
        self._cells, self._row_numbers, self._column = {}, {}, -1

    def _merge(self, area: str) -> None:
        """A cell that spans rows, such as one parent's number for two pupils, is in each."""
        (top, column), (bottom, _) = _corners(area)
        if text := self._rows.get(top, {}).get(column):
            self._count((_LEAST_COST + len(text)) * max(0, bottom - top))
            for number in range(top + 1, bottom + 1):
                if number in self._rows:
                    self._rows[number][column] = text

    def _mark_unsure(self, area: str) -> None:
        """A rule's condition is a formula, so whether it holds for a cell is not known here."""
        (top, left), (bottom, right) = _corners(area)
        for column in range(left, min(right + 1, MOST_COLUMNS)):
            numbers = self._numbers.get(column, {})
            self._count(1 + len(numbers))
            for row in (row for row in numbers if top <= row <= bottom):
                self._count(_LEAST_COST * len(self._codes_of_rules))
                ways = {self._shown(numbers[row]._replace(code=it)) for it in self._codes_of_rules}
                if ways != {self._rows[row][column]}:
                    self._rows[row][column] = FORMAT_UNSURE


def _corners(area: str) -> tuple[tuple[int, int], tuple[int, int]]:
    first, _, last = area.partition(":")
    return _position(first), _position(last or first)


def _is_hidden(element: Element, size: str) -> bool:
    return element.says("hidden") or float(element.attributes.get(size, 1)) == 0


def _position(reference: str) -> tuple[int, int]:
    """B7 is row 7 and column 1."""
    if not (found := _REFERENCE.fullmatch(reference.upper())):
        raise ValueError(reference)
    return int(found[2]), _column_of(found[1])


@lru_cache(maxsize=MOST_COLUMNS)
def _column_of(letters: str) -> int:
    return (_column_of(letters[:-1]) + 1) * 26 + ord(letters[-1]) - ord("A") if letters else -1
