"""Every change to a payment's state. Each is made under its row's lock, so credit is added once."""

from sqlalchemy import select

from nuntius import clock
from nuntius.credit import ledger
from nuntius.credit.lots import PaidFor
from nuntius.database import db
from nuntius.identity import audit
from nuntius.payments import letters, receipts
from nuntius.payments.records import Payment, State, TopUp
from nuntius.webhooks import events


def locked(reference: str) -> Payment:
    query = select(Payment).filter_by(reference=reference).with_for_update()
    return db.session.scalars(query.execution_options(populate_existing=True)).one()


def move(payment: Payment, state: State, actor: str) -> bool:
    """False if it was in that state already."""
    if payment.state == state:
        return False
    # Read before the state changes: reading flushes the session, and the database refuses a `paid`
    # payment with no receipt.
    if payment.top_up:
        announce(payment.top_up, state)
    before, payment.state = {"state": payment.state}, state
    after = {"state": state}
    audit.record(actor, f"payment.{state}", payment.public_id, before=before, after=after)
    return True


def announce(top_up: TopUp, state: State) -> None:
    data = {"top_up": top_up.public_id, "state": state}
    event = events.Event("notify.top_up_changed", top_up.organisation_id, data)
    events.tell_senders([(top_up.server_id, event)])


def pay(payment: Payment, credits: int, actor: str) -> None:
    """Add the credit and issue the receipt, for the `paid_amount` that has been noted."""
    payment.credits_added = credits  # first, since the fee, and so what is taxed, depends on it
    receipt = receipts.issue(payment)
    move(payment, "paid", actor)
    payment.receipt_series, payment.receipt_number = receipt.series, receipt.number
    payment.seller, payment.sold_to = receipt.seller, receipt.sold_to
    payment.tax_lines, payment.paid_at, payment.detail = receipt.tax_lines, clock.now(), None
    # Staff who settle a payment allow for its refunds in `credits`. Any other refund is dealt with
    # later, by taking credit back, and to take it off the price as well would count it twice.
    kept = max(0, payment.sold_for - payment.returned_resolved)
    tax = kept - payment.before_tax * kept // payment.sold_for if kept else 0
    paid = PaidFor(kept, payment.paid_currency or payment.currency, tax)
    balance = ledger.buy(payment.organisation_id, payment.public_id, credits, paid)
    letters.paid(payment, balance)


def hold(payment: Payment, why: str) -> None:
    payment.detail = why
    if move(payment, "held", payment.gateway):
        letters.held(payment)
