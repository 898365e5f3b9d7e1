"""Sending beside Kannel, singly and in groups, and taking the delivery reports."""

import time
from contextlib import closing
from functools import partial
from http.client import HTTPConnection
from typing import NamedTuple

from bench import kannel
from bench.bulk import personal_send
from bench.harness import Figure, against, alternating, paying_client
from bench.provider import Provider
from nuntius.dispatch.fairness import MOST_KEPT
from tests.standins import Arkesel
from tests.standins.provider import Text
from tests.support.product import numbers
from tests.support.waiting import together

ROUNDS, GROUPED, GROUP_SIZE, CONNECTIONS = 3, 10_000, 50, 16


class _Rates(NamedTuple):
    singly: float
    with_two_more: float
    reports: float
    in_groups: float


def throughput(installs):
    with installs.service() as service, Provider(kannel.DELAY) as provider:
        school = paying_client(service)
        installs.start(service)
        rounds = alternating(ROUNDS, partial(_our_rates, service, school, provider), kannel.rate)
    ours = _Rates(*zip(*(rates for rates, _ in rounds), strict=True))
    peers = [rate or kannel.IN_FLIGHT / kannel.DELAY for _, rate in rounds]
    peer = "Kannel" if rounds[0][1] else "the limit"

    yield _compared(f"Sending at 200 ms and 64 in flight, against {peer}", ours.singly, peers, 0.97)
    name = f"The same with 66, so that the send has 64 open, against {peer}"
    yield _compared(name, ours.with_two_more, peers, None)
    yield _compared(f"Sending in groups of 50, against {peer}", ours.in_groups, peers, 5)
    yield _compared("Taking reports, against sending", ours.reports, ours.singly, 1.5)


def _compared(name, ours, others, at_least):
    pairs = [*zip(ours, others, strict=True)]
    return Figure.ratio(name, pairs, at_least=at_least, note=against(pairs))


def _our_rates(service, school, provider):
    def connect(in_flight, group_size=1):
        limits = ("--in-flight", in_flight, "--group-size", group_size)
        service.connect(provider, *limits, per_second=100_000)

    connect(kannel.IN_FLIGHT)
    before = provider.count()
    batch, singly = _send_singly(school, provider)
    reports = _reports_rate(service, [f"id-{before + n}" for n in range(kannel.TEXTS)])
    assert school.until(batch, "finished")["counts"]["delivered"] == kannel.TEXTS

    connect(kannel.IN_FLIGHT + MOST_KEPT)
    _, with_two_more = _send_singly(school, provider)

    connect(kannel.IN_FLIGHT, GROUP_SIZE)
    return _Rates(singly, with_two_more, reports, _grouped_rate(service, school, provider))


def _send_singly(school, provider):
    """Gives the bulk send, and the rate at which its texts arrived."""
    before, batch = provider.count(), personal_send(school, kannel.TEXTS)
    rate = kannel.rate_of(provider.arrivals(at_least=before + kannel.TEXTS)[before:])
    school.until(batch, "finished")
    return batch, rate


def _reports_rate(service, provider_ids):
    """A signed report for each text."""
    with Arkesel(signed=True) as arkesel:
        address = f"{service.url}/v1/notify/report/arkesel"
        sent = [Text(id_, "", "", "", address) for id_ in provider_ids]
        reports = [arkesel.report(text, "delivered", base_url=service.url) for text in sent]
    ready = [(each.url.raw_path.decode(), dict(each.headers)) for each in reports]

    def post(share):
        with closing(HTTPConnection("127.0.0.1", service.port)) as connection:
            for path, headers in share:
                connection.request("GET", path, headers=headers)
                connection.getresponse().read()

    started = time.monotonic()
    together(*(partial(post, ready[first::CONNECTIONS]) for first in range(CONNECTIONS)))
    return len(ready) / (time.monotonic() - started)


def _grouped_rate(service, school, provider):
    """From the first text to the last one's answer."""
    service.run("provider", "pause", provider.driver)
    before, batches = provider.count(), [school.bulk(numbers(GROUPED)) for _ in range(2)]
    service.run("provider", "resume", provider.driver)
    times = [at for at, _ in provider.arrivals(at_least=before + 2 * GROUPED)[before:]]
    for batch in batches:
        school.until(batch, "finished")
    return len(times) / (times[-1] - times[0] + kannel.DELAY)
