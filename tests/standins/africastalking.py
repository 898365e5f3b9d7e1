"""Africa's Talking's wire: forms, errors in plain text, refusals with a 201, unsigned reports."""

import re
import uuid
from types import MappingProxyType
from urllib.parse import parse_qsl

import httpx

from tests.standins.provider import Provider, Text
from tests.standins.server import Reply


class AfricasTalking(Provider):
    driver = "africastalking"
    send_path = "/version1/messaging"
    balance_path = "/version1/user"
    look_up_path = re.compile("(?!)")  # it has none
    refusal_status = 400
    words = MappingProxyType(
        {"sent": "Buffered", "delivered": "Success", "undelivered": "Failed", "expired": "Expired"}
    )

    def __init__(self):
        self.credentials = {"username": "odumase", "api_key": "atsk_test_key"}
        self.callback_url = None  # as set in its dashboard
        self.unapproved_senders = set()
        self.turned_away = {}  # by number: its statusCode and status
        super().__init__()

    def _is_authorised(self, request):
        given = _form(request) | dict(httpx.URL(request.path).params)
        offered = {"username": given.get("username"), "api_key": request.headers["apiKey"]}
        return offered == self.credentials

    def _send(self, request):
        if _form(request)["from"] in self.unapproved_senders:
            return _created("InvalidSenderId", [])
        reply = super()._send(request)
        if reply and reply.status == 201:
            reply.body["SMSMessageData"]["Recipients"] += [
                {"statusCode": code, "status": word, "number": to, "cost": "0", "messageId": "None"}
                for to, (code, word) in self.turned_away.items()
                if to in _form(request)["to"].split(",")
            ]
        return reply

    def _read_texts(self, request):
        form = _form(request)
        return [
            Text(f"ATXid_{uuid.uuid4().hex}", to, form["from"], form["message"], self.callback_url)
            for to in form["to"].split(",")
            if to not in self.turned_away
        ]

    def _accepted(self, *texts):
        taken = {"statusCode": 101, "status": "Success", "cost": "GHS 0.0400"}
        recipients = [taken | {"number": text.to, "messageId": text.id} for text in reversed(texts)]
        return _created(f"Sent to {len(texts)}/{len(texts)}", recipients)

    def _error(self, status, sentence):
        return Reply(status, sentence.encode(), {"Content-Type": "text/plain; charset=UTF-8"})

    def _balance(self):
        return Reply(200, {"UserData": {"balance": "GHS 75.2000"}})

    def _callback(self, text, outcome, base_url, forged):
        form = {"id": text.id, "status": self.words[outcome], "phoneNumber": text.to}
        if outcome == "undelivered":
            form["failureReason"] = "UserIsInactive"
        url = httpx.URL(self.callback_url)
        if forged:
            url = url.copy_set_param("key", "0" * 48)
        return httpx.Request("POST", url, data=form | {"networkCode": "62001", "retryCount": "0"})


def _form(request):
    return dict(parse_qsl(request.body.decode()))


def _created(message, recipients):
    return Reply(201, {"SMSMessageData": {"Message": message, "Recipients": recipients}})
