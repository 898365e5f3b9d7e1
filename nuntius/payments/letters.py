"""The e-mails that tell the buyer what has become of a payment."""

from nuntius.client.checks.emails import Action
from nuntius.content import markup
from nuntius.mail import own_mail
from nuntius.payments.records import Payment


def paid(payment: Payment, balance: int) -> None:
    amount = payment.as_money(payment.paid_amount or 0)
    body = (
        f"Thank you. Your payment of **{amount}** ({payment.reference}) has arrived.\n"
        f"Credits added for {_client(payment)}: **{payment.credits_added:,}**."
        f"{_balance_now(payment, balance)}"
    )
    body = "\n".join([body, *_tax_breakdown(payment)])
    action = Action(label="View the receipt", url=f"{payment.url}/receipt")
    _send(payment, f"Receipt {payment.receipt} for text credit", body, action)


def _tax_breakdown(payment: Payment) -> list[str]:
    """Lines that add up to what was paid, or none if no tax was charged."""
    if not payment.taxes_charged:
        return []
    parts = [("Before tax", payment.before_tax), *payment.taxes_charged.items()]
    if payment.fee:
        parts.append(("Payment fee", payment.fee))
    return [f"{markup.literal(str(name))}: {payment.as_money(amount)}" for name, amount in parts]


def held(payment: Payment) -> None:
    advice = "If you have paid, do not pay again: our staff will look into it and write to you."
    why = f"{markup.literal(payment.detail or '')} No credit has been added."
    _tell(payment, "is on hold", f"{why}\n{advice}" if payment.can_be_settled else why)


def cancelled(payment: Payment) -> None:
    advice = "If you have already paid, tell us that reference and we will add the credit."
    _tell(payment, "is cancelled", advice)


def refunded(payment: Payment) -> None:
    what = "was reversed" if payment.state == "reversed" else "was partly refunded"
    amount = payment.as_money(payment.returned)
    credit = (
        "We will write again if we take back any of the credit that it bought."
        if payment.receipt
        else "It has added no credit."
    )
    _tell(payment, what, f"In all, **{amount}** has gone back to you.\n{credit}")


def closed(payment: Payment) -> None:
    """For a held payment that staff dealt with and did not settle."""
    advice = "Our staff have dealt with it, and it has no receipt. Get in touch if that is wrong."
    _tell(payment, "is closed", advice)


def credit_taken(payment: Payment, credits: int, balance: int) -> None:
    body = (
        f"Money from your payment {payment.reference} went back to you.\n"
        f"Credits taken back from {_client(payment)}: **{credits:,}**."
        f"{_balance_now(payment, balance)}"
    )
    _send(payment, f"Credit was taken back for payment {payment.reference}", body)


def _tell(payment: Payment, what: str, more: str) -> None:
    body = f"Your payment {payment.reference}, for text credit for {_client(payment)}, {what}."
    _send(payment, f"Payment {payment.reference} {what}", f"{body}\n{more}")


def _balance_now(payment: Payment, balance: int) -> str:
    """A top-up's payer may not be a member, and must then not be told the balance."""
    return "" if payment.top_up else f" The balance is now {balance:,}."


def _client(payment: Payment) -> str:
    return markup.literal(payment.organisation.name)


def _send(payment: Payment, subject: str, body: str, action: Action | None = None) -> None:
    if not own_mail.why_not():
        action = action or Action(label="See the payment", url=payment.url)
        own_mail.send([payment.buyer], subject, body, action, actor="nuntius")
