"""Accepting and sending with 2,000 routes and 2,000 prices, beside an install that has none."""

import json
import random
from contextlib import ExitStack, contextmanager
from functools import partial

from bench import accepting, kannel
from bench.harness import Figure, against, alternating, paying_client
from bench.provider import Provider

RULES, ROUNDS, TEXTS = 2000, 5, 2560
ACCOUNTS = ("one", "two", "three")
PREFIXES = [f"+2332441{n:04}" for n in range(RULES)]  # each covers ten numbers


def routes(installs):
    """Both have three accounts. Rounds alternate, and each figure is the median of their ratios."""
    accepting.require_wrk()
    with ExitStack() as stack:
        sides = [stack.enter_context(_side(installs, rules)) for rules in (RULES, 0)]
        yield _compared("Sending to a provider at 200 ms", _Side.sending_slowly, 3, sides)
        yield _compared("Sending to an instant provider", _Side.sending_flat_out, ROUNDS, sides)
        yield _compared("Accepting a bulk send", _Side.accepting_in_bulk, ROUNDS, sides)
        yield _compared("Accepting single texts", _Side.accepting_singly, 2 * ROUNDS, sides)


def _compared(name, measure, rounds, sides):
    _warm_up, *pairs = alternating(1 + rounds, *(partial(measure, side) for side in sides))
    return Figure.ratio(name, pairs, at_least=0.95, note=against(pairs))


@contextmanager
def _side(installs, rules):
    with installs.service() as service, Provider(kannel.DELAY) as slow, Provider() as quick:
        side = _Side(service, slow, quick)
        if rules:
            _add_rules(service)
        installs.start(service)
        yield side


def _add_rules(service):
    """One of each by command, and the rest behind the doors, which is far quicker.

    Every route starts with the account that the other install uses, so both have the same pace.
    """
    ids = dict(service.sql("SELECT name, id FROM provider_accounts"))
    behind = [(), ("two",), ("three",), ("two", "three"), ("three", "two")]
    for place, prefix in enumerate(PREFIXES[1:]):
        route = json.dumps([ids[name] for name in ("one", *behind[place % len(behind)])])
        service.sql(
            "INSERT INTO text_routes (destination, kind, account_ids)"
            f" VALUES (:to, 'all', '{route}')",
            to=prefix,
        )
        service.sql(
            "INSERT INTO text_prices (destination, credits) VALUES (:to, :credits)",
            to=prefix,
            credits=1 + place % 4,
        )
    service.run("route", "set", PREFIXES[0], "one")
    service.run("price", "set", PREFIXES[0], 2)
    service.sql("DELETE FROM outbox")


class _Side:
    def __init__(self, service, slow, quick):
        self._service, self._slow, self._quick = service, slow, quick
        self._school = paying_client(service)
        for name in ACCOUNTS:
            service.connect(quick, name=name)

    def sending_slowly(self):
        return self._sending(self._slow, TEXTS // 4)

    def sending_flat_out(self):
        return self._sending(self._quick, TEXTS)

    def _sending(self, provider, texts):
        in_flight = ("--in-flight", kannel.IN_FLIGHT)
        self._service.connect(provider, *in_flight, name="one", per_second=100_000, sender=None)
        before, batch = provider.count(), self._school.bulk(_spread(texts))
        times = [at for at, _ in provider.arrivals(at_least=before + texts)[before:]]
        self._school.until(batch, "finished")
        return (texts - 1) / (times[-1] - times[0])

    def accepting_in_bulk(self):
        self._service.run("provider", "pause", "one")
        response = self._school.try_bulk(_spread(TEXTS))
        assert self._school.cancel(response.json()).json()["counts"]["cancelled"] == TEXTS
        return TEXTS / response.elapsed.total_seconds()

    def accepting_singly(self):
        self._service.run("provider", "pause", "one")
        script, service = self._service.data_dir / "post.lua", self._service
        rate, _ = accepting.load(script, service.url, self._school.headers, False, seconds=1)
        return rate


def _spread(count):
    """Each is under a prefix, and they are shuffled, as in a real list."""
    return random.Random(count).sample([f"{it}{n}" for it in PREFIXES for n in range(10)], count)
