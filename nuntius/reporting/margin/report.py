"""One month's report."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain

from pydantic import Field
from sqlalchemy import select

from nuntius.content.numbers import country_name
from nuntius.database import run
from nuntius.fields import Input, Month
from nuntius.identity import names, twins
from nuntius.identity.organisations import Organisation
from nuntius.identity.products import Product
from nuntius.reporting.margin import cash, entries, months, rates
from nuntius.reporting.margin.amounts import Amounts
from nuntius.reporting.margin.cash import Unspent
from nuntius.reporting.margin.entries import By, Category, Key, Uncosted
from nuntius.reporting.margin.figures import Figures, exchange_for
from nuntius.reporting.margin.rates import Rate

NOT_KNOWN = "Not known"
CATEGORY_NAMES: dict[Category, str] = {
    "sold": "Sold",
    "allowance": "Allowance",
    "code": "Codes",
    "resend": "Resends",
    "confirmation": "Opt-out confirmations",
    "unknown": "Unknown",
    "uncharged": "Not charged",
    "failed": "Failed, but billed",
    "trial": "Trials",
}

Naming = Callable[[Key], tuple[str | None, str]]


class Asked(Input):
    month: Month = Field(default_factory=months.current)
    by: By = "client"


@dataclass(frozen=True)
class Row:
    key: str | None  # a client's public ID, an account's name, or a country's or product's code
    name: str
    figures: Figures


@dataclass(frozen=True)
class Report:
    month: str
    by: By
    currency: str | None  # that the others are converted into; None if no money moved
    rates: Sequence[Rate]  # those that it uses
    lacks_rates_for: Sequence[str]  # currencies
    total: Figures
    rows: Sequence[Row]  # the most texts first
    without_a_cost: Sequence[Uncosted]
    received: Amounts
    unspent: Unspent


def of(asked: Asked) -> Report:
    by_key = entries.divided(asked.month, asked.by)
    every = list(chain.from_iterable(by_key.values()))
    exchange, naming = exchange_for(every, rates.every(asked.month)), _naming(asked.by)
    total = Figures(every, exchange)
    rows = [Row(*naming(key), Figures(its, exchange)) for key, its in by_key.items()]
    return Report(
        month=asked.month,
        by=asked.by,
        currency=exchange.currency or None,
        rates=exchange.rates_for(total.currencies),
        lacks_rates_for=exchange.lacks(total.currencies),
        total=total,
        rows=sorted(rows, key=lambda row: (-row.figures.texts, row.name)),
        without_a_cost=entries.without_a_cost(asked.month) if total.texts_without_cost else [],
        received=cash.received_in(asked.month),
        unspent=cash.unspent(),
    )


def name_of_country(code: str) -> str:
    return country_name(code) if code else NOT_KNOWN


def _naming(by: By) -> Naming:
    if by == "account":
        return lambda name: (str(name) or None, str(name) or NOT_KNOWN)
    if by == "country":
        return lambda code: (str(code) or None, name_of_country(str(code)))
    clients = select(Organisation.id, Organisation.public_id, Organisation.name)
    clients = clients.where(twins.is_live(Organisation.id))
    found = run(clients if by == "client" else select(Product.id, Product.code, Product.name)).all()
    labels = names.told_apart({key: name for _, key, name in found})
    known = {id_: (key, labels[key]) for id_, key, _ in found}
    return lambda id_: known.get(id_, (None, f"No {by}"))
