"""The pages of a payment that members, payers and staff share."""

from flask import Response

from nuntius import settings
from nuntius.errors import NotFound
from nuntius.payments import decisions
from nuntius.payments.records import Payment
from nuntius.web.forms import Form
from nuntius.web.readers import reader
from nuntius.web.rendering import redirect_to, render


def receipt(payment: Payment | None, template: str = "receipt.html") -> Response:
    if payment is None or payment.receipt is None:
        raise NotFound("There is no receipt, since this payment has added no credit.")
    seller = payment.seller or settings.current().seller  # if none was set when it was paid
    return render(template, payment=payment, seller=seller)


def cancel(payment: Payment) -> Response:
    decisions.require_cancellable(payment)
    form = Form()
    if form.validate_on_submit():
        decisions.cancel(payment.reference, reader().actor)
        return redirect_to(".payments", f"{payment.reference} is cancelled.")
    return render("cancel_payment.html", payment=payment, form=form)
