"""The largest bulk send: the time to accept it and to cancel it, and the memory that it needs."""

import time

from bench import kannel
from bench.bulk import personal_send
from bench.harness import Figure, memory, paying_client
from bench.provider import Provider

ROUNDS, TEXTS = 5, 10_000


def largest(installs):
    with installs.service() as service, Provider(kannel.DELAY) as provider:
        school = paying_client(service)
        service.connect(provider, per_second=20)
        server = installs.start(service)
        school.text()
        before, accepting, cancelling, added = memory(server, "VmRSS"), [], [], None
        for _ in range(ROUNDS):
            started = time.monotonic()
            batch = personal_send(school, TEXTS)
            accepted = time.monotonic()
            assert school.cancel(batch).json()["counts"]["cancelled"] > 0.99 * TEXTS
            accepting.append(accepted - started)
            cancelling.append(time.monotonic() - accepted)
            added = added or memory(server, "VmHWM") - before
    yield Figure.of_rounds("Accepting 10,000 recipients", accepting, "s", at_most=1)
    yield Figure.of_rounds("Cancelling 10,000 recipients", cancelling, "s", at_most=2)
    yield Figure("Memory that 10,000 recipients add at the peak", added, "MB", at_most=150)
