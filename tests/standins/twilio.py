"""Twilio's wire: forms in, JSON out, HTTP Basic, and callbacks signed over their own address."""

import base64
import hashlib
import hmac
import re
import uuid
from types import MappingProxyType
from urllib.parse import parse_qsl, urlencode

import httpx

from tests.standins.provider import Provider, Text
from tests.standins.server import Reply

_ACCOUNT_SID = "AC" + "0" * 32
_BASE_PATH = f"/2010-04-01/Accounts/{_ACCOUNT_SID}"
_CODE_FOR_STATUS = {400: 21211, 401: 20003, 404: 20404, 429: 20429}
_CODE_FOR_OUTCOME = {"undelivered": 30005, "expired": 30003, "failed": 30001, "opted_out": 21610}


class Twilio(Provider):
    driver = "twilio"
    send_path = f"{_BASE_PATH}/Messages.json"
    balance_path = f"{_BASE_PATH}/Balance.json"
    look_up_path = re.compile(rf"{_BASE_PATH}/Messages/([^/?]+)\.json")
    refusal_status = 400
    words = MappingProxyType(
        {
            "sent": "sent",
            "delivered": "delivered",
            "undelivered": "undelivered",
            "expired": "undelivered",  # Twilio has no status for an expiry
            "failed": "failed",
            "opted_out": "failed",
        }
    )

    def __init__(self, auth_token="twilio-test-token"):
        self.credentials = {"account_sid": _ACCOUNT_SID, "auth_token": auth_token}
        self.price = None  # in dollars, as look-ups give it
        self.is_sub_account = False
        self.opted_out = set()
        super().__init__()

    def answer(self, request):
        if request.path == f"{_BASE_PATH}.json" and self._is_authorised(request):
            return Reply(200, {"sid": _ACCOUNT_SID, "status": "active"})
        if dict(parse_qsl(request.body.decode())).get("To") in self.opted_out:
            return Reply(
                400, {"code": 21610, "message": "Attempt to send to unsubscribed recipient"}
            )
        return super().answer(request)

    def _is_authorised(self, request):
        pair = f"{_ACCOUNT_SID}:{self.credentials['auth_token']}".encode()
        return request.headers["Authorization"] == f"Basic {base64.b64encode(pair).decode()}"

    def _read_text(self, request):
        form = dict(parse_qsl(request.body.decode(), keep_blank_values=True))
        sid = f"SM{uuid.uuid4().hex}"
        return Text(sid, form["To"], form["From"], form["Body"], form.get("StatusCallback"))

    def _accepted(self, text):
        return Reply(201, _message(text, "queued", error_code=None))

    def _error(self, status, sentence):
        code = _CODE_FOR_STATUS[status]
        more = f"https://www.twilio.com/docs/errors/{code}"
        body = {"code": code, "message": sentence, "more_info": more, "status": status}
        return Reply(status, body)

    def _found(self, text, outcome):
        message = _message(text, self.words[outcome], _CODE_FOR_OUTCOME.get(outcome))
        return Reply(200, message | {"price": self.price})

    def _balance(self):
        if self.is_sub_account:
            return self._error(404, "The requested resource was not found")
        return Reply(200, {"account_sid": _ACCOUNT_SID, "balance": "41.20", "currency": "USD"})

    def _callback(self, text, outcome, base_url, forged):
        form = {
            "MessageSid": text.id,
            "MessageStatus": self.words[outcome],
            "AccountSid": _ACCOUNT_SID,
            "To": text.to,
            "From": text.sender,
        }
        if outcome in _CODE_FOR_OUTCOME:
            form["ErrorCode"] = str(_CODE_FOR_OUTCOME[outcome])
        return self._signed(text.callback_url, form, forged)

    def incoming(self, url, sender, to, body, *, forged=False, **more):
        """The request that Twilio makes when someone texts one of the account's numbers."""
        form = {"MessageSid": f"SM{uuid.uuid4().hex}", "AccountSid": _ACCOUNT_SID, "NumMedia": "0"}
        said = {"SmsStatus": "received", "From": sender, "To": to, "Body": body}
        return self._signed(url, form | said | more, forged)

    def _signed(self, url, form, forged):
        token = "a-guess" if forged else self.credentials["auth_token"]
        signature = hmac.new(token.encode(), url.encode(), hashlib.sha1)
        for name in sorted(form):
            signature.update(f"{name}{form[name]}".encode())
        headers = {
            "Content-Type": "application/x-www-form-urlencoded",
            "X-Twilio-Signature": base64.b64encode(signature.digest()).decode(),
        }
        return httpx.Request("POST", url, headers=headers, content=urlencode(form))


def _message(text, status, error_code):
    return {
        "sid": text.id,
        "status": status,
        "to": text.to,
        "from": text.sender,
        "body": text.body,
        "num_segments": "1",
        "price": None,
        "price_unit": "USD",
        "error_code": error_code,
        "error_message": None,
        "date_created": "Fri, 15 Jan 2027 08:00:00 +0000",
    }
