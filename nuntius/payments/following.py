"""The three ways that word of a payment arrives: the payer's return, the webhook and the sweep."""

from collections import Counter
from contextlib import suppress

from sqlalchemy import select

from nuntius import clock, rate_limits, settings
from nuntius.database import db, release_connection, transaction
from nuntius.errors import Invalid, TooMany, Unauthenticated
from nuntius.payments import gateways, settling, strays
from nuntius.payments.records import Payment
from nuntius.providers.contract import BadCallback, BadSignature, NoAnswer
from nuntius.providers.payments.paystack import Paystack

ASKS_A_MINUTE = 90  # from one organisation's open pages
MOST_IN_A_SWEEP = 500
MOST_SILENCES = 3  # from one gateway in a sweep, since each may take as long as a time-out


def ask(payment: Payment) -> str | None:
    """Ask the gateway, and act on its answer. If there was none, or only part, returns why."""
    gateway, charge = payment.gateway, payment.charge
    if gateway == gateways.MANUAL:
        return None
    try:
        driver = gateways.load(gateway)
        release_connection()
        finding = driver.look_up(charge)
    except NoAnswer as error:
        settling.note_silence(charge.reference, str(error))
        return str(error)
    with transaction():
        settling.apply(charge.reference, finding, is_whole=not finding.unanswered)
        gateways.note_health(gateway, finding.unanswered)
    return finding.unanswered


def ask_on_return(payment: Payment) -> bool:
    """Ask the gateway when the payer's browser returns, since the browser cannot be believed.

    Returns False if the payment could not be checked.
    """
    if not (payment.is_unpaid and payment.checkout_url):
        return True
    with suppress(TooMany):
        rate_limits.spend(f"payment-asks:{payment.organisation_id}", ASKS_A_MINUTE)
        return ask(payment) is None or not payment.is_unpaid
    return False


def receive_from_paystack(signature: str, body: bytes) -> None:
    try:
        finding = Paystack(gateways.account_at(gateways.PAYSTACK)).read_webhook(signature, body)
    except (BadSignature, NoAnswer):
        raise Unauthenticated("The report's signature is missing or wrong.") from None
    except BadCallback as error:
        raise Invalid(("body", str(error))) from None
    rate_limits.spend("reports", settings.current().reports_per_minute)
    if finding is None:
        return
    payment = settling.find(gateways.PAYSTACK, finding.reference)
    if payment is None:
        strays.note(gateways.PAYSTACK, finding)
        return
    if finding.status != "paid":
        # Two refunds of the same sum make identical events, so ask the gateway for the total.
        with suppress(TooMany):  # if too many requests are waiting, the sweep asks later
            ask(payment)
    settling.apply(finding.reference, finding, is_whole=False)


def sweep() -> int:
    """Returns how many payments a gateway answered about."""
    due = select(Payment).where(Payment.ask_at <= clock.now())
    due = due.order_by(Payment.paid_amount.is_not(None), Payment.ask_at)  # those awaited go first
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
