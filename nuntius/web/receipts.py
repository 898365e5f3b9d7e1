"""A receipt's page, which members and staff both print."""

from flask import Response

from nuntius import settings
from nuntius.errors import NotFound
from nuntius.payments.records import Payment
from nuntius.web.rendering import render


def render_for(payment: Payment) -> Response:
    if payment.receipt is None:
        raise NotFound("There is no receipt, since this payment has added no credit.")
    seller = payment.seller or settings.current().seller  # if none was set when it was paid
    return render("receipt.html", payment=payment, seller=seller)
