"""The routes that take no key: providers' reports and replies, and short links."""

from flask import Blueprint, Response, redirect, request
from flask.typing import ResponseReturnValue

from nuntius import body_limits
from nuntius.api.routing import KIB, raw_body
from nuntius.config import config
from nuntius.errors import NotFound
from nuntius.providers.sms.contract import Callback
from nuntius.providers.sms.registry import DRIVERS
from nuntius.replies import texts
from nuntius.sms import providers
from nuntius.sms.reports import receiving
from nuntius.sms.wording import links

blueprint = Blueprint("public", __name__)


@blueprint.route("/v1/notify/report/<id:account>", methods=["GET", "POST"])
@body_limits.at_most(64 * KIB)
def take_report(account: str) -> ResponseReturnValue:
    if account not in DRIVERS and account not in providers.as_they_stand():
        raise NotFound("There is no such provider.")
    # From our own configured address: the Host header is the sender's to choose.
    url = config().base_url + request.path
    if request.query_string:
        url += "?" + request.query_string.decode("latin-1")
    headers = {name.lower(): value for name, value in request.headers}
    is_a_report = receiving.receive(account, Callback(url, headers, raw_body()), texts.take)
    if not is_a_report and (wanted := providers.acknowledgement(account)):
        return Response(wanted.body, mimetype=wanted.media_type)
    return {"status": "ok"}


@blueprint.get("/l/<path:tapped>")
def follow_link(tapped: str) -> ResponseReturnValue:
    return redirect(links.target_of(tapped))
