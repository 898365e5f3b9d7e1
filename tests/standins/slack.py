"""Slack's incoming webhooks."""

from collections import deque

from tests.standins.server import Reply, Server

LOST = "lost"  # post the message, then close the connection without an answer
SECRET = "XXsecretXXofXXtheXXhookXX"


class Slack(Server):
    def __init__(self):
        self.posted = []
        self.requests = 0
        self._script = deque()
        super().__init__()

    def hook(self, channel="general"):
        return f"{self.url}/services/T01/{channel}/{SECRET}"

    def script(self, *replies):
        self._script.extend(replies)

    def texts_in(self, channel):
        return [each.json["text"] for each in self.posted if f"/{channel}/" in each.path]

    def answer(self, request):
        with self._lock:
            self.requests += 1
            scripted = self._script.popleft() if self._script else None
            if isinstance(scripted, Reply):
                return scripted
            if not request.json.get("text"):
                return Reply(400, b"no_text")
            self.posted.append(request)
        self._released.wait()
        return None if scripted == LOST else Reply(200, b"ok")
