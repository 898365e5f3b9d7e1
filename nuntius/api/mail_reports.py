"""Bounces and complaints. These routes take no key: each report is signed."""

from flask import request
from flask.typing import ResponseReturnValue

from nuntius import body_limits
from nuntius.api.problems import problem
from nuntius.api.public import blueprint
from nuntius.api.routing import KIB, raw_body
from nuntius.errors import TooMany
from nuntius.mail import callbacks
from nuntius.providers.contract import NoAnswer

LARGEST_REPORT = 512 * KIB  # SNS's own limit is half of it, before escaping


@blueprint.post("/v1/notify/report/ses")
@body_limits.at_most(LARGEST_REPORT)
def take_ses_report() -> ResponseReturnValue:
    try:
        callbacks.receive_from_ses(raw_body())
    except (NoAnswer, TooMany) as error:
        return problem(503, "unavailable", str(error))  # SNS tries again only after a 5xx
    return {"status": "ok"}


@blueprint.post("/v1/notify/report/resend")
@body_limits.at_most(LARGEST_REPORT)
def take_resend_report() -> ResponseReturnValue:
    headers = {name.lower(): value for name, value in request.headers}
    callbacks.receive_from_resend(headers, raw_body())
    return {"status": "ok"}
