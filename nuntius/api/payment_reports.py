"""Paystack's webhook. It takes no key: each report is signed."""

from flask import request
from flask.typing import ResponseReturnValue

from nuntius import body_limits
from nuntius.api.public import blueprint
from nuntius.api.routing import KIB, raw_body
from nuntius.payments import following


@blueprint.post("/v1/billing/report/paystack")
@body_limits.at_most(256 * KIB)
def take_paystack_report() -> ResponseReturnValue:
    signature = request.headers.get("X-Paystack-Signature", "")
    following.receive_from_paystack(signature, raw_body())
    return {"status": "ok"}
