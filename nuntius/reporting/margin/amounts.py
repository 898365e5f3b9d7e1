"""Sums of money in several currencies. They are exact, and are rounded only to be shown."""

from collections.abc import Collection, Iterable, Iterator
from decimal import Decimal
from fractions import Fraction

from nuntius.content.money import Money

FINEST = 6  # decimal places, as a cost is kept


class Amounts:
    """A sum for each currency. One that comes to nothing is left out."""

    __slots__ = ("_sums",)

    def __init__(self, parts: Iterable[tuple[str, Fraction]] = ()) -> None:
        sums: dict[str, Fraction] = {}
        for currency, amount in parts:
            sums[currency] = sums[currency] + amount if currency in sums else amount
        self._sums = {currency: sums[currency] for currency in sorted(sums) if sums[currency]}

    def __iter__(self) -> Iterator[tuple[str, Fraction]]:
        return iter(self._sums.items())

    def __bool__(self) -> bool:
        return bool(self._sums)

    def __sub__(self, other: "Amounts") -> "Amounts":
        return Amounts([*self, *((currency, -amount) for currency, amount in other)])

    @property
    def currencies(self) -> set[str]:
        return set(self._sums)

    def of(self, currency: str) -> Fraction:
        return self._sums.get(currency, Fraction())

    def outside(self, currencies: Collection[str]) -> "Amounts":
        return Amounts(part for part in self if part[0] not in currencies)

    def decimals(self) -> dict[str, Decimal]:
        """For programs and spreadsheets: two decimal places, or as many of six as it needs."""
        return {currency: _shortest(rounded(amount, FINEST)) for currency, amount in self}

    def written(self) -> list[str]:
        """For people: two decimal places, unless that would show something as nothing."""
        return [
            str(Money(rounded(amount, 2) or rounded(amount, FINEST), currency))
            for currency, amount in self
        ]

    def __str__(self) -> str:
        return " and ".join(self.written()) or "0.00"


def at_price(credits: int, lot_price: int, lot_credits: int) -> Fraction:
    """What some of a lot's credits were bought for. Its price is in subunits."""
    return Fraction(credits * lot_price, lot_credits * 100)


def rounded(amount: Fraction, places: int) -> Decimal:
    """A half goes away from zero, as on an invoice."""
    whole = int(abs(amount) * 10**places + Fraction(1, 2))
    return Decimal(f"{whole if amount > 0 else -whole}e-{places}")


def _shortest(amount: Decimal) -> Decimal:
    whole, _, fraction = f"{amount:f}".partition(".")
    return Decimal(f"{whole}.{fraction.rstrip('0').ljust(2, '0')}")
