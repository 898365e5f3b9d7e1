"""The far end of a webhook."""

from collections import deque

from tests.standins.server import Reply, Server


class Receiver(Server):
    def __init__(self):
        self.received = []
        self._script = deque()
        super().__init__()

    def script(self, *status_codes):
        """Answer the next requests with these, one each, and then with 200 again."""
        self._script.extend(status_codes)

    def answer(self, request):
        with self._lock:
            status = self._script.popleft() if self._script else 200
            self.received.append(request)
        self._released.wait()
        return Reply(status)
