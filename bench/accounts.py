"""Four accounts against one, on PostgreSQL with two workers."""

from contextlib import ExitStack
from functools import partial

from bench import kannel
from bench.bulk import WORDING
from bench.harness import Figure, against, alternating, paying_client
from bench.provider import Provider

# Seconds to answer. Four accounts then send about 500 a second, which two cores can keep up with.
DELAY = 0.5
ROUNDS, TEXTS = 3, 768  # for each account
PREFIXES = {"one": "+23324", "two": "+23320", "three": "+23327", "four": "+23354"}


def accounts(installs):
    """One bulk send is routed over them, so they share its counts, its credit and its usage."""
    if installs.embedded:
        return
    with installs.service() as service, ExitStack() as stack:
        school, providers = paying_client(service), {}
        for name, prefix in PREFIXES.items():
            provider = providers[prefix] = stack.enter_context(Provider(DELAY))
            service.connect(provider, "--in-flight", kannel.IN_FLIGHT, name=name, per_second=10_000)
            service.run("route", "set", prefix, name)
        installs.start(service, workers=2)
        one = dict([*providers.items()][:1])
        rounds = alternating(ROUNDS, partial(_rate, school, providers), partial(_rate, school, one))
    name = "Four accounts against one, with two workers, at 500 ms"
    yield Figure.ratio(name, rounds, at_least=3.5, note=against(rounds))


def _rate(school, providers):
    """Over all the accounts together, so one that starts late or falls behind lowers it."""
    before = {provider: provider.count() for provider in providers.values()}
    recipients = [
        {"to": f"{prefix}41{n:05}", "values": {"pupil": f"Pupil {n}", "amount": "1.00"}}
        for n in range(TEXTS)
        for prefix in providers
    ]
    batch = school.bulk(recipients, WORDING)
    times = [
        at
        for provider, count in before.items()
        for at, _ in provider.arrivals(at_least=count + TEXTS)[count:]
    ]
    school.until(batch, "finished")
    return len(times) / (max(times) - min(times) + DELAY)
