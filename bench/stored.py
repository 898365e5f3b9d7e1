"""Accepting, sending and paging with five million texts stored, beside an empty database."""

import time
from contextlib import ExitStack

from bench import accepting, bulk, history, kannel
from bench.harness import Figure, medians, paying_client
from bench.provider import Provider

TEXTS, ROUNDS = 5_000_000, 5


def stored(installs):
    """Rounds alternate, so that a change in the machine's speed falls on both sides alike."""
    accepting.require_wrk()
    with ExitStack() as stack:
        empty, full = (stack.enter_context(installs.service(proved=False)) for _ in range(2))
        sides = [(empty, paying_client(empty)), (full, history.write(full, TEXTS))]
        provider = stack.enter_context(Provider(kannel.DELAY))
        for service, _ in sides:
            installs.start(service)
        yield _compared("sending", sides, lambda *side: bulk.sending_rate(*side, provider))
        yield _compared("paging", sides, _paging_rate)
        yield _compared("accepting", sides, _accepting_rate)


def _compared(what, sides, rate_of):
    rounds = [[rate_of(*side) for side in sides] for _ in range(ROUNDS)]
    empty, full = medians(rounds)
    note = f"{full:,.0f} a second; empty {empty:,.0f}"
    return Figure(f"Five million stored: {what}", full / empty, "x", at_least=0.8, note=note)


def _paging_rate(_, school):
    """Fifty pages of texts, and ten of each search that finds none."""
    started, query = time.monotonic(), {}
    for _ in range(50):
        query = {"cursor": school.get("message", **query)["next_cursor"]}
    for _ in range(10):
        school.get("message", reference="nobody")
        school.get("message", to="+233209999999")
        school.get("message", until="2020-01-01")
    return 80 / (time.monotonic() - started)


def _accepting_rate(service, school):
    service.run("provider", "pause", Provider.driver)
    return accepting.load(service.data_dir / "post.lua", service.url, school.headers, True)[0]
