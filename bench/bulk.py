"""Bulk sends: their pace, and codes that overtake them."""

import time
from bisect import bisect_left

from bench import kannel
from bench.harness import Figure, paying_client, percentile, post_codes
from bench.provider import Provider
from tests.support.product import numbers

WORDING = "Dear parent, {pupil}'s fees of GHS {amount} are due on Monday. Thank you."


def personal_send(school, count):
    recipients = [
        {"to": f"0{to[4:]}", "values": {"pupil": f"Pupil {n}", "amount": f"{n % 900}.00"}}
        for n, to in enumerate(numbers(count))
    ]
    return school.bulk(recipients, WORDING)


def sending_rate(service, school, provider):
    """Of a bulk send with personal wording, once something is sending."""
    service.connect(provider, "--in-flight", kannel.IN_FLIGHT, per_second=100_000)
    before = provider.count()
    batch = personal_send(school, kannel.TEXTS)
    rate = kannel.rate_of(provider.arrivals(at_least=before + kannel.TEXTS)[before:])
    school.until(batch, "finished")
    return rate


def pace(installs):
    with installs.service() as service, Provider(kannel.DELAY) as provider:
        school = paying_client(service)
        service.connect(provider, per_second=100)
        installs.start(service, workers=3)
        personal_send(school, 1500)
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
        personal_send(school, 10_000)
        posted = post_codes(clinic, numbers(100, start=20_000))
        time.sleep(1)
        arrived = {to: at for at, to in provider.arrivals()}
    assert len(arrived) < 10_000, "The bulk send ended before the codes did."
    waits = [(arrived[to] - at) * 1000 for to, at in posted.items()]
    name = "A code during a bulk send (95th percentile)"
    yield Figure(
        name, percentile(waits, 0.95), "ms", at_most=250, note="from the start of its POST"
    )
