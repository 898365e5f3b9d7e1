"""Accepting, sending and paging with five million texts stored, beside an empty database."""

import time
from contextlib import ExitStack
from functools import partial

from sqlalchemy import text

from bench import accepting, bulk, history, kannel
from bench.harness import Figure, against, alternating, paying_client
from bench.provider import Provider
from nuntius.database import run

TEXTS = 5_000_000
ROUNDS = 7
SENDING_ROUNDS = 3  # each is long, and they differ little
PAGES = 35  # two rounds of sending leave enough texts for them
SEARCHES = [{"reference": "nobody"}, {"to": "+233209999999"}, {"until": "2020-01-01"}]


def stored(installs):
    accepting.require_wrk()
    with ExitStack() as stack:
        full, empty = (stack.enter_context(installs.service(proved=False)) for _ in range(2))
        sides = [(full, history.write(full, TEXTS)), (empty, paying_client(empty))]
        if not installs.embedded:
            _finish_upkeep(full)
        provider = stack.enter_context(Provider(kannel.DELAY))
        for service, _ in sides:
            installs.start(service)
        sending_rate = partial(bulk.sending_rate, provider=provider)
        yield _compared("Sending", sides, sending_rate, min(ROUNDS, SENDING_ROUNDS))
        yield _compared("Paging", sides, _paging_rate, ROUNDS)
        for service, _ in sides:
            service.run("provider", "pause", provider.driver)
        yield _compared("Accepting", sides, _accepting_rate, ROUNDS)


def _finish_upkeep(service):
    """PostgreSQL would have done this over the two months, and must not do it during the rounds."""
    with service.app.app_context():
        run(text("VACUUM"))
        run(text("CHECKPOINT"))


def _compared(what, sides, rate_of, rounds):
    pairs = alternating(rounds, *(partial(rate_of, *side) for side in sides))
    name = f"{what} with five million texts stored, against none"
    return Figure.ratio(name, pairs, at_least=0.9, note=against(pairs))


def _paging_rate(_, school):
    """Requests a second, for pages of texts and for searches that find none."""
    started, query = time.monotonic(), {}
    for _ in range(PAGES):
        query = {"cursor": school.get("message", **query)["next_cursor"]}
        for search in SEARCHES:
            school.get("message", **search)
    return PAGES * (1 + len(SEARCHES)) / (time.monotonic() - started)


def _accepting_rate(service, school):
    script = service.data_dir / "post.lua"
    return accepting.load(script, service.url, school.headers, keyed=True).rate
