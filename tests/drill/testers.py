"""Test keys that send for the same organisations, through the same faults. Nothing may leave."""

from collections import Counter

from nuntius.credit.pretend import OPENING_CREDIT
from tests.drill.traffic import Send

SIZES = {"text": 1, "code": 1, "bulk": 20, "email": 5}
ROUNDS = 4  # of one send of each kind, by each key


class Testers:
    def __init__(self, fleet):
        self._keys = [fleet.service.with_test_key(client) for client in fleet.clients]
        self.recipients = []

    def join_in(self, sends, chance):
        for key in self._keys * ROUNDS:
            for kind, size in SIZES.items():
                places = range(len(self.recipients), len(self.recipients) + size)
                form = "tester{}@example.com" if kind == "email" else "+2332442{:05}"
                self.recipients += (to := [*map(form.format, places)])
                send = Send(kind, key, to, has_attachments=kind == "email")
                sends.insert(chance.randrange(len(sends)), send)

    def wrong_about(self, arrived):
        yield from (f"{to} is a test's, and arrived." for to in self.recipients if to in arrived)
        ends = []
        for key in self._keys:
            texts = key.every("message")
            owed = sum(it["credits"] for it in texts if it["paid_from"] == "credit")
            if (paid := OPENING_CREDIT - key.credit()) != owed:
                yield f"A test key paid {paid} credits for texts that cost {owed}."
            ends += [(it["to"], it["state"]) for it in texts]
            for email in key.every("email"):
                ends += [(it["email"], it["state"]) for it in email["recipients"]]
        if Counter(to for to, _ in ends) != Counter(self.recipients):
            yield f"Test keys sent {len(self.recipients)} messages, and have {len(ends)} records."
        for to, state in ends:
            if state not in ("sent", "delivered", "unknown"):
                yield f"{to} is a test's, and is {state}."
