"""Amounts as people read and type them. None is ever a float.

Payments are kept in subunits, of which each `Currency` has a hundred. What a text costs is often
less than one subunit, and may be in any currency, so it is kept in millionths.
"""

import re
from decimal import Decimal
from functools import cache
from typing import Literal, NamedTuple

from babel.numbers import list_currencies

Currency = Literal["GHS", "NGN", "KES", "ZAR", "USD"]

# No group of thousands follows a 0, so a decimal comma, as in 0,032, is never read as 32.
_TYPED = re.compile(r"(?=\.?[0-9])([0-9]{0,12}|[1-9][0-9]{0,2}(?:,[0-9]{3}){1,3})(?:\.([0-9]+))?")
_currencies = cache(list_currencies)


class Money(NamedTuple):
    amount: Decimal
    currency: str  # ISO 4217

    def __str__(self) -> str:
        """With two decimal places, or as many more as it has: "GHS 0.032"."""
        whole, _, fraction = f"{self.amount:,f}".partition(".")
        return f"{self.currency} {whole}.{fraction.rstrip('0').ljust(2, '0')}"


def is_currency(code: str) -> bool:
    return code in _currencies()


def in_units(subunits: int) -> Decimal:
    return Decimal(subunits).scaleb(-2)


def written(subunits: int, currency: str) -> str:
    """Such as "GHS 1,250.00"."""
    return str(Money(in_units(subunits), currency))


def for_each(subunits: int, currency: str, count: int) -> str:
    """The price of one of `count`, which is often a fraction of a subunit: "GHS 0.045"."""
    return str(Money(round(in_units(subunits) / count, 4), currency))


def subunits_in(typed: str) -> int:
    """From "1,250.5" to 125050."""
    return _scaled(typed, 2, "It must be an amount, such as 50 or 1,250.00.")


def millionths_in(typed: str) -> int:
    """From "0.032" to 32000."""
    return _scaled(typed, 6, "It must be an amount with up to six decimal places, such as 0.032.")


def rate_in(typed: str) -> Decimal:
    """An exchange rate, with the decimal places that were typed."""
    if "," in typed and "." not in typed:  # 15,200 is a likely rate, and so is 15.200
        raise ValueError("Write it with a decimal point or with no comma, such as 15.20 or 1550.")
    otherwise = "It must be a number above 0 with up to 12 decimal places, such as 15.20."
    if not _scaled(typed, 12, otherwise):
        raise ValueError(otherwise)
    return Decimal(typed.strip().replace(",", ""))


def from_millionths(millionths: int) -> Decimal:
    return Decimal(millionths).scaleb(-6)


def _scaled(typed: str, places: int, otherwise: str) -> int:
    found = _TYPED.fullmatch(typed.strip())
    if found is None or len(fraction := found[2] or "") > places:
        raise ValueError(otherwise)
    return int(found[1].replace(",", "") + fraction.ljust(places, "0"))
