"""Bulk sends: throughput, pace, codes that overtake, and the cost of the largest."""

import time
from bisect import bisect_left
from statistics import median

from bench import kannel
from bench.harness import Figure, memory, paying_client, percentile
from bench.provider import Provider
from tests.support.product import created, numbers

WORDING = "Dear parent, {pupil}'s fees of GHS {amount} are due on Monday. Thank you."


def _send(school, count):
    recipients = [
        {"to": f"0{to[4:]}", "values": {"pupil": f"Pupil {n}", "amount": f"{n % 900}.00"}}
        for n, to in enumerate(numbers(count))
    ]
    return school.bulk(recipients, WORDING)


def throughput(installs):
    with installs.service() as service, Provider(kannel.DELAY) as provider:
        school = paying_client(service)
        service.connect(provider, "--in-flight", kannel.IN_FLIGHT, per_second=100_000)
        installs.start(service)
        _send(school, kannel.TEXTS)
        ours = kannel.rate_of(provider.arrivals(at_least=kannel.TEXTS))
    if peer := kannel.rate():
        against, note = "Kannel", f"{ours:.0f} a second; Kannel {peer:.0f}"
    else:
        peer = kannel.IN_FLIGHT / kannel.DELAY
        against, note = "the limit", f"{ours:.0f} a second; Kannel is not available here"
    name = f"At 200 ms and 64 in flight, against {against}"
    yield Figure(name, ours / peer, "x", at_least=0.9, note=note)


def pace(installs):
    with installs.service() as service, Provider(kannel.DELAY) as provider:
        school = paying_client(service)
        service.connect(provider, per_second=100)
        installs.start(service, workers=3)
        _send(school, 1500)
        times = [at for at, _ in provider.arrivals(at_least=1500)]
    busiest = max(bisect_left(times, at + 1) - index for index, at in enumerate(times))
    yield Figure("A pace of 100: the mean", 1499 / (times[-1] - times[0]), "/s", at_least=95)
    yield Figure("A pace of 100: the busiest second", busiest, at_most=100)


def codes(installs):
    """Every slot is taken by the bulk send, so each code must wait for one."""
    with installs.service() as service, Provider(kannel.DELAY) as provider:
        school, clinic = paying_client(service), service.add_client("A clinic")
        service.connect(provider, "--in-flight", kannel.IN_FLIGHT, per_second=100_000)
        installs.start(service, workers=1)
        _send(school, 10_000)
        posted = {}
        for to in numbers(100, start=20_000):
            time.sleep(0.087)
            posted[to] = time.monotonic()
            created(clinic.try_code(to=to))
        time.sleep(1)
        arrived = {to: at for at, to in provider.arrivals()}
    assert len(arrived) < 10_000, "The bulk send ended before the codes did."
    waits = [(arrived[to] - at) * 1000 for to, at in posted.items()]
    name = "A code during a bulk send (95th percentile)"
    yield Figure(
        name, percentile(waits, 0.95), "ms", at_most=250, note="from the start of its POST"
    )


def largest(installs):
    with installs.service() as service, Provider(kannel.DELAY) as provider:
        school = paying_client(service)
        service.connect(provider, per_second=20)
        server = installs.start(service)
        school.text()
        before, accepting, cancelling, added = memory(server, "VmRSS"), [], [], None
        for _ in range(3):
            started = time.monotonic()
            batch = _send(school, 10_000)
            accepted = time.monotonic()
            assert school.cancel(batch).json()["counts"]["cancelled"] > 9_900
            accepting.append(accepted - started)
            cancelling.append(time.monotonic() - accepted)
            added = added or memory(server, "VmHWM") - before
    yield Figure("10,000 recipients: accepting", median(accepting), "s", at_most=2)
    yield Figure("10,000 recipients: cancelling", median(cancelling), "s", at_most=2)
    yield Figure("10,000 recipients: memory added at the peak", added, "MB", at_most=150)
