"""What people decide about a payment: that it is paid, called off, or dealt with."""

from typing import Annotated

from pydantic import Field

from nuntius import clock
from nuntius.credit import ledger
from nuntius.database import transaction
from nuntius.errors import Conflict, Invalid
from nuntius.fields import LARGEST_COUNT, Input, Line
from nuntius.identity import audit
from nuntius.payments import gateways, letters, settling, states
from nuntius.payments.records import Payment


class Confirmation(Input):
    note: Line
    amount: Annotated[int, Field(ge=1, le=100 * LARGEST_COUNT)] | None = None  # None: the price
    credits: Annotated[int, Field(ge=1, le=LARGEST_COUNT)] | None = None  # None: what it pays for


class Resolution(Input):
    note: Line
    take_back: Annotated[int, Field(ge=0, le=LARGEST_COUNT)] | None = None  # credits


@transaction()
def confirm(reference: str, confirmation: Confirmation, actor: str) -> None:
    """Staff accept the money of a manual or a held payment. It adds credit, with a receipt."""
    payment = states.locked(reference)
    require_confirmable(payment)
    if payment.paid_amount is None:
        payment.paid_amount = confirmation.amount or payment.price
        payment.paid_currency = payment.currency
    elif confirmation.amount not in (None, payment.paid_amount):
        said = payment.as_money(payment.paid_amount)
        raise Invalid(("amount", f"The gateway says that {said} was paid."))
    if payment.paid_amount <= payment.returned:
        raise Invalid(("amount", f"{payment.went_back} More than that must have arrived."))
    credits = confirmation.credits or credits_paid_for(payment)
    if not 0 < credits <= LARGEST_COUNT:
        raise Invalid(("credits", "Say how many credits to add for this amount."))
    _sign(payment, confirmation.note, actor)
    states.pay(payment, credits, actor)
    payment.ask_at = settling.next_ask(payment)


def require_confirmable(payment: Payment) -> None:
    reference = payment.reference
    if payment.receipt:
        raise Conflict(f"{reference} is already paid, and its credit has been added.")
    if payment.is_unpaid:
        if payment.gateway != gateways.MANUAL:
            raise Conflict(f"Only {payment.gateway.title()} can say that {reference} is paid.")
    elif not payment.can_be_settled:
        raise Conflict(f"{reference} has no money waiting to be settled.")
    elif payment.paid_amount is None and payment.detail != settling.UNHEARD_OF:
        raise Conflict(f"Ask the gateway about {reference} first, to learn what was paid.")


def credits_paid_for(payment: Payment) -> int:
    """The credits that the unrefunded money buys at the pack's rate, or 0 if that is unknown."""
    if payment.paid_amount is None or payment.paid_currency != payment.currency:
        return 0
    if payment.resolved_by:  # staff may have added credit by hand when they resolved it
        return 0
    kept = payment.paid_amount - payment.returned
    if payment.gateway != gateways.MANUAL:  # anything above the price is the gateway's fee
        kept = min(kept, payment.price)
    return payment.credits * kept // payment.price


@transaction()
def cancel(reference: str, actor: str) -> None:
    payment = states.locked(reference)
    require_cancellable(payment)
    if states.move(payment, "cancelled", actor):
        letters.cancelled(payment)


def require_cancellable(payment: Payment) -> None:
    if payment.gateway != gateways.MANUAL or not payment.is_unpaid:
        raise Conflict("Only a bank or cash payment that has not been paid can be cancelled.")


@transaction()
def resolve(reference: str, resolution: Resolution, actor: str) -> int:
    """Mark a payment's trouble as dealt with. Returns how many credits were taken back."""
    payment = states.locked(reference)
    if not payment.is_in_trouble:
        raise Conflict(f"{reference} is not waiting to be dealt with.")
    taken = _take_back(payment, resolution.take_back, actor) if resolution.take_back else 0
    if payment.state == "held" and not payment.resolved_by:
        letters.closed(payment)
    _sign(payment, resolution.note, actor)
    if not payment.paid_amount:
        payment.ask_at = None
    audit.record(actor, "payment.resolved", payment.public_id, after={"note": resolution.note})
    return taken


def credits_refunded(payment: Payment) -> int:
    """The share of its credits that matches what went back since staff last dealt with it."""
    stood = payment.sold_for - payment.returned_resolved
    went = min(stood, payment.returned - payment.returned_resolved)
    return _credits_standing(payment) * went // stood if stood > 0 else 0


def _credits_standing(payment: Payment) -> int:
    return (payment.credits_added or 0) - payment.credits_taken


def _take_back(payment: Payment, credits: int, actor: str) -> int:
    if payment.returned == payment.returned_resolved:
        raise Invalid(("take_back", "No refund is waiting to be dealt with."))
    if credits > (most := _credits_standing(payment)):
        raise Invalid(("take_back", f"At most {most:,} of its credits can be taken back."))
    note = f"For {payment.reference}"
    taking = ("payment_refunded", payment.organisation, -credits, note, actor)
    line = ledger.adjust_for(*taking, undoes_payment=payment.public_id)
    if line is None:
        return 0
    payment.credits_taken -= line.amount
    letters.credit_taken(payment, -line.amount, line.balance_after)
    return -line.amount


def _sign(payment: Payment, note: str, actor: str) -> None:
    payment.resolved_at, payment.resolved_by, payment.note = clock.now(), actor, note
    payment.returned_resolved = payment.returned
