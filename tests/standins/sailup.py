"""Sailup's wire: JSON, a bearer key, and signed callbacks to one address set in its dashboard."""

import hashlib
import hmac
import json
import re
import time
import uuid
from types import MappingProxyType

import httpx

from tests.standins.provider import Provider, Text
from tests.standins.server import Reply

_CREATED_AT = "2027-01-15T08:00:00Z"


class Sailup(Provider):
    driver = "sailup"
    send_path = "/v1/sms/"
    balance_path = "/v1/sms/credits/"
    look_up_path = re.compile(r"/v1/sms/([^/?]+)/")
    refusal_status = 400
    words = MappingProxyType(
        {"sent": "pending", "delivered": "delivered", "undelivered": "failed", "expired": "expired"}
    )

    def __init__(self):
        self.credentials = {"api_key": "sailup-test-key", "webhook_secret": "sailup-test-secret"}
        self.reports_name_the_number = True  # whether the real ones do is not known
        super().__init__()

    def _is_authorised(self, request):
        return request.headers["Authorization"] == f"Bearer {self.credentials['api_key']}"

    def _read_text(self, request):
        sent = request.json
        (to,) = sent["to"]
        return Text(str(uuid.uuid4()), to, sent["from"], sent["body"], callback_url=None)

    def _accepted(self, text):
        return Reply(202, self._message(text, "sent"))

    def _error(self, status, sentence):
        return Reply(status, {"detail": sentence})

    def _found(self, text, outcome):
        return Reply(200, self._message(text, outcome))

    def _balance(self):
        top_up = {"enabled": False, "threshold": 0, "topup_quantity": 0}
        return Reply(200, {"balance": 820, "auto_topup": top_up})

    def _message(self, text, outcome):
        return {
            "id": text.id,
            "to": [text.to],
            "sender": text.sender,
            "body": text.body,
            "quantity": 1,
            "status": "queued",
            "delivery_status": self.words[outcome],
            "created_at": _CREATED_AT,
        }

    def _callback(self, text, outcome, base_url, forged):
        event = f"message.{self.words[outcome]}"
        data = {"message_id": text.id, "delivery_status": self.words[outcome]}
        if self.reports_name_the_number:
            data["to"] = text.to
        body = json.dumps({"event": event, "created_at": _CREATED_AT, "data": data})
        secret = "a-guess" if forged else self.credentials["webhook_secret"]
        now = str(int(time.time()))
        signature = hmac.new(secret.encode(), f"{now}.{body}".encode(), hashlib.sha256)
        headers = {
            "Content-Type": "application/json",
            "X-Sailup-Event": event,
            "X-Sailup-Delivery-Id": str(uuid.uuid4()),
            "X-Sailup-Timestamp": now,
            "X-Sailup-Signature": f"sha256={signature.hexdigest()}",
        }
        url = f"{base_url}/v1/notify/report/sailup"
        return httpx.Request("POST", url, headers=headers, content=body)
