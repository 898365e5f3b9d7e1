"""Reads the monthly books, and the trials of accounts. Both outlive the texts."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import Any, Literal, NamedTuple

from sqlalchemy import (
    BigInteger,
    ColumnElement,
    SQLColumnExpression,
    cast,
    func,
    literal,
    null,
    select,
)

from nuntius.credit.lots import Lot
from nuntius.database import run
from nuntius.identity import twins
from nuntius.sms import books
from nuntius.sms.books import Total
from nuntius.sms.trials.records import Trial

Category = Literal[books.Category, "trial"]
By = Literal["client", "account", "country", "product"]
Key = int | str  # a client's or product's ID, or an account's name or a country's code

MAY_BE_BILLED = Trial.taken != "no"

_IS_LIVE = twins.is_live(Total.organisation_id)
_NOBODY = literal(0)  # a trial is for no client and no product
_COLUMNS: dict[By, tuple[SQLColumnExpression[Key], SQLColumnExpression[Key]]] = {
    "client": (Total.organisation_id, _NOBODY),
    "account": (Total.account, Trial.account),
    "country": (Total.country, Trial.country),
    "product": (Total.product_id, _NOBODY),
}


class Entry(NamedTuple):
    """Texts that are alike in their cost's currency and in what their credit was bought for."""

    category: Category | None  # None in a sum of every category
    cost_currency: str  # empty if their cost is not known
    lot_currency: str | None  # None if their credit was a gift, or they used none
    lot_price: int
    lot_tax: int
    lot_credits: int
    texts: int
    segments: int
    cost: int  # in millionths
    credits: int


class Uncosted(NamedTuple):
    account: str
    country: str
    texts: int


def of_month(month: str) -> list[Entry]:
    """A month's entries with no breakdown, which is far less work when only sums are needed."""
    return [entry for _, entry in chain(_booked(month, None), _tried(month, _NOBODY))]


def divided(month: str, by: By) -> dict[Key, list[Entry]]:
    in_books, in_trials = _COLUMNS[by]
    by_key = defaultdict(list)
    for key, entry in chain(_booked(month, in_books), _tried(month, in_trials)):
        by_key[key].append(entry)
    return by_key


def without_a_cost(month: str) -> list[Uncosted]:
    """The most texts first."""
    where = (Total.account, Total.country)
    booked = select(*where, summed(Total.texts)).filter_by(month=month, currency="").where(_IS_LIVE)
    texts = Counter({(account, to): count for account, to, count in run(booked.group_by(*where))})
    tried = select(Trial.account, Trial.country).filter_by(month=month, cost=None)
    texts.update((account, to) for account, to in run(tried.where(MAY_BE_BILLED)))
    found = (Uncosted(*place, count) for place, count in texts.items() if count)
    return sorted(found, key=lambda it: (-it.texts, it))


def has_more_rows_than(count: int, first: str, last: str) -> bool:
    within = select(Total.month).where(Total.month.between(first, last), _IS_LIVE)
    return run(within.offset(count).limit(1)).first() is not None


def first_month() -> str | None:
    booked = select(Total.month).where(_IS_LIVE).order_by(Total.month).limit(1)
    firsts = (run(first).scalar() for first in (booked, select(func.min(Trial.month))))
    return min(filter(None, firsts), default=None)


def summed(column: SQLColumnExpression[int]) -> ColumnElement[int]:
    """Cast, since PostgreSQL sums whole numbers to a decimal."""
    return cast(func.coalesce(func.sum(column), 0), BigInteger)


def _booked(month: str, key: SQLColumnExpression[Key] | None) -> Iterator[tuple[Key, Entry]]:
    """Group by lot, then by price. Most lots are one of a few packs, so few rows are left."""
    names = ("texts", "segments", "cost", "credits")
    sums = (summed(getattr(Total, name)).label(name) for name in names)
    alike: list[SQLColumnExpression[Any]] = [Total.lot_id, Total.currency]
    if key is None:
        query = select(*alike, _NOBODY.label("key"), null().label("category"), *sums)
    else:
        alike += [key.label("key"), Total.category]
        query = select(*alike, *sums)
    by_lot = query.where(Total.month == month, _IS_LIVE).group_by(*alike).subquery()
    its = by_lot.c
    priced = (its.key, its.category, its.currency, Lot.currency, Lot.price, Lot.tax, Lot.credits)
    by_price = select(*priced, *(summed(its[name]) for name in names)).group_by(*priced)
    for found, *values in run(by_price.outerjoin_from(by_lot, Lot, Lot.id == its.lot_id)):
        entry = Entry._make(values)
        if entry.texts or entry.credits:  # a text that changes leaves a row of zeros behind
            yield found, entry


def _tried(month: str, key: SQLColumnExpression[Key]) -> Iterator[tuple[Key, Entry]]:
    query = select(key, Trial.cost_currency, Trial.segments, Trial.cost)
    for found, currency, segments, cost in run(query.where(Trial.month == month, MAY_BE_BILLED)):
        yield found, Entry("trial", currency or "", None, 0, 0, 0, 1, segments, cost or 0, 0)
