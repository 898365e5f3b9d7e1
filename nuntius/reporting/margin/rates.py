"""Exchange rates, which staff give for one month at a time."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Annotated

from pydantic import BeforeValidator, ValidationInfo, field_validator
from sqlalchemy import select
from sqlalchemy.orm import Mapped, mapped_column

from nuntius.content import money
from nuntius.database import Base, db, run, transaction, upsert
from nuntius.errors import NotFound
from nuntius.fields import CurrencyCode, Input, Month
from nuntius.identity import audit
from nuntius.reporting.margin.amounts import Amounts


class Rate(Base):
    """One `base` is worth `rate` of `quote`."""

    __tablename__ = "exchange_rates"

    month: Mapped[str] = mapped_column(primary_key=True)
    # The same either way round, so that a rate and its inverse can never both be kept.
    pair: Mapped[str] = mapped_column(primary_key=True)
    base: Mapped[str]
    quote: Mapped[str]
    rate: Mapped[str]  # a decimal, as text, since SQLite would make a float of a number

    def __str__(self) -> str:
        return f"1 {self.base} = {self.rate} {self.quote}"


class Pair(Input):
    month: Month
    base: CurrencyCode
    quote: CurrencyCode

    @field_validator("quote")
    @classmethod
    def _differs(cls, quote: str, checked: ValidationInfo) -> str:
        if quote == checked.data.get("base"):
            raise ValueError("A rate is between two different currencies.")
        return quote

    @property
    def key(self) -> dict[str, str]:
        return {"month": self.month, "pair": " ".join(sorted([self.base, self.quote]))}


class NewRate(Pair):
    rate: Annotated[Decimal, BeforeValidator(lambda typed: money.rate_in(str(typed)))]


class Exchange:
    """Turns money into one currency, at one month's rates. It never goes through a third."""

    def __init__(self, currency: str, rates: Iterable[Rate]) -> None:
        self.currency = currency
        self._rates: dict[str, Rate] = {}
        self._worth = {currency: Fraction(1)}
        for it in rates:
            if it.quote == currency:
                self._rates[it.base], self._worth[it.base] = it, Fraction(it.rate)
            elif it.base == currency:
                self._rates[it.quote], self._worth[it.quote] = it, 1 / Fraction(it.rate)

    def convert(self, amounts: Amounts) -> Amounts:
        """What has no rate stays in its own currency."""
        return Amounts(
            (self.currency, amount * self._worth[code]) if code in self._worth else (code, amount)
            for code, amount in amounts
        )

    def rates_for(self, currencies: Iterable[str]) -> list[Rate]:
        return [self._rates[code] for code in sorted(currencies) if code in self._rates]

    def lacks(self, currencies: Iterable[str]) -> list[str]:
        return sorted(code for code in currencies if code not in self._worth)


def every(month: str | None = None) -> Sequence[Rate]:
    """The latest month first."""
    query = select(Rate).filter_by(month=month) if month else select(Rate)
    return db.session.scalars(query.order_by(Rate.month.desc(), Rate.pair)).all()


def stored(pair: Pair) -> Rate | None:
    """The stored rate between two currencies, whichever way round it was given."""
    return db.session.get(Rate, pair.key)


def find(pair: Pair) -> Rate:
    if rate := stored(pair):
        return rate
    raise NotFound(f"There is no rate between {pair.base} and {pair.quote} for {pair.month}.")


@transaction()
def set_rate(new: NewRate, actor: str) -> Rate:
    """It replaces the month's rate between those currencies, whichever way round that was."""
    before = _described(there) if (there := stored(new)) else None
    given = {"base": new.base, "quote": new.quote, "rate": f"{new.rate:f}"}
    insert = upsert(Rate).values(**new.key, **given)
    run(insert.on_conflict_do_update(index_elements=list(new.key), set_=given))
    rate = db.session.get_one(Rate, new.key, populate_existing=True)
    if _described(rate) != before:
        audit.record(actor, "rate.set", new.month, before=before, after=_described(rate))
    return rate


@transaction()
def remove(pair: Pair, actor: str) -> None:
    rate = find(pair)
    audit.record(actor, "rate.removed", pair.month, before=_described(rate))
    db.session.delete(rate)


def _described(rate: Rate) -> dict[str, object]:
    return {"rate": str(rate)}
