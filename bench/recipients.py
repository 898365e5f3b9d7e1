"""What opt-outs and quiet hours cost everybody else."""

import time
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from functools import partial

from bench import bulk, kannel
from bench.harness import Figure, against, alternating, paying_client, percentile, post_codes
from bench.provider import Provider
from tests.support.product import numbers

OPT_OUTS, TEXTS, ROUNDS = 1_000_000, 5000, 5
HELD, HELD_FOR, WATCHED_AFTER = 50_000, timedelta(seconds=70), timedelta(seconds=10)

# The sender's own, and spread among its recipients' numbers, so each look-up lands among them.
_WRITE_OPT_OUTS = """
    WITH RECURSIVE places (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM places WHERE n + 1 < :count)
    INSERT INTO blocks
        (public_id, channel, address, organisation_id, cause, stops, source, created_at)
    SELECT 'blk_' || n, 'sms', '+' || (233244100000 + n / 50) || (10 + n % 50), organisations.id,
        'unsubscribed', 'all', 'reply', organisations.created_at
    FROM places, organisations
"""


def opt_outs(installs):
    """The provider answers at once, so that no wait for it can hide the look-ups."""
    with ExitStack() as stack:
        provider, sides = stack.enter_context(Provider(0)), []
        for count in (OPT_OUTS, 0):
            service = stack.enter_context(installs.service())
            sides.append(paying_client(service))
            service.connect(provider, "--in-flight", kannel.IN_FLIGHT, per_second=100_000)
            if count:
                service.sql(_WRITE_OPT_OUTS, count=count)
            service.sql("ANALYZE")
            installs.start(service)
        rounds = alternating(ROUNDS, *(partial(_seconds_for_a_send, it, provider) for it in sides))
    for place, what in enumerate(("accept", "send")):
        pairs = [(full[place], none[place]) for full, none in rounds]
        name = f"Time to {what} with a million opt-outs, against none"
        yield Figure.ratio(name, pairs, at_most=1.1, note=against(pairs, "s"))


def _seconds_for_a_send(school, provider):
    expected, started = provider.count() + TEXTS, time.monotonic()
    batch = bulk.personal_send(school, TEXTS)
    accepted = time.monotonic()
    last, _ = provider.arrivals(at_least=expected)[-1]
    school.until(batch, "finished")
    return accepted - started, last - accepted


def morning(installs):
    """Codes are timed through the last minute of the hold, in which its rows are made ready."""
    with installs.service() as service, Provider(kannel.DELAY) as provider:
        school = paying_client(service)
        service.set("notify.codes_per_hour", 1_000_000)
        service.connect(provider, "--in-flight", kannel.IN_FLIGHT, per_second=100_000)
        installs.start(service)
        ends = (datetime.now(UTC) + HELD_FOR + timedelta(minutes=1)).replace(
            second=0, microsecond=0
        )
        service.set("notify.quiet_hours", f"{ends - timedelta(hours=10):%H:%M}-{ends:%H:%M}")
        for _ in range(HELD // TEXTS):
            bulk.personal_send(school, TEXTS)
        time.sleep(max(0, _seconds_until(ends) - 65))
        assert provider.count() == 0, "A held text has left."
        released_at, people = time.monotonic() + _seconds_until(ends), numbers(2000, start=20_000)
        posted = post_codes(school, people, lambda: _seconds_until(ends + WATCHED_AFTER) <= 0)
        time.sleep(1)
        arrived = {to: at for at, to in provider.arrivals()}
    first_held = min(at for to, at in arrived.items() if to not in posted)
    yield Figure("The first held text leaves after", (first_held - released_at) * 1000, "ms", 0)
    for when, is_after in (("in the minute before", False), ("as 50,000 are released", True)):
        its = {to: at for to, at in posted.items() if (at >= released_at) == is_after}
        waits = [(arrived[to] - at) * 1000 for to, at in its.items()]
        note = f"the slowest of {len(waits)} took {max(waits):.0f} ms"
        name = f"A code {when} (95th percentile)"
        yield Figure(name, percentile(waits, 0.95), "ms", at_most=250, note=note)


def _seconds_until(moment):
    return (moment - datetime.now(UTC)).total_seconds()
