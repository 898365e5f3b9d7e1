"""What a test key's traffic, at full rate, costs a live sign-in code."""

import time
from functools import partial

from bench import accepting, bulk, kannel
from bench.harness import Figure, paying_client, percentile, post_codes
from bench.provider import Provider
from tests.support.product import numbers
from tests.support.waiting import eventually, together

ROUNDS, SECONDS = 3, 4
BULK_TEXTS = 10_000


def test_keys(installs):
    """Rounds alternate, so that a change in the machine's speed falls on every side alike."""
    accepting.require_wrk()
    with installs.service() as service, Provider(kannel.DELAY) as provider:
        school = paying_client(service)
        tester = service.with_test_key(school)
        service.set("notify.codes_per_hour", 1_000_000)
        service.connect(provider, "--in-flight", kannel.IN_FLIGHT, per_second=100_000)
        installs.start(service)
        tester.request("PUT", "balance", json={"credit": 10_000_000}).raise_for_status()
        loads = {"none": lambda _: 0, "single texts": _single_texts, "bulk sends": _bulk_sends}
        people = iter(numbers(10_000, start=20_000))
        posted, rates = {name: {} for name in loads}, {name: [] for name in loads}
        for _ in range(ROUNDS):
            for name, load in loads.items():
                codes, rate = together(partial(_codes, school, people), partial(load, tester))
                posted[name] |= codes
                rates[name].append(rate)
                eventually(lambda: not service.sql("SELECT 1 FROM outbox LIMIT 1"), patience=300)
        arrived = {to: at for at, to in provider.arrivals()}
    assert len(arrived) == sum(map(len, posted.values())), "A test text reached the provider."
    waits = {name: [(arrived[to] - at) * 1000 for to, at in posted[name].items()] for name in loads}
    quiet = percentile(waits.pop("none"), 0.95)
    yield Figure("A live code alone (95th percentile)", quiet, "ms")
    for load, its in waits.items():
        rate, usual = sum(rates[load]) / ROUNDS, percentile(its, 0.95)
        note = f"95th percentile {usual:.0f} ms; {rate:,.0f} test texts a second"
        name = f"The slowest live code beside test {load}"
        yield Figure(name, max(its), "ms", at_most=250, note=note)


def _codes(school, people):
    ends = time.monotonic() + SECONDS
    return post_codes(school, people, until=lambda: time.monotonic() >= ends)


def _single_texts(tester):
    """As fast as they are accepted. Gives the texts a second."""
    script = tester.service.data_dir / "post.lua"
    return accepting.load(script, tester.service.url, tester.headers, False, SECONDS)[0]


def _bulk_sends(tester):
    """The largest, back to back. Gives the texts a second. The rest would take minutes to send."""
    began, batches = time.monotonic(), []
    while time.monotonic() < began + SECONDS:
        batches.append(bulk.personal_send(tester, BULK_TEXTS))
    rate = len(batches) * BULK_TEXTS / (time.monotonic() - began)
    time.sleep(1)  # for the last code to leave
    for batch in batches:
        tester.cancel(batch)
    return rate
