"""A server that says exactly what a test tells it to, for answers no stand-in gives."""

from tests.standins.server import Reply, Server


class Canned(Server):
    def __init__(self):
        self.received = []
        self._reply = Reply(200)
        super().__init__()

    def says(self, status, body=b"", headers=None):
        self._reply = Reply(status, body, headers or {})

    def answer(self, request):
        self.received.append(request)
        return self._reply
