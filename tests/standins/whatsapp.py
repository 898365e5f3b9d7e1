"""Meta's WhatsApp Cloud API, and its signed statuses."""

import hmac
import json
from collections import deque

from tests.standins.server import Reply, Server

LOST = "lost"  # take the message, then close the connection without an answer
NUMBER_ID = "5006007008"
SECRETS = {
    "access_token": "EAAnotArealToken",
    "app_secret": "test-secret",
    "verify_token": "a-word-we-chose",
}


def error(status, code, details="It went wrong."):
    return Reply(status, {"error": {"code": code, "error_data": {"details": details}}})


def signed(body, secret=SECRETS["app_secret"]):
    digest = hmac.new(secret.encode(), body, "sha256").hexdigest()
    return {"content": body, "headers": {"X-Hub-Signature-256": f"sha256={digest}"}}


def _parameters_in(message):
    components = message.get("template", {}).get("components", [])
    return [each for component in components for each in component["parameters"]]


class WhatsApp(Server):
    def __init__(self):
        self.sent = []
        self._script = deque()
        super().__init__()
        self.account = {"phone_number_id": NUMBER_ID, "base_url": self.url, **SECRETS}

    def script(self, *replies):
        self._script.extend(replies)

    def answer(self, request):
        if request.headers["Authorization"] != f"Bearer {SECRETS['access_token']}":
            return error(401, 190, f"Malformed: {request.headers['Authorization']}")
        if (request.method, request.path) == ("GET", f"/v27.0/{NUMBER_ID}"):
            return Reply(200, {"id": NUMBER_ID})
        if (request.method, request.path) != ("POST", f"/v27.0/{NUMBER_ID}/messages"):
            return error(400, 100, "No such object.")
        with self._lock:
            scripted = self._script.popleft() if self._script else None
            if isinstance(scripted, Reply):
                return scripted
            if any(not each.get("text", "media") for each in _parameters_in(request.json)):
                return error(400, 131008, "Parameter of type text is missing text value")
            self.sent.append(request.json)
            taken = Reply(200, {"messages": [{"id": f"wamid.{len(self.sent) - 1}"}]})
        self._released.wait()
        return None if scripted == LOST else taken

    def incoming(self, number_id=NUMBER_ID, secret=SECRETS["app_secret"], **lists):
        """A callback's content and headers, with `messages` or `user_preferences`."""
        about = {"display_phone_number": "233302000999", "phone_number_id": number_id}
        changes = [
            {"field": name, "value": {"metadata": about, name: lists[name]}} for name in lists
        ]
        return signed(json.dumps({"entry": [{"changes": changes}]}).encode(), secret)

    def report(self, *statuses, echo=True, code=131026, **options):
        """A callback's content and headers. Each status is a place in `sent` and a word."""
        changes = []
        for place, word in statuses:
            status = {"id": f"wamid.{place}", "status": word, "timestamp": "1800000000"}
            if echo:
                status["biz_opaque_callback_data"] = self.sent[place]["biz_opaque_callback_data"]
            if word == "failed":
                status["errors"] = [{"code": code, "title": "Message undeliverable"}]
            changes.append({"field": "messages", "value": {"statuses": [status]}})
        body = {"object": "whatsapp_business_account", "entry": [{"changes": changes}]}
        return signed(json.dumps(body).encode(), **options)
