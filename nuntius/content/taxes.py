"""The taxes that a price includes: reading their rates, and finding their amounts. No floats."""

import json
import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

MOST_TAXES = 8
LONGEST_NAME = 60
LONGEST_LIST = 800  # characters
MOST_PLACES = 4

_EXAMPLE = "such as VAT 15%, NHIL 2.5%"
_NOTHING = {"none", "null", "-"}  # the last two are how `setting list` shows it
_DECIMAL_COMMA = re.compile(r"(?:[0-9] *, *|(?<!\S),)[0-9]")
_BETWEEN_TAXES = re.compile(r"[,;\r\n]|(?<=%) +(?:and|&|\+) ")
_RATE = r"(?P<rate>[-−–]?[0-9]*\.?[0-9]+) ?"
_BEFORE_RATE = r"(?: ?[=:@] ?| [-–—] | at | ?(?P<bracket>\() ?| |(?<=[^\W\d]{2})(?=[0-9.]+ ?%))"
_RATE_LAST = re.compile(rf"(?P<name>.+?){_BEFORE_RATE}{_RATE}(?P<percent>%)?(?(bracket) ?\))\.?")
_RATE_FIRST = re.compile(rf"{_RATE}(?P<percent>%) ?(?P<name>.+)")
_NAME = re.compile(r"(?=.*[^\W\d])\w[^,;%=:@]*(?<![-–—(])(?<! at)")
# In "VAT 15 NHIL 2.5%" or "NHIL 2 5%", the first number is no part of a name.
_STRAY_RATE = re.compile(r"(?<!\S)[0-9]{1,2}(?:[^\w\s][0-9]*)?(?!\S)|%")


class Tax(NamedTuple):
    name: str
    rate: Decimal  # per cent of the amount before tax

    def __str__(self) -> str:
        """Such as "NHIL 2.5%", which `read` takes back."""
        return f"{self.name} {self.rate.normalize():f}%"


Amounts = dict[Tax, int]  # in subunits


def included_in(price: int, taxes: Sequence[Tax]) -> Amounts:
    """Every rate applies to the same amount before tax, which is what the taxes leave."""
    whole = 100 + sum(Fraction(tax.rate) for tax in taxes)
    return _shares_of(price, ((tax, Fraction(tax.rate) / whole) for tax in taxes))


def refunded_with(refund: int, price: int, charged: Amounts) -> Amounts:
    """In proportion to what was charged, so that a whole refund undoes each tax exactly."""
    shares = ((tax, Fraction(amount, price)) for tax, amount in charged.items())
    return _shares_of(min(refund, price), shares)


def _shares_of(subunits: int, shares: Iterable[tuple[Tax, Fraction]]) -> Amounts:
    """Each is rounded by itself, half up, so that equal rates give equal amounts."""
    amounts: Amounts = {}
    for tax, share in shares:
        left = subunits - sum(amounts.values())  # of a few subunits, rounding up could take more
        amounts[tax] = min(left, math.floor(subunits * share + Fraction(1, 2)))
    return amounts


def read(typed: object) -> tuple[Tax, ...]:
    """From a list as people write it, or as JSON. Raises ValueError at anything doubtful."""
    if isinstance(typed, str):
        if len(typed) > LONGEST_LIST:
            raise ValueError(f"It may be {LONGEST_LIST} characters at most.")
        typed = typed.strip()
        if typed.lower() in _NOTHING:
            return ()
        if typed.startswith(("[", "{")):
            typed = _from_json(typed)
    taxes: dict[str, Tax] = {}
    for tax in map(_tax, _entries(typed)):
        if taxes.setdefault(tax.name.casefold(), tax) is not tax:
            raise ValueError(f"{tax.name} is there twice. Give each tax once.")
    if len(taxes) > MOST_TAXES:
        raise ValueError(f"That is {len(taxes)} taxes, and there may be {MOST_TAXES} at most.")
    return tuple(taxes.values())


def _from_json(typed: str) -> object:
    """Numbers stay as they were written, and an object becomes lines, so a repeated key is seen."""
    try:
        return json.loads(typed, parse_float=str, parse_int=str, object_pairs_hook=_as_lines)
    except json.JSONDecodeError as error:
        raise ValueError(f"It starts as JSON does, but is not JSON: {error.msg}.") from None


def _as_lines(pairs: list[tuple[str, object]]) -> str:
    if sorted(key for key, _ in pairs) == ["name", "rate"]:
        pairs = [(_text(dict(pairs)["name"]), dict(pairs)["rate"])]
    return "\n".join(f"{name}={_text(rate)}" for name, rate in pairs)


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError(f"Give each tax as a name and a rate, {_EXAMPLE}.")
    return value


def _entries(typed: object) -> Iterator[str]:
    for each in typed if isinstance(typed, list) else [typed]:
        text = unicodedata.normalize("NFKC", _text(each)).replace("\t", " ")
        if _DECIMAL_COMMA.search(text):
            raise ValueError("A comma goes between taxes. Write a rate with a point, such as 2.5%.")
        yield from filter(None, (" ".join(part.split()) for part in _BETWEEN_TAXES.split(text)))


def _tax(entry: str) -> Tax:
    if not entry.isprintable():
        raise ValueError("It holds a character that cannot be printed.")
    found = _RATE_LAST.fullmatch(entry) or _RATE_FIRST.fullmatch(entry)
    if found and _STRAY_RATE.search(found["name"]):
        raise ValueError(
            f"“{entry}” seems to hold two rates. Put a comma between taxes,"
            " and join a number to its name, as in COVID-19."
        )
    if not found or not _NAME.fullmatch(name := found["name"]):
        raise ValueError(f"“{entry}” is not a name and a rate, {_EXAMPLE}.")
    if len(name) > LONGEST_NAME:
        raise ValueError(f"The name of a tax may be {LONGEST_NAME} characters at most.")
    return Tax(name, _rate(name, found["rate"], has_percent_sign=bool(found["percent"])))


def _rate(name: str, typed: str, *, has_percent_sign: bool) -> Decimal:
    rate = Decimal(re.sub("[−–]", "-", typed))
    if not 0 < rate <= 100:
        raise ValueError(f"The rate of {name} must be above 0% and at most 100%, not {typed}%.")
    if rate != round(rate, MOST_PLACES):
        raise ValueError(f"The rate of {name} may have {MOST_PLACES} decimal places at most.")
    if rate < 1 and not has_percent_sign:
        either = f"{rate:f}% or {rate.scaleb(2):f}%"
        raise ValueError(f"The rate of {name} could be {either}. Write it with a % sign.")
    return rate
