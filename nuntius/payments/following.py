"""The three ways that word of a payment arrives: the payer's return, the webhook and the sweep."""

import hashlib
from collections import Counter
from contextlib import suppress

from sqlalchemy import select

from nuntius import clock, rate_limits, settings
from nuntius.database import db, transaction
from nuntius.errors import Invalid, TooMany, Unauthenticated
from nuntius.logs import log
from nuntius.payments import gateways, settling
from nuntius.payments.records import Payment
from nuntius.providers.contract import BadCallback, BadSignature, NoAnswer
from nuntius.providers.payments.paystack import Paystack

ASKS_A_MINUTE = 90  # from one organisation's open pages
MOST_IN_A_SWEEP = 500
MOST_SILENCES = 3  # from one gateway in a sweep, since each may take as long as a time-out


def ask(payment: Payment) -> str | None:
    """Ask the gateway, and act on its answer. If there was none, returns why."""
    gateway, charge = payment.gateway, payment.charge
    if gateway == gateways.MANUAL:
        return None
    try:
        driver = gateways.load(gateway)
        db.session.rollback()  # no connection waits on a gateway
        finding = driver.look_up(charge)
    except NoAnswer as error:
        settling.note_silence(charge.reference, str(error))
        return str(error)
    with transaction():
        settling.apply(gateway, finding)
        gateways.note_health(gateway, None)
    return None


def ask_on_return(payment: Payment) -> bool:
    """False if it could not be checked. The browser's own word counts for nothing."""
    if not (payment.is_unpaid and payment.checkout_url):
        return True
    with suppress(TooMany):
        rate_limits.spend(f"payment-asks:{payment.organisation_id}", ASKS_A_MINUTE)
        return ask(payment) is None
    return False


def receive_from_paystack(signature: str, body: bytes) -> None:
    try:
        finding = Paystack(gateways.account_at(gateways.PAYSTACK)).read_webhook(signature, body)
    except (BadSignature, NoAnswer):
        raise Unauthenticated("The report's signature is missing or wrong.") from None
    except BadCallback as error:
        raise Invalid(("body", str(error))) from None
    rate_limits.spend("reports", settings.current().reports_per_minute)
    report = hashlib.sha256(body).hexdigest()[:16]  # Paystack gives its events no ID
    if finding and not settling.apply(gateways.PAYSTACK, finding, report):
        log.info("payment_not_ours")  # the account may take the company's other payments too


def sweep() -> int:
    """Returns how many payments a gateway answered about."""
    due = select(Payment).where(Payment.ask_at <= clock.now()).order_by(Payment.ask_at)
    silences: Counter[str] = Counter()
    answered = 0
    for payment in db.session.scalars(due.limit(MOST_IN_A_SWEEP)).all():
        if silences[payment.gateway] >= MOST_SILENCES:
            continue
        if ask(payment):
            silences[payment.gateway] += 1
        else:
            answered += 1
    return answered
