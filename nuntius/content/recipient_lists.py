"""A list for a bulk send: which column holds the numbers, and which fills each place."""

import re
from collections.abc import Sequence

from nuntius.content.sheets import (
    FORMAT_UNSURE,
    NOT_CALCULATED,
    Row,
    letter_of,
    looks_like_a_number,
)
from nuntius.content.tables import PERHAPS_NUMBERS, SURELY_NUMBERS, Table, key_of

MOST_TITLES_WITH_A_NUMBER = 2  # more rows than this with a number are recipients, not titles

_UNREAD = {
    NOT_CALCULATED: "Its formula has no saved result. Open the file in a spreadsheet, and save it.",
    FORMAT_UNSURE: "A conditional rule sets its number format. Clear the rule, or save as CSV.",
}
# What a spreadsheet saves or copies for a formula that failed, or for a column too narrow.
_NO_VALUE = re.compile(r"#(N/A|NAME\?|(DIV/0|VALUE|REF|NUM|NULL|SPILL|CALC|ERROR)!|#{2,})|Err:\d+")
# Excel's plain CSV writes a question mark for ₵, ɛ and ɔ.
_LOST_CHARACTER = re.compile(r"[^/=]*?(\ufffd|GH\?|(?<![^\w\s])\?\w)[^/=]*")


class RecipientList(Table):
    def __init__(self, rows: Sequence[Row], names: Sequence[str], chosen: int | None) -> None:
        """`names` are those in braces. `chosen` is the column of numbers, if a person has said."""
        wanted = set(map(key_of, names)) - {""}
        super().__init__(rows, lambda key: key in wanted or _names_numbers(key))
        is_chosen = chosen in range(len(self.headings))
        self.number_column = chosen if is_chosen else self._only_number_column()
        self.token_columns: dict[str, int] = {}
        self.unplaced: list[str] = []  # the names that head no column
        self.faults: list[str] = []
        self.titles_with_a_number = [
            row.number for row in self.above if any(map(looks_like_a_number, row.cells))
        ]
        if self.header and len(self.titles_with_a_number) > MOST_TITLES_WITH_A_NUMBER:
            self.faults.append(
                f"{len(self.titles_with_a_number)} rows with a number stand above the headings in"
                f" row {self.header.number}. Keep one row of headings, above everyone."
            )
        for name in names:
            self._place(name)

    def _only_number_column(self) -> int | None:
        """None if there is any doubt."""
        if self.header is None:
            return 0 if len(self.headings) == 1 else None
        for names in (SURELY_NUMBERS, PERHAPS_NUMBERS):
            if found := [column for column, key in enumerate(self.keys) if names.fullmatch(key)]:
                return found[0] if len(found) == 1 else None
        return None

    def _place(self, name: str) -> None:
        found = [column for column, key in enumerate(self.keys) if key and key == key_of(name)]
        if len(found) == 1:
            self.token_columns[name] = found[0]
        elif found:
            letters = " and ".join(map(letter_of, found))
            self.faults.append(f"Columns {letters} have the same heading, “{name}”. Keep one.")
        else:
            self.unplaced.append(name)

    def values_of(self, row: Row) -> dict[str, str]:
        return {name: row.cell(column) for name, column in self.token_columns.items()}

    def unusable_cells(self, row: Row) -> dict[int, str]:
        """Why each cell is unusable, by column, so that no text goes with a gap or an error."""
        found = {at: _why_unusable(row.cell(at)) for at in self.token_columns.values()}
        if self.number_column is not None and row.cell(self.number_column) in _UNREAD:
            found[self.number_column] = _UNREAD[row.cell(self.number_column)]
        return {column: why for column, why in found.items() if why}


def _names_numbers(key: str) -> bool:
    return bool(SURELY_NUMBERS.fullmatch(key) or PERHAPS_NUMBERS.fullmatch(key))


def _why_unusable(cell: str) -> str | None:
    if not cell:
        return "It is empty, and the wording needs it."
    if cell in _UNREAD:
        return _UNREAD[cell]
    if _NO_VALUE.fullmatch(cell):
        return "It shows an error in place of a value."
    if _LOST_CHARACTER.fullmatch(cell[:200]):
        return "A character such as ₵ or ɛ was lost in saving. Save the file as XLSX."
    return None
