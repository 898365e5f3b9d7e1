"""A payment follows what its gateway says is true.

Findings may come in any order and any number of times. The sum returned only grows, a closed
dispute stays closed, and the state is worked out from those facts, so a late one undoes nothing.
"""

from datetime import datetime, timedelta

from sqlalchemy import select

from nuntius import clock
from nuntius.config import config
from nuntius.content import money
from nuntius.database import db, transaction
from nuntius.identity import audit
from nuntius.payments import gateways, letters, states
from nuntius.payments.records import PAID_AFTER_ALL, Payment
from nuntius.providers.payments.contract import Finding, NotStarted, Started

ABANDONED_AFTER = timedelta(hours=1)  # until then, the payer may still be on the gateway's page
GIVE_UP_AFTER = timedelta(days=30)
WATCHED_FOR = timedelta(days=180)  # once paid, for refunds and disputes whose webhook never came
LONGEST_WAIT = timedelta(days=1)

UNHEARD_OF = "The gateway no longer knows this payment, so it cannot say whether it was paid."
TEST_PAYMENT = "It was a test payment, so no money moved."


@transaction()
def note_start(reference: str, answer: Started | NotStarted) -> None:
    payment = states.locked(reference)
    if isinstance(answer, Started):
        payment.checkout_url = answer.checkout_url
    elif payment.state == "open":
        payment.detail = answer.detail
        payment.ask_at = payment.ask_at if answer.may_exist else None
        states.move(payment, "failed", payment.gateway)
    gateways.note_health(payment.gateway, answer.detail if isinstance(answer, NotStarted) else None)


@transaction()
def note_silence(reference: str, error: str) -> None:
    """However old it is, a payment that is due is asked about until the gateway answers."""
    payment = states.locked(reference)
    payment.ask_at = payment.ask_at and clock.now()  # to the back of the queue
    gateways.note_health(payment.gateway, error)


def find(gateway: str, reference: str) -> Payment | None:
    return db.session.scalar(select(Payment).filter_by(gateway=gateway, reference=reference))


@transaction()
def apply(reference: str, finding: Finding, *, is_whole: bool = True) -> None:
    """Update the payment from a finding.

    A finding that is not whole may lack a refund or a dispute, so the next sweep asks again.
    """
    payment = states.locked(reference)
    told = payment.went_back
    if finding.status == "paid" and not payment.receipt and payment.state != "reversed":
        _note_what_arrived(payment, finding)
    _note_what_went_back(payment, finding)
    if _has_all_gone_back(payment):
        payment.detail = None
        states.move(payment, "reversed", payment.gateway)
    elif finding.status == "paid":
        _take(payment, finding)
    elif payment.is_unpaid or _is_lost(payment):
        _wait(payment, finding)
    _note_disputes(payment, finding)
    if payment.went_back != told:
        letters.refunded(payment)
    payment.ask_at = next_ask(payment) if is_whole else clock.now()


def next_ask(payment: Payment) -> datetime | None:
    if payment.gateway in (gateways.MANUAL, gateways.PRETEND) and not payment.is_unpaid:
        return None
    now = clock.now()
    age = now - payment.created_at
    if payment.is_unpaid or _is_lost(payment):
        if age >= GIVE_UP_AFTER and payment.state != "open":
            return None
        return now if age < ABANDONED_AFTER else now + min(age / 4, LONGEST_WAIT)
    may_go_back = payment.paid_amount and payment.state != "reversed" and age < WATCHED_FOR
    return now + LONGEST_WAIT if may_go_back or payment.is_disputed else None


def _note_what_arrived(payment: Payment, finding: Finding) -> None:
    payment.paid_amount = 0 if _is_worthless(finding) else finding.amount
    payment.paid_currency, payment.channel = finding.currency or None, finding.channel or None


def _is_worthless(finding: Finding) -> bool:
    return finding.is_test and config().env != "development"


def _note_what_went_back(payment: Payment, finding: Finding) -> None:
    returned = max(payment.returned, finding.returned)
    returned = min(returned, payment.paid_amount or returned)
    if returned != payment.returned:
        before, after = {"returned": payment.returned}, {"returned": returned}
        audit.record(
            payment.gateway, "payment.refunded", payment.public_id, before=before, after=after
        )
        payment.returned = returned


def _has_all_gone_back(payment: Payment) -> bool:
    return payment.state == "reversed" or 0 < (payment.paid_amount or 0) <= payment.returned


def _note_disputes(payment: Payment, finding: Finding) -> None:
    for name, state in finding.disputes.items():
        if payment.disputes.get(name) not in (state, "closed"):
            payment.disputes = {**payment.disputes, name: state}
            action = "payment.disputed" if state == "open" else "payment.dispute_closed"
            audit.record(payment.gateway, action, payment.public_id, after={"dispute": name})
            if state == "open":
                payment.resolved_at = None
    payment.is_disputed = payment.state != "reversed" and "open" in payment.disputes.values()


def _take(payment: Payment, finding: Finding) -> None:
    if payment.receipt:
        return
    if payment.resolved_by:  # staff may have added its credit by hand
        if payment.detail == UNHEARD_OF:
            payment.detail, payment.resolved_at = PAID_AFTER_ALL, None
    elif mismatch := _mismatch(payment, finding):
        states.hold(payment, mismatch)
    else:
        states.pay(payment, payment.credits, payment.gateway)


def _mismatch(payment: Payment, finding: Finding) -> str | None:
    if finding.wrong_mode:
        return "It was a test payment on a live key, or a live one on a test key."
    if _is_worthless(finding):
        return TEST_PAYMENT
    if finding.currency != payment.currency:
        return f"It was paid in {finding.currency or 'no currency'}, not {payment.currency}."
    if finding.amount < payment.price:
        paid, price = (money.written(n, payment.currency) for n in (finding.amount, payment.price))
        return f"{paid} was paid, and the price is {price}."
    return None


def _is_lost(payment: Payment) -> bool:
    return payment.detail == UNHEARD_OF and not payment.resolved_by


def _wait(payment: Payment, finding: Finding) -> None:
    if payment.state == "held" and finding.status != "unheard_of":  # the right key is back
        payment.detail = None
        states.move(payment, "open", payment.gateway)
    if finding.status == "unheard_of" and payment.checkout_url:
        # The gateway once opened a checkout for it, so our key must now belong to another account.
        # The money may be in the first one.
        states.hold(payment, UNHEARD_OF)
    elif finding.status == "pending":
        states.move(payment, "open", payment.gateway)
    elif finding.status == "failed":
        states.move(payment, "failed", payment.gateway)
    elif payment.state == "open" and clock.now() - payment.created_at >= ABANDONED_AFTER:
        states.move(payment, "abandoned", payment.gateway)
