"""Bulk sends: throughput, pace, and codes that overtake."""

import time
from bisect import bisect_left
from contextlib import closing
from functools import partial
from http.client import HTTPConnection

from bench import kannel
from bench.harness import Figure, paying_client, percentile, post_codes
from bench.provider import Provider
from tests.standins import Arkesel
from tests.standins.provider import Text
from tests.support.product import numbers
from tests.support.waiting import together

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


def throughput(installs):
    with installs.service() as service, Provider(kannel.DELAY) as provider:
        school = paying_client(service)
        installs.start(service)
        alone = sending_rate(service, school, provider)
        reports = _reports_rate(service, school)
        grouped = _grouped_rate(service, school, provider)
    peer = kannel.rate() or kannel.IN_FLIGHT / kannel.DELAY
    against = "Kannel" if kannel.rate() else "the limit"
    note = f"{alone:.0f} a second; {against} {peer:.0f}"
    name = f"At 200 ms and 64 in flight, against {against}"
    yield Figure(name, alone / peer, "x", at_least=0.97, note=note)
    note = f"{grouped:,.0f} a second; Kannel sends one a request"
    yield Figure("  in groups of 50", grouped / peer, "x", at_least=5, note=note)
    note = f"{reports:.0f} a second"
    yield Figure("Taking reports, against sending", reports / alone, "x", at_least=1, note=note)


def _grouped_rate(service, school, provider):
    """From the first text to the last one's answer."""
    service.run("provider", "pause", provider.driver)
    service.run("provider", "connect", provider.driver, "--group-size", 50)
    before, batches = provider.count(), [school.bulk(numbers(10_000)) for _ in range(2)]
    service.run("provider", "resume", provider.driver)
    times = [at for at, _ in provider.arrivals(at_least=before + 20_000)[before:]]
    for batch in batches:
        school.until(batch, "finished")
    return len(times) / (times[-1] - times[0] + kannel.DELAY)


def _reports_rate(service, school):
    """A signed report for each text sent so far, over 16 connections."""
    with Arkesel(signed=True) as arkesel:
        address = f"{service.url}/v1/notify/report/arkesel"
        sent = [Text(f"id-{n}", "", "", "", address) for n in range(kannel.TEXTS)]
        reports = [arkesel.report(text, "delivered", base_url=service.url) for text in sent]
    ready = [(each.url.raw_path.decode(), dict(each.headers)) for each in reports]

    def post(share):
        with closing(HTTPConnection("127.0.0.1", service.port)) as connection:
            for path, headers in share:
                connection.request("GET", path, headers=headers)
                connection.getresponse().read()

    started = time.monotonic()
    together(*(partial(post, ready[first::16]) for first in range(16)))
    took = time.monotonic() - started
    assert len(school.every("message", state="delivered")) == kannel.TEXTS
    return kannel.TEXTS / took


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
