"""Resend: its sending API with idempotency keys, and its signed callbacks."""

import base64
import json
import uuid
from collections import deque
from datetime import UTC, datetime

from standardwebhooks import Webhook

from tests.standins.server import Reply, Server

LOST = "lost"  # take the letter, then close the connection without an answer
API_KEY = "re_not_a_real_key"
WEBHOOK_SECRET = "whsec_" + base64.b64encode(b"a secret for the tests only").decode()


def error(status, name, **headers):
    return Reply(status, {"statusCode": status, "name": name, "message": f"It is {name}."}, headers)


class Resend(Server):
    def __init__(self):
        self.requests = []
        self.sent = {}  # by ID
        self._by_key = {}
        self._script = deque()
        super().__init__()
        self.settings = {"api_key": API_KEY, "webhook_secret": WEBHOOK_SECRET, "base_url": self.url}

    def script(self, *replies):
        self._script.extend(replies)

    def answer(self, request):
        if request.headers["Authorization"] != f"Bearer {API_KEY}":
            return error(403, "invalid_api_key")
        if request.path == "/domains":
            return error(401, "restricted_api_key")
        with self._lock:
            self.requests.append(request)
            scripted = self._script.popleft() if self._script else None
            reply = scripted if isinstance(scripted, Reply) else self._take(request)
        self._released.wait()
        return None if scripted == LOST else reply

    def _take(self, request):
        first = (request.body, str(uuid.uuid4()))
        body, email_id = self._by_key.setdefault(request.headers["Idempotency-Key"], first)
        if body != request.body:
            return error(409, "invalid_idempotent_request")
        self.sent[email_id] = request.json
        return Reply(200, {"id": email_id})

    def report(self, email_id, event, *, secret=WEBHOOK_SECRET, at=None, **details):
        """A callback's content and headers, signed by an outside library."""
        sent, at = self.sent[email_id], at or datetime.now(UTC)
        tags = {tag["name"]: tag["value"] for tag in sent["tags"]}
        data = {"email_id": email_id, "to": sent["to"], "tags": tags, **details}
        content, event_id = json.dumps({"type": event, "data": data}), f"msg_{uuid.uuid4().hex}"
        headers = {
            "svix-id": event_id,
            "svix-timestamp": str(int(at.timestamp())),
            "svix-signature": Webhook(secret).sign(event_id, at, content),
        }
        return {"content": content, "headers": headers}
