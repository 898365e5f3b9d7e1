"""Hubtel's wire: JSON under HTTP Basic, a status in every body, and no balance or callback."""

import re
import uuid
from base64 import b64encode
from types import MappingProxyType

from tests.standins.provider import Provider, Text
from tests.standins.server import Reply

RATE = 0.0309


class Hubtel(Provider):
    driver = "hubtel"
    send_path = "/v1/messages/send"
    batch_path = "/v1/messages/batch/simple/send"
    balance_path = None
    look_up_path = re.compile(r"/v1/messages/([^/]+)")
    refusal_status = 201
    words = MappingProxyType(
        {
            "sent": "Sent",
            "delivered": "Delivered",
            "undelivered": "Undeliverable/Failed",
            "expired": "Expired",
        }
    )

    def __init__(self):
        self.credentials = {"client_id": "hubtelid", "client_secret": "hubtel-test-secret"}
        super().__init__()

    def answer(self, request):
        if (request.method, request.path) != ("POST", self.batch_path):
            return super().answer(request)
        return self._send(request)

    def _is_authorised(self, request):
        pair = ":".join(self.credentials.values())
        return request.headers["Authorization"] == f"Basic {b64encode(pair.encode()).decode()}"

    def _read_texts(self, request):
        sent = request.json
        recipients = sent["Recipients"] if request.path == self.batch_path else [sent["To"]]
        shared = sent["From"], sent["Content"], None
        return [Text(str(uuid.uuid4()), f"+{to}", *shared) for to in recipients]

    def _accepted(self, *texts):
        if len(texts) == 1:
            return Reply(201, {"rate": RATE, "messageId": texts[0].id, "status": 0})
        data = [
            {"recipient": text.to[1:], "content": text.body, "messageId": text.id}
            for text in reversed(texts)
        ]
        return Reply(200, {"batchId": str(uuid.uuid4()), "status": 0, "data": data})

    def _error(self, status, sentence):
        code = 1 if status == self.refusal_status else status
        return Reply(status, {"messageId": None, "status": code, "statusDescription": sentence})

    def _found(self, text, outcome):
        return Reply(
            200,
            {
                "rate": RATE,
                "batchId": None,
                "messageId": text.id,
                "content": text.body,
                "status": self.words[outcome],
                "time": "2027-01-15T08:00:00.1234567Z",
                "to": text.to[1:],
                "from": text.sender,
            },
        )
