"""What every stand-in text provider does, whatever its wire looks like."""

import time
from collections import deque
from dataclasses import dataclass, field
from urllib.parse import unquote

from tests.standins.server import Reply, Server

BEHAVIOURS = {"accept", "refuse", "drop", "error", "throttle", "bad_key"}
_TAKES_THE_TEXT = {"accept", "drop", "error"}


@dataclass(frozen=True)
class Text:
    id: str
    to: str  # E.164
    sender: str
    body: str
    callback_url: str | None
    at: float = field(default_factory=time.monotonic)


class Provider(Server):
    """Subclasses give the wire: paths, status words, and the shape of each answer."""

    def __init__(self):
        self.received = []  # the texts it took
        self.requests = 0  # sends, taken or not
        self.refused_numbers = set()  # each fails the whole of any request that holds it
        self.look_ups = []
        self.most_open = 0
        self.held = 0  # sends that are waiting to be released
        self.delay = 0
        self.usual_outcome = "sent"  # what a look-up finds, until a text's status is set
        self._open = 0
        self._script = deque()
        self._usual = "accept"
        self._texts = {}
        self._outcomes = {}
        super().__init__()

    def script(self, *behaviours):
        """Treat the next sends in these ways, one each."""
        assert set(behaviours) <= BEHAVIOURS
        self._script.extend(behaviours)

    def always(self, behaviour):
        """Treat every unscripted send in this way."""
        assert behaviour in BEHAVIOURS
        self._usual = behaviour

    def set_status(self, text_id, outcome):
        """Decide what look-ups say."""
        assert outcome in self.words, f"{self.driver} has no word for {outcome}"
        self._outcomes[text_id] = outcome

    def report(self, text, outcome, *, base_url, forged=False):
        """Set the status and build its callback, unsent. A forged one sets nothing."""
        if not forged:
            self.set_status(text.id, outcome)
        return self._callback(text, outcome, base_url, forged)

    def answer(self, request):
        path = request.path.partition("?")[0]
        if (request.method, path) == ("POST", self.send_path):
            return self._send(request)
        if not self._is_authorised(request):
            return self._bad_key()
        if (request.method, path) == ("GET", self.balance_path):
            return self._balance()
        if request.method == "GET" and (asked := self.look_up_path.fullmatch(path)):
            return self._look_up(unquote(asked[1]))
        return self._error(404, "No such address")

    def _send(self, request):
        texts = self._read_texts(request)
        with self._lock:
            behaviour = self._next_behaviour() if self._is_authorised(request) else "bad_key"
            if self.refused_numbers & {text.to for text in texts}:
                behaviour = "refuse"
            if behaviour in _TAKES_THE_TEXT:
                self._texts |= {text.id: text for text in texts}
                self.received += texts
            self.requests += 1
            self._open += 1
            self.most_open = max(self.most_open, self._open)
        time.sleep(self.delay)
        with self._lock:
            self.held += (is_held := not self._released.is_set())
        self._released.wait()
        with self._lock:
            self.held -= is_held
            self._open -= 1
        return self._reply(behaviour, texts)

    def _read_texts(self, request):
        return [self._read_text(request)]

    def _next_behaviour(self):
        return self._script.popleft() if self._script else self._usual

    def _reply(self, behaviour, texts):
        match behaviour:
            case "accept":
                return self._accepted(*texts)
            case "refuse":
                return self._error(self.refusal_status, f"Cannot send: {texts[0].body}")
            case "throttle":
                return self._error(429, "Too many requests")
            case "bad_key":
                return self._bad_key()
            case "error":
                return Reply(500, b"Internal Server Error", {"Content-Type": "text/plain"})
            case "drop":
                return None

    def _bad_key(self):
        return self._error(401, "Authentication failed")

    def _look_up(self, text_id):
        self.look_ups.append(text_id)
        if text_id not in self._texts:
            return self._error(404, "Message does not exist")
        return self._found(self._texts[text_id], self._outcomes.get(text_id, self.usual_outcome))
