"""Products that send, and a provider that reports. Both try again until they are answered."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import count
from random import Random

import httpx

from tests.support import attachments, mail
from tests.support.product import created, numbers

PATIENCE = 120
PRODUCTS_AT_ONCE = 4
# Each kind of send: how many recipients it has, and their share of all recipients.
MIX = {"text": (1, 0.08), "code": (1, 0.02), "bulk": (200, 0.6), "email": (25, 0.3)}
WORDINGS = [
    "Hello",
    "Two segments. " * 12 + "Bye.",
    "€" * 77 + " is split beside an escape, and runs to a third segment. " * 3 + "Bye.",
    "Mɛda wo ase",
    "Mɛda wo ase. " * 5 + "-🙂 is split beside a surrogate pair.",
]


@dataclass
class Send:
    kind: str
    client: object
    to: list
    wording: str = WORDINGS[0]  # of a text or a bulk send
    cancelled: bool = False
    paused: bool = False  # for a moment
    has_attachments: bool = False  # an e-mail's, and each recipient has their own
    record: dict | None = None

    def make(self):
        self.record = created(_answered(self._post))
        for action in ("pause", "resume") if self.paused else ():
            path = f"{self.client.path_of(self.record)}/{action}"
            assert _answered(partial(self.client.post, path)).status_code in (200, 409)
        if self.cancelled:
            assert _answered(lambda: self.client.cancel(self.record)).status_code in (200, 409)

    def wrong_about_a_repeat(self):
        if created(_answered(self._post))["public_id"] != self.record["public_id"]:
            return f"A repeat of the send to {self.to[0]} made another record."
        return None

    def _post(self):
        key = self.to[0]
        match self.kind:
            case "text":
                return self.client.try_text(self.wording, self.to[0], key=key)
            case "code":
                return self.client.try_code(to=self.to[0], key=key)
            case "bulk":
                return self.client.try_bulk(self.to, self.wording, key=key)
            case "email":
                return mail.try_email(self.client, *map(self._addressee, self.to), key=key)

    def _addressee(self, address):
        if not (files := self.files_for(address).items()):
            return address
        return attachments.to(address, *(attachments.file(*each) for each in files))

    def files_for(self, address):
        return {"report.pdf": attachments.pdf(4000, seed=address)} if self.has_attachments else {}


def plan(clients, messages, chance):
    """Every message has a recipient of its own, so a duplicate cannot hide."""
    sends, unused = [], count()
    for kind, (size, share) in MIX.items():
        for _ in range(round(messages * share / size)):
            places = [next(unused) for _ in range(size)]
            to = numbers(size, places[0]) if kind != "email" else [*map(_address, places)]
            cancelled = kind in ("text", "bulk") and chance.random() < 0.05
            paused = kind == "bulk" and chance.random() < 0.3
            wording = chance.choice(WORDINGS)
            has_attachments = kind == "email" and places[0] // size % 4 == 0
            client = chance.choice(clients)
            sends.append(Send(kind, client, to, wording, cancelled, paused, has_attachments))
    chance.shuffle(sends)
    return sends


def _address(place):
    return f"parent{place}@example.com"


@contextmanager
def reporting(fleet, seed):
    """On a tenth of the texts, sometimes twice. Gives the numbers that have been said to fail."""
    said_to_fail = set()
    with alongside(partial(_report, fleet, said_to_fail), seed):
        yield said_to_fail


@contextmanager
def alongside(work, seed):
    """Runs `work` on a thread, with its own dice and an event that is set when the block ends."""
    has_ended = threading.Event()
    with ThreadPoolExecutor(1) as thread:
        working = thread.submit(work, Random(seed), has_ended)
        try:
            yield
        finally:
            has_ended.set()
    working.result()


def _report(fleet, said_to_fail, chance, sending_has_ended):
    seen = dict.fromkeys(fleet.providers.values(), 0)
    while not sending_has_ended.wait(0.02):
        provider = chance.choice(list(seen))
        fresh = provider.received[seen[provider] :]
        seen[provider] += len(fresh)
        for text in [text for text in fresh if chance.random() < 0.1]:
            outcome = chance.choice(["delivered", "delivered", "undelivered", "failed"])
            if outcome == "failed":
                said_to_fail.add(text.to)
            callback = provider.report(text, outcome, base_url=fleet.service.url)
            for _ in range(chance.choice([1, 1, 2])):
                answer = _answered(lambda callback=callback: fleet.service.http.send(callback))
                assert answer.status_code == 200, answer.text


def _answered(request):
    give_up_at = time.monotonic() + PATIENCE
    while time.monotonic() < give_up_at:
        with suppress(httpx.TransportError):
            if (answer := request()).status_code != 503:
                return answer
        time.sleep(0.2)
    raise AssertionError(f"Nuntius gave no answer for {PATIENCE} seconds.")
