"""A sheet as headings with rows below them, whatever titles stand above."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import pairwise

from nuntius.content.sheets import Row, letter_of, looks_like_a_contact

HEADER_WITHIN = 20  # rows
OVERFLOW = "It has too many cells. Put quotes around a cell with a comma in it."

# These match a heading's key.
SURELY_NUMBERS = re.compile(
    r"(?!no(phone|mobile)).*(phone|mobile|msisdn).*|(tel|cell|mob|sms)(no|number)?"
)
PERHAPS_NUMBERS = re.compile(r"to|numbers?|recipients?|contacts?(no|number)?|whatsapp(no|number)?")

_NOTES = re.compile(r"(note|remark|comment|reason|detail)s?|")
_SPLIT_AMOUNT = re.compile(r"[-(]?(GH[SC₵¢]?|[₵¢$€£])? ?-?\d{1,3},\d{3}(\.\d+)?\)?", re.IGNORECASE)


class Table:
    def __init__(self, rows: Sequence[Row], is_expected: Callable[[str], object]) -> None:
        """`is_expected` knows the keys of the headings that the caller is looking for."""
        self.header = _header(rows, is_expected)
        start = self.header.number if self.header else 0
        self.above = [row for row in rows if row.number < start]
        self.rows = [row for row in rows if row.number > start]
        width = self.header.width if self.header else max(row.width for row in rows)
        self.headings = [self.header.cell(n) if self.header else "" for n in range(width)]
        self.keys = [key_of(heading) for heading in self.headings]
        lengths = Counter(len(row.cells) for row in self.rows)
        self._usual_length = max(lengths, key=lambda each: (lengths[each], -each), default=0)
        self._is_even = len(lengths) == 1 and len(self.rows) > 1

    def label_of(self, column: int) -> str:
        heading = self.header.cell(column) if self.header else ""
        return " · ".join(filter(None, (letter_of(column), heading[:60])))

    def example_in(self, column: int) -> str:
        return next((row.cell(column)[:60] for row in self.rows if row.cell(column)), "")

    def overflows(self, row: Row) -> bool:
        """Whether the row's cells seem shifted, as by an unquoted comma in a name or an amount."""
        if self.header is None:
            return False
        if len(row.cells) <= len(self.header.cells):
            # In rows typed by hand, a last column that is seldom filled can take the overflow.
            is_longer = len(row.cells) > self._usual_length
            return any(is_longer or self._is_astray(row, at) for at in _second_halves(row))
        if row.width > len(self.headings) or not self._is_even:
            return True
        # Some programs end every row but the headings with a comma, which pushes nothing.
        return bool(_second_halves(row))

    def _is_astray(self, row: Row, column: int) -> bool:
        """Whether the cell looks like the end of a split amount. Two of three signs must agree."""
        key = self.keys[column] if column < len(self.keys) else ""
        has_decimals, is_a_note = "." in row.cell(column), bool(_NOTES.fullmatch(key))
        return has_decimals + is_a_note + (column in self._columns_of_words) >= 2

    @cached_property
    def _columns_of_words(self) -> set[int]:
        lean: Counter[int] = Counter()
        for row in self.rows:
            for column, cell in enumerate(row.cells):
                if cell:
                    lean[column] += 1 if cell[0].isalpha() else -1
        return {column for column, towards_words in lean.items() if towards_words >= 0}


def key_of(heading: str) -> str:
    """Case, spaces, punctuation and accents do not matter."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", heading[:200].casefold())))


def _second_halves(row: Row) -> list[int]:
    """The columns that may hold the end of an amount split at its comma, as in `1` and `200.00`."""
    pairs = enumerate(pairwise(row.cells), 1)
    return [column for column, pair in pairs if _SPLIT_AMOUNT.fullmatch(",".join(pair))]


def _header(rows: Sequence[Row], is_expected: Callable[[str], object]) -> Row | None:
    """The likeliest row that holds no number or address.

    A title may hold the school's own number, so the headings can come below one. There they must
    prove themselves by name, or a person with no number could be taken for them.
    """
    likeliest, best, below_a_contact = None, (0, 0, 0), False
    for row in rows[:HEADER_WITHIN]:
        if any(map(looks_like_a_contact, row.cells)):
            below_a_contact = True
            continue
        keys = [key_of(cell) for cell in row.cells if cell]
        expected = sum(bool(is_expected(key)) for key in keys)
        # A title such as "Phone list" stands alone in its row.
        score = (expected if len(keys) > 1 else 0, len(keys), expected)
        if below_a_contact and not (expected and (score[0] > best[0] or best[1:] <= (1, 0))):
            continue
        if score > best:
            likeliest, best = row, score
    return likeliest
