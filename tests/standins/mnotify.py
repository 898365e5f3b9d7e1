"""mNotify's wire: the key in the query, one ID for a whole request, and sender names by API."""

import re
import uuid
from dataclasses import replace
from types import MappingProxyType

import httpx

from tests.standins.provider import Provider, Text
from tests.standins.server import Reply


class MNotify(Provider):
    driver = "mnotify"
    send_path = "/api/sms/quick"
    balance_path = "/api/balance/sms"
    look_up_path = re.compile(r"/api/campaign/([^/]+)")
    refusal_status = 200
    words = MappingProxyType(
        {"sent": "SUBMITTED", "delivered": "DELIVERED", "undelivered": "UNDELIVERED"}
    )

    def __init__(self):
        self.credentials = {"api_key": "mnotify-test-key"}
        self.names = {}  # the status of each sender name that it has been asked for
        self.name_requests = []
        self.name_questions = []
        self._campaigns = {}
        super().__init__()

    def answer(self, request):
        about_names = {
            "/api/senderid/status": self._name_status,
            "/api/senderid/register": self._register,
        }.get(httpx.URL(request.path).path)
        if about_names and self._is_authorised(request):
            return about_names(request.json)
        return super().answer(request)

    def _is_authorised(self, request):
        return httpx.URL(request.path).params.get("key") == self.credentials["api_key"]

    def _read_texts(self, request):
        sent, campaign = request.json, str(uuid.uuid4()).upper()
        shared = sent["sender"], sent["message"], None
        texts = [Text(campaign, f"+{to}", *shared) for to in sent["recipient"]]
        if texts[1:]:  # so that a test can give each its own status
            texts = [replace(text, id=f"{campaign}/{text.to}") for text in texts]
        self._campaigns[campaign] = texts
        return texts

    def _accepted(self, *texts):
        return _success(
            summary={
                "_id": texts[0].id.partition("/")[0],
                "type": "API QUICK SMS",
                "total_sent": len(texts),
                "contacts": len(texts),
                "total_rejected": 0,
                "numbers_sent": [text.to.replace("+233", "0") for text in texts],
                "credit_used": len(texts),
            }
        )

    def _error(self, status, sentence):
        return Reply(status, {"status": "error", "message": sentence})

    def _bad_key(self):
        return Reply(401, {"error": "Authentication failed"})

    def _look_up(self, campaign):
        self.look_ups.append(campaign)
        rows = [
            {
                "recipient": text.to[1:],
                "message": text.body,
                "sender": text.sender,
                "status": self.words[self._outcomes.get(text.id, self.usual_outcome)],
                "campaign_id": campaign,
            }
            for text in reversed(self._campaigns.get(campaign, []))
        ]
        return _success(report=rows)

    def _balance(self):
        return Reply(200, {"status": "success", "balance": 640, "bonus": 0})

    def _name_status(self, asked):
        name = asked["sender_name"]
        self.name_questions.append(name)
        self._released.wait()
        if name not in self.names:
            return self._error(200, "Sender ID not found")
        return _success(summary={"sender name": name, "status": self.names[name]})

    def _register(self, asked):
        self.name_requests.append(asked)
        self.names[asked["sender_name"]] = "Pending"
        return _success(summary=asked | {"status": "Pending"})


def _success(**facts):
    return Reply(200, {"status": "success", "code": "2000", **facts})
