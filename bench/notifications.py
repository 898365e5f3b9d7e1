"""Notifications: accepting the largest, the codes sent meanwhile, and reading an inbox."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from bench import kannel
from bench.harness import (
    Figure,
    against,
    alternating,
    paying_client,
    percentile,
    post_codes,
    seconds_for,
)
from bench.provider import Provider
from tests.support.notifications import EVENT, notify, put, read
from tests.support.product import created, numbers
from tests.support.waiting import eventually

PEOPLE = 10_000
CHANNELS = ["email", "sms", "inbox"]
CODES = 60
READS, ROUNDS = 200, 10


def _largest_call():
    """Every detail is in the call, so that all of them are checked."""
    to = [
        {
            "id": n,
            "name": f"Parent {n}",
            "email": f"parent{n}@example{n % 20}.com",
            "phone": f"0{number[4:]}",
            "values": {"pupil": f"Pupil {n}"},
        }
        for n, number in enumerate(numbers(PEOPLE))
    ]
    return json.dumps({"event": EVENT, "kind": "announcement", "via": CHANNELS, "to": to})


def notification(installs):
    """Codes are posted from the moment the call is, so some meet its transaction."""
    with installs.service() as service, Provider(kannel.DELAY) as provider:
        service.run("product", "add", "school", "--name", "School", "--domain", "school.example")
        school, clinic = paying_client(service), service.add_client("A clinic")
        service.connect(provider, per_second=100)
        service.run("mailer", "connect", "log", "files", "--per-second", 50)
        put(school, f"wording/{EVENT}/sms", body="Dear {name}, {pupil}'s results are ready.")
        put(school, f"wording/{EVENT}/email", subject="Results", body="{pupil}'s are ready.")
        installs.start(service)
        body, alone = _largest_call(), post_codes(clinic, numbers(CODES, 20_000))

        def accept():
            started = time.monotonic()
            sent = created(school.request("POST", "notification", content=body))
            return sent, time.monotonic() - started

        with ThreadPoolExecutor(1) as pool:
            accepting = pool.submit(accept)
            meanwhile = post_codes(clinic, [*numbers(CODES, 21_000), *numbers(CODES, 22_000)])
        sent, seconds = accepting.result()
        time.sleep(1)
        assert read(school, sent)["counts"]["queued"], "It ended before the codes did."
        arrived = {to: at for at, to in provider.arrivals()}
    before, during = (
        [(arrived[to] - at) * 1000 for to, at in it.items()] for it in (alone, meanwhile)
    )
    yield Figure("Accepting 10,000 people on three channels", seconds, "s", at_most=3)
    note = f"{percentile(before, 0.95):.0f} ms with nothing else going; {max(during):.0f} at worst"
    name = "A code meanwhile (95th percentile)"
    yield Figure(name, percentile(during, 0.95), "ms", at_most=250, note=note)


_STORE = """
    WITH RECURSIVE made (n) AS (
        SELECT CAST(:first AS INTEGER) UNION ALL SELECT n + 1 FROM made WHERE n < :last
    )
    INSERT INTO inbox_items (uid, inbox_id, kind, data_json, created_at, read_at)
    SELECT 'stored-' || n, (SELECT min(id) FROM inboxes) + n % 10, kind, data_json, created_at,
           CASE WHEN n % 3 = 0 THEN created_at END
    FROM made, (SELECT * FROM inbox_items ORDER BY id LIMIT 1) AS one
"""
_COUNT_AGAIN = """
    UPDATE inboxes SET unread =
        (SELECT count(*) FROM inbox_items WHERE inbox_id = inboxes.id AND read_at IS NULL)
"""


def inbox(installs):
    """Two installs take turns, so that whatever else the machine is doing slows both alike."""
    with installs.service() as small, installs.service() as large:
        schools = [_with_items(installs, large, 1_000_000), _with_items(installs, small, 1000)]
        rounds = alternating(ROUNDS, *(partial(_milliseconds_to_read, it) for it in schools))
    name = "A read's time with a million items, against a thousand"
    yield Figure.ratio(name, rounds, at_most=1.2, note=against(rounds, "ms"))


def _with_items(installs, service, count):
    """Ten people share the items, so the inbox that is read grows as the table does."""
    school = paying_client(service)
    installs.start(service)
    sent = notify(school, range(10), ["inbox"], values={"order": 42})
    eventually(lambda: read(school, sent)["state"] != "queued")
    service.sql(_STORE, first=11, last=count)
    service.sql(_COUNT_AGAIN)
    return school


def _milliseconds_to_read(school):
    def read_a_page():
        assert len(school.get("person/7/inbox")["data"]) == 100

    return 1000 * seconds_for(read_a_page, READS // ROUNDS)
