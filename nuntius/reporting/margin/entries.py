"""Reads the monthly books. They outlive the texts, so nothing here reads a text."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Literal, NamedTuple

from sqlalchemy import BigInteger, ColumnElement, SQLColumnExpression, cast, func, select

from nuntius.credit.lots import Lot
from nuntius.database import run
from nuntius.sms import books
from nuntius.sms.books import Total

Category = books.Category
By = Literal["client", "account", "country", "product"]
Key = int | str  # a client's or product's ID, or an account's name or a country's code

_COLUMNS: dict[str, SQLColumnExpression[Key]] = {
    "client": Total.organisation_id,
    "account": Total.account,
    "country": Total.country,
    "product": Total.product_id,
}


class Entry(NamedTuple):
    """Texts that are alike in their cost's currency and in what their credit was bought for."""

    category: Category
    cost_currency: str  # empty if their cost is not known
    lot_currency: str | None  # None if their credit was a gift, or they used none
    lot_price: int
    lot_credits: int
    texts: int
    segments: int
    cost: int  # in millionths
    credits: int


class Uncosted(NamedTuple):
    account: str
    country: str
    texts: int


def of_month(month: str, by: By) -> dict[Key, list[Entry]]:
    return _grouped(_COLUMNS[by], Total.month == month)


def by_month(first: str, last: str) -> dict[Key, list[Entry]]:
    return _grouped(Total.month, Total.month.between(first, last))


def without_a_cost(month: str) -> list[Uncosted]:
    """The most texts first."""
    where = (Total.account, Total.country)
    query = select(*where, summed(Total.texts)).filter_by(month=month, currency="").group_by(*where)
    found = (Uncosted(*row) for row in run(query))
    return sorted((it for it in found if it.texts), key=lambda it: (-it.texts, it))


def first_month() -> str | None:
    return run(select(func.min(Total.month))).scalar()


def summed(column: SQLColumnExpression[int]) -> ColumnElement[int]:
    """PostgreSQL's own sum of whole numbers is a decimal."""
    return cast(func.coalesce(func.sum(column), 0), BigInteger)


def _grouped(key: SQLColumnExpression[Key], within: ColumnElement[bool]) -> dict[Key, list[Entry]]:
    # Most lots are one of a few packs, so grouping by price leaves few rows to add up exactly.
    alike = (key, Total.category, Total.currency, Lot.currency, Lot.price, Lot.credits)
    sums = map(summed, (Total.texts, Total.segments, Total.cost, Total.credits))
    query = select(*alike, *sums).outerjoin_from(Total, Lot, Lot.id == Total.lot_id)
    return _by_key(run(query.where(within).group_by(*alike)))


def _by_key(rows: Iterable[tuple[Key, ...]]) -> dict[Key, list[Entry]]:
    grouped = defaultdict(list)
    for key, *values in rows:
        entry = Entry._make(values)
        if entry.texts or entry.credits:  # a text that changes leaves a row of zeros behind
            grouped[key].append(entry)
    return grouped
