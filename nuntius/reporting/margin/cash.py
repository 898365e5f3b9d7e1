"""The money that came in, and the credit that it bought which is still to be used."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from sqlalchemy import func, select

from nuntius.credit.ledger import Balance, LedgerLine
from nuntius.credit.lots import Lot
from nuntius.database import run
from nuntius.identity import twins
from nuntius.payments.records import Payment
from nuntius.reporting.margin import months
from nuntius.reporting.margin.amounts import Amounts, at_price
from nuntius.reporting.margin.entries import summed
from nuntius.reporting.scope import Scope

_DECIDES_WHAT_STAYED = (
    *(Payment.gateway, Payment.credits, Payment.credits_added, Payment.price, Payment.currency),
    *(Payment.paid_amount, Payment.paid_currency, Payment.returned),
)


@dataclass(frozen=True)
class Unspent:
    credits: int
    gift_credits: int  # of those
    held_by_waiting_texts: int  # likewise
    value: Amounts  # at the price that each was bought for


def received_in(month: str) -> Amounts:
    days = months.scope_of(month)
    parts = (*_payments(days), *_adjustments(days))
    return Amounts((currency, Fraction(subunits, 100)) for currency, subunits in parts)


def _payments(days: Scope) -> Iterator[tuple[str, int]]:
    """A refund has no date of its own, so it lowers the month in which its payment was made."""
    paid = select(func.count(), *_DECIDES_WHAT_STAYED).where(*days.on_its_days(Payment.paid_at))
    for count, *values in run(paid.group_by(*_DECIDES_WHAT_STAYED)):
        # An unsaved `Payment` works out the amount once for each group of identical payments.
        each = Payment(
            **{it.key: value for it, value in zip(_DECIDES_WHAT_STAYED, values, strict=True)}
        )
        yield each.paid_currency or each.currency, count * max(0, each.sold_for - each.returned)


def _adjustments(days: Scope) -> Iterator[tuple[str, int]]:
    # `message=None` lets the index on `message` skip every text's line.
    lines = select(LedgerLine.currency, LedgerLine.price, LedgerLine.amount).filter_by(
        message=None, kind="adjusted"
    )
    priced = lines.where(LedgerLine.price.is_not(None), *days.on_its_days(LedgerLine.at))
    for currency, price, credits in run(priced):
        yield currency, price if credits > 0 else -price


def unspent() -> Unspent:
    """Today's. It is one statement, so a text that is sent meanwhile cannot be counted twice."""
    alike = (Lot.currency, Lot.price, Lot.credits)
    live = select(summed(Balance.credit)).where(twins.is_live(Balance.organisation_id))
    in_balances = live.scalar_subquery()
    query = select(*alike, summed(Lot.unused).label("unused"), in_balances.label("in_balances"))
    lots = run(
        query.where(Lot.unused > 0, twins.is_live(Lot.organisation_id)).group_by(*alike)
    ).all()
    credits = sum(it.unused for it in lots)
    bought = [it for it in lots if it.currency]
    return Unspent(
        credits,
        gift_credits=credits - sum(it.unused for it in bought),
        held_by_waiting_texts=credits - lots[0].in_balances if lots else 0,
        value=Amounts((it.currency, at_price(it.unused, it.price, it.credits)) for it in bought),
    )
