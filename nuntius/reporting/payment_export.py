"""Payments as rows for an accountant, oldest first, with amounts in the currency's units."""

import json
from collections.abc import Iterator, Sequence

from sqlalchemy import ColumnElement, Text, and_, cast, func, select, true
from sqlalchemy.orm import joinedload

from nuntius import clock
from nuntius.content.money import in_units
from nuntius.content.taxes import Tax
from nuntius.database import run
from nuntius.fields import Input, Month
from nuntius.paging import page_of
from nuntius.payments.records import Payment, taxes_in
from nuntius.reporting.margin import months

_RECORD = ("Reference", "Receipt", "Client", "Client ID", "Sold to", "Started", "Date paid")
_TERMS = ("Gateway", "Channel", "State", "Credits", "Credits taken back", "Price", "Price currency")
_MONEY = ("Paid", "Fee", "Refunded", "Currency")


class Period(Input):
    month: Month | None = None  # None for every payment, paid or not


def table(period: Period) -> tuple[list[str], Iterator[Sequence[object]]]:
    """The header and the rows. A tax has two columns for each rate that it was charged at."""
    within = _paid_in(period.month) if period.month else true()
    taxes = _taxes_charged(within)
    of_taxes = ["Before tax", "Tax", *map(str, taxes), *(f"{tax} refunded" for tax in taxes)]
    return [*_RECORD, *_TERMS, *_MONEY, *of_taxes], _rows(within, taxes)


def months_paid_in() -> list[str]:
    """From the latest receipt's back to the first's."""
    first, last = run(select(func.min(Payment.paid_at), func.max(Payment.paid_at))).one()
    if first is None or last is None:
        return []
    found = [clock.month_of(last)]
    while found[-1] > clock.month_of(first):
        found.append(months.after(found[-1], -1))
    return found


def _paid_in(month: str) -> ColumnElement[bool]:
    return and_(*months.scope_of(month).on_its_days(Payment.paid_at))


def _taxes_charged(within: ColumnElement[bool]) -> list[Tax]:
    as_text = cast(Payment.tax_lines, Text)  # PostgreSQL cannot group by JSON
    distinct = select(as_text).where(within).group_by(as_text).order_by(func.min(Payment.id))
    charged = (tax for lines in run(distinct).scalars() for tax in taxes_in(json.loads(lines)))
    return list(dict.fromkeys(charged))


def _rows(within: ColumnElement[bool], taxes: Sequence[Tax]) -> Iterator[Sequence[object]]:
    query = select(Payment).options(joinedload(Payment.organisation)).where(within)
    cursor = None
    while True:
        page = page_of(query, Payment.id, cursor)
        yield from [
            (*_record(each), *_terms(each), *_money(each), *_taxes(each, taxes))
            for each in page.data
        ]
        if (cursor := page.next_cursor) is None:
            return


def _record(payment: Payment) -> Sequence[object]:
    client = (payment.organisation.name, payment.organisation.public_id, payment.sold_to)
    return (payment.reference, payment.receipt, *client, payment.created_at, payment.paid_at)


def _terms(payment: Payment) -> Sequence[object]:
    credits = (payment.credits_added or 0, payment.credits_taken)
    price = (in_units(payment.price), payment.currency)
    return (payment.gateway, payment.channel, payment.state, *credits, *price)


def _money(payment: Payment) -> Sequence[object]:
    if payment.paid_amount is None:
        return [None] * len(_MONEY)
    amounts = (payment.paid_amount, payment.fee, payment.returned)
    return (*map(in_units, amounts), payment.paid_currency)


def _taxes(payment: Payment, taxes: Sequence[Tax]) -> Sequence[object]:
    charged, refunded = payment.taxes_charged, payment.taxes_refunded
    totals = (payment.before_tax, sum(charged.values())) if payment.receipt else (None, None)
    amounts = (*totals, *map(charged.get, taxes), *map(refunded.get, taxes))
    return [None if each is None else in_units(each) for each in amounts]
