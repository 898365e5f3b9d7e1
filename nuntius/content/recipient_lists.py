"""What a sheet's rows mean: which is the header, which column holds numbers, which each token."""

import re
from collections.abc import Sequence
from itertools import takewhile

from nuntius.content.segments import with_plain_lookalikes
from nuntius.content.sheets import Row, letter_of, looks_like_a_number

HEADER_WITHIN = 20  # rows

_SURELY_NUMBERS = re.compile(r".*(phone|mobile|msisdn).*|(tel|cell|mob|sms)(no|number)?")
_PERHAPS_NUMBERS = re.compile(r"to|numbers?|recipients?|contacts?(no|number)?")
# What a spreadsheet saves or copies for a formula that failed, or for a column too narrow.
_NO_VALUE = re.compile(r"#(N/A|NAME\?|(DIV/0|VALUE|REF|NUM|NULL|SPILL|CALC|ERROR)!|#{2,})")


class RecipientList:
    def __init__(self, rows: Sequence[Row], tokens: Sequence[str], chosen: int | None) -> None:
        """`chosen` is the column of numbers, once a person has said which it is."""
        self.header = _header(rows, tokens)
        start = self.header.number if self.header else 0
        self.rows = [row for row in rows if row.number > start]
        width = len(self.header.cells) if self.header else max(len(row.cells) for row in rows)
        self.headings = [self.header.cell(n) if self.header else "" for n in range(width)]
        self.number_column = chosen if chosen in range(width) else self._only_number_column()
        self.token_columns: dict[str, int] = {}
        self.faults: list[str] = []
        for token in tokens:
            self._place(token)

    def _only_number_column(self) -> int | None:
        """None if there is any doubt."""
        if self.header is None:
            return 0 if len(self.headings) == 1 else None
        keys = [_key(heading) for heading in self.headings]
        for names in (_SURELY_NUMBERS, _PERHAPS_NUMBERS):
            if found := [column for column, key in enumerate(keys) if names.fullmatch(key)]:
                return found[0] if len(found) == 1 else None
        return None

    def _place(self, token: str) -> None:
        found = [n for n, each in enumerate(self.headings) if each and _key(each) == _key(token)]
        if len(found) == 1:
            self.token_columns[token] = found[0]
        elif found:
            letters = " and ".join(map(letter_of, found))
            self.faults.append(f"Columns {letters} have the same heading, “{token}”. Keep one.")
        else:
            self.faults.append(f"The wording has {{{token}}}, and no column is headed “{token}”.")

    def label_of(self, column: int) -> str:
        return " · ".join(filter(None, (letter_of(column), self.headings[column][:60])))

    def example_in(self, column: int) -> str:
        return next((row.cell(column)[:60] for row in self.rows if row.cell(column)), "")

    def values_of(self, row: Row) -> dict[str, str]:
        """An empty or failed cell gives no value, so that nobody is sent a text with a gap."""
        values = {
            # A spreadsheet curls an apostrophe unasked, and one of those can double a text's price.
            token: with_plain_lookalikes(row.cell(column))
            for token, column in self.token_columns.items()
            if not _NO_VALUE.fullmatch(row.cell(column))
        }
        return {token: value for token, value in values.items() if value}

    def overflows(self, row: Row) -> bool:
        """As when a comma in a name has pushed every later cell along."""
        return len(row.cells) > len(self.headings)


def _header(rows: Sequence[Row], tokens: Sequence[str]) -> Row | None:
    """The likeliest of the rows above the first number."""
    wanted = set(map(_key, tokens))

    def likelihood(row: Row) -> tuple[int, int, bool]:
        keys = [_key(cell) for cell in row.cells if cell]
        named = any(_SURELY_NUMBERS.fullmatch(k) or _PERHAPS_NUMBERS.fullmatch(k) for k in keys)
        return len(wanted.intersection(keys)), len(keys), named

    above = takewhile(lambda row: not any(map(looks_like_a_number, row.cells)), rows)
    return max(list(above)[:HEADER_WITHIN], key=likelihood, default=None)


def _key(heading: str) -> str:
    return "".join(filter(str.isalnum, heading[:200].casefold()))
