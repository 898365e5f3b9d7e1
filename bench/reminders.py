"""Reminders: finding what is due, how late one is queued, and 10,000 that fall due together."""

import time
from datetime import UTC, datetime, timedelta
from functools import partial

from sqlalchemy import bindparam, text

from bench import kannel
from bench.harness import Figure, medians, paying_client, percentile, post_codes
from bench.provider import Provider
from nuntius.database import run, transaction
from nuntius.database.schema import UtcDateTime
from nuntius.reminders import scheduler
from tests.support.notifications import put
from tests.support.product import NUMBER, numbers
from tests.support.waiting import eventually, together

HOUR = timedelta(hours=1)
TOGETHER, PACE = 10_000, 100
PASSES, CODES = 100, 100

_COPY = text("""
    WITH RECURSIVE made (n) AS (
        SELECT 1 UNION ALL SELECT n + 1 FROM made WHERE n < :count
    )
    INSERT INTO appointments (
        organisation_id, product_id, own_id, server_id, status, starts_at, shared_values,
        booked_at, moves, look_at
    )
    SELECT organisation_id, product_id, 'copy-' || n, server_id, status, :starts_at, shared_values,
        booked_at, moves, :look_at
    FROM made, (SELECT * FROM appointments ORDER BY id LIMIT 1) AS one
""").bindparams(bindparam("starts_at", type_=UtcDateTime), bindparam("look_at", type_=UtcDateTime))
_ATTEND = """
    INSERT INTO appointment_attendees (appointment_id, position, name, phone, own_values)
    SELECT id, 0, 'Patient ' || id, '+2332451' || (10000 + id), '{}'
    FROM appointments WHERE own_id LIKE 'copy-%'
"""


def _clinic(service):
    clinic = paying_client(service, "Adenta Family Clinic")
    put(clinic, "rule/appointment_reminder/sms", offsets=[60])
    return clinic


def _book(clinic, own_id, due_at):
    times = {"starts_at": due_at + HOUR, "booked_at": due_at - 48 * HOUR}
    times = {name: each.isoformat() for name, each in times.items()}
    return put(clinic, f"appointment/{own_id}", customer={"phone": NUMBER}, **times)


def _copy(service, count, due_at):
    """As the scheduler leaves them. A PUT for each would take longer than the measuring."""
    with service.app.app_context(), transaction():
        run(_COPY, {"count": count, "starts_at": due_at + HOUR, "look_at": due_at})


def _pass(service, expected):
    with service.app.app_context():
        started = time.perf_counter()
        assert scheduler.queue_due() == expected
        return (time.perf_counter() - started) * 1000


def due(installs):
    """Two installs take turns, so that whatever else the machine is doing slows both alike."""
    with installs.service() as small, installs.service() as large:
        now, clinics = datetime.now(UTC), [_clinic(small), _clinic(large)]
        for clinic, count in zip(clinics, (1000, 1_000_000), strict=True):
            _book(clinic, "first", now + 24 * HOUR)
            _pass(clinic.service, 0)
            _copy(clinic.service, count - 1, now + 24 * HOUR)

        def find_one(clinic, n):
            _book(clinic, f"due-{n}", now)
            return _pass(clinic.service, 1)

        busy = medians([find_one(each, n) for each in clinics] for n in range(PASSES))
        idle = medians([_pass(small, 0), _pass(large, 0)] for _ in range(10 * PASSES))
    for what, (few, many) in {"nothing": idle, "one reminder": busy}.items():
        name, note = f"Finding {what}: a million over a thousand", f"{many:.2f} and {few:.2f} ms"
        yield Figure(name, many / few, "x", at_most=1.2, note=note)


def reminders(installs):
    with installs.service() as service, Provider(kannel.DELAY) as provider:
        clinic, school = _clinic(service), service.add_client("A school")
        service.connect(provider, per_second=PACE)
        installs.start(service)
        yield Figure("A reminder: queued after, at worst", _latest(clinic), "s", at_most=10)

        before, due_at = provider.count(), datetime.now(UTC) + timedelta(seconds=3)
        _copy(service, TOGETHER, due_at)
        service.sql(_ATTEND)
        just_after = due_at.replace(microsecond=0) + timedelta(seconds=3)
        _book(clinic, "just-after", just_after)
        provider.arrivals(at_least=before + 1)
        posted, all_queued_at = together(
            partial(post_codes, school, numbers(CODES)), partial(_when_all_are_queued, service)
        )
        behind = _late(clinic.get("appointment/just-after"), just_after)
        time.sleep(1)  # for the last code to leave
        arrivals = provider.arrivals(at_least=before + TOGETHER // 5)[before:]
    arrived = {to: at for at, to in arrivals}
    waits = [(arrived[to] - at) * 1000 for to, at in posted.items()]
    pace = (len(arrivals) - 1) / (arrivals[-1][0] - arrivals[0][0])
    last = (all_queued_at - due_at).total_seconds()
    yield Figure("10,000 reminders: the last is queued after", last, "s", at_most=10)
    name, note = f"10,000 reminders: sent, at a pace of {PACE}", f"over the first {len(arrivals):,}"
    yield Figure(name, pace, "/s", at_least=0.95 * PACE, note=note)
    yield Figure("A reminder due just after 10,000: queued after", behind, "s", at_most=10)
    name, note = (
        "A code among 10,000 reminders (95th percentile)",
        f"the slowest {max(waits):.0f} ms",
    )
    yield Figure(name, percentile(waits, 0.95), "ms", at_most=250, note=note)


def _when_all_are_queued(service):
    any_left = "SELECT 1 FROM appointments WHERE look_at IS NOT NULL LIMIT 1"
    eventually(lambda: time.sleep(0.1) or not service.sql(any_left), patience=180)
    return datetime.now(UTC)


def _latest(clinic):
    """Of five that fall due a second apart."""
    now = datetime.now(UTC).replace(microsecond=0)
    due_at = {f"alone-{n}": now + timedelta(seconds=2 + n) for n in range(5)}
    for own_id, moment in due_at.items():
        _book(clinic, own_id, moment)
    eventually(lambda: all(clinic.get(f"appointment/{it}")["reminder_sent"] for it in due_at))
    return max(_late(clinic.get(f"appointment/{it}"), moment) for it, moment in due_at.items())


def _late(appointment, due_at):
    queued_at = datetime.fromisoformat(appointment["notifications"][-1]["created_at"])
    return (queued_at - due_at).total_seconds()
