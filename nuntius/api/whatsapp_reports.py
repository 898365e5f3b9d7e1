"""WhatsApp's statuses and replies. These routes take no key: each report is signed."""

from flask import Response, request
from flask.typing import ResponseReturnValue

from nuntius import body_limits
from nuntius.api.public import blueprint
from nuntius.api.routing import KIB, raw_body
from nuntius.notifications import whatsapp_statuses
from nuntius.replies import whatsapp

LARGEST_REPORT = 3 * 1024 * KIB  # Meta's own limit


@blueprint.get("/v1/notify/report/whatsapp/<id:account>")
def confirm_whatsapp_address(account: str) -> ResponseReturnValue:
    whatsapp_statuses.confirm(account, request.args.get("hub.verify_token", ""))
    return Response(request.args.get("hub.challenge", ""), mimetype="text/plain")


@blueprint.post("/v1/notify/report/whatsapp/<id:account>")
@body_limits.at_most(LARGEST_REPORT)
def take_whatsapp_report(account: str) -> ResponseReturnValue:
    signature = request.headers.get("X-Hub-Signature-256", "")
    owner, from_people = whatsapp_statuses.receive(account, signature, raw_body())
    whatsapp.take(account, owner, from_people)
    return {"status": "ok"}
