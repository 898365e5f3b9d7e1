"""Arkesel's wire: JSON, an api-key header, and callbacks by GET that are signed only on request."""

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


class Arkesel(Provider):
    driver = "arkesel"
    send_path = "/api/v2/sms/send"
    balance_path = "/api/v2/clients/balance-details"
    look_up_path = re.compile(r"/api/v2/sms/([^/?]+)")
    refusal_status = 422
    words = MappingProxyType(
        {
            "sent": "SUBMITTED",
            "delivered": "DELIVERED",
            "undelivered": "NOT_DELIVERED",
            "expired": "EXPIRED",
        }
    )

    def __init__(self, *, signed=False):
        self.credentials = {"api_key": "arkesel-test-key"}
        self.balance = 1450
        self.uncovered_numbers = set()  # each draws a 402 for the whole of any request
        if signed:
            self.credentials["webhook_secret"] = "arkesel-test-secret"
        super().__init__()

    def _is_authorised(self, request):
        return request.headers["api-key"] == self.credentials["api_key"]

    def _send(self, request):
        numbers = {text.to for text in self._read_texts(request)}
        if self.balance > 0 and not numbers & self.uncovered_numbers:
            return super()._send(request)
        with self._lock:
            self.requests += 1
        return self._error(402, "Insufficient balance or invalid coverage")

    def _read_texts(self, request):
        sent = request.json
        shared = sent["sender"], sent["message"], sent.get("callback_url")
        return [Text(str(uuid.uuid4()), f"+{to}", *shared) for to in sent["recipients"]]

    def _accepted(self, *texts):
        return _success([{"recipient": text.to[1:], "id": text.id} for text in reversed(texts)])

    def _error(self, status, sentence):
        return Reply(status, {"status": "error", "message": sentence})

    def _found(self, text, outcome):
        return _success(
            {
                "ID": text.id,
                "status": self.words[outcome],
                "sender": text.sender,
                "recipient": text.to[1:],
                "message": text.body,
                "message_count": 1,
                "sent_at_time": "2027-01-15 08:00:00",
            }
        )

    def _balance(self):
        return _success({"sms_balance": str(self.balance), "main_balance": "GHS 12.50"})

    def _callback(self, text, outcome, base_url, forged):
        added = {"sms_id": text.id, "status": self.words[outcome]}
        url = httpx.URL(text.callback_url).copy_merge_params(added)
        if "webhook_secret" not in self.credentials:
            return httpx.Request("GET", url)
        secret = "a-guess" if forged else self.credentials["webhook_secret"]
        now = str(int(time.time()))
        query = json.dumps(dict(sorted(url.params.items())), separators=(",", ":"))
        signature = hmac.new(secret.encode(), f"{now}.{query}".encode(), hashlib.sha256)
        headers = {
            "X-Arkesel-Webhook-Id": str(uuid.uuid4()),
            "X-Arkesel-Webhook-Timestamp": now,
            "X-Arkesel-Webhook-Signature": f"v1={signature.hexdigest()}",
        }
        return httpx.Request("GET", url, headers=headers)


def _success(data):
    return Reply(200, {"status": "success", "data": data})
