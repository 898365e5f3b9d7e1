"""The Texts page, its statement and the export, for an organisation with a million ledger lines."""

import html
import re
import time

import httpx

from bench.harness import Figure, memory
from tests.support.members import add_member
from tests.support.product import numbers
from tests.support.service import Service

LINES, SEND, SINGLES, REAL_SENDS = 1_000_000, 10_000, 20_000, 3
OPENING, ROUNDS = 10 * LINES, 15

# As the ledger stands once its texts are purged: single texts, and then bulk sends.
HISTORY = f"""
    INSERT INTO ledger
        (organisation_id, kind, amount, balance_after, message, batch, before_run, at)
    WITH RECURSIVE each_line (n) AS (
        SELECT 0 UNION ALL SELECT n + 1 FROM each_line WHERE n + 1 < :count
    )
    SELECT organisation_id, 'spent', -1, balance_after - n - 1, 'msg_' || (1000000000 + n),
           CASE WHEN n >= {SINGLES} THEN 'bat_' || (n / {SEND}) END,
           CASE WHEN n >= {SINGLES} THEN id + n / {SEND} * {SEND} END, at
    FROM each_line, (SELECT * FROM ledger ORDER BY id DESC LIMIT 1) AS opening ORDER BY n
"""


def statement(installs):
    """Beside an organisation with 30 lines in the same database, in alternating rounds."""
    with installs.empty_database() as (folder, url):
        service = Service(folder, database_url=url)
        try:
            service.attempt("db", "upgrade")
            yield from _measure(service, *_fill(service))
        finally:
            service.close()


def _fill(service):
    small, large = service.add_client("Small"), service.add_client("Large")
    service.run("provider", "connect", "log")
    service.run("provider", "pause", "log")
    service.give_credit(small, 100)
    for _ in range(29):
        small.text()
    service.give_credit(large, OPENING)
    purged = LINES - REAL_SENDS * SEND
    service.sql(HISTORY, count=purged)
    service.sql("UPDATE balances SET credit = credit - :n WHERE credit > 100", n=purged)
    if service.environment["NUNTIUS_DATABASE_URL"].startswith("postgres"):
        service.sql("ANALYZE")  # as autovacuum would have, while the ledger grew
    for _ in range(REAL_SENDS):
        batch = large.bulk(numbers(SEND))
    readers = [add_member(service, small, "owner"), add_member(service, large, "billing")]
    return *(reader.http.cookies for reader in readers), batch["public_id"]


def _measure(service, small_cookies, large_cookies, batch):
    server = service.serve()
    options = {"base_url": service.url, "trust_env": False, "timeout": 60}
    with (
        httpx.Client(cookies=small_cookies, **options) as small,
        httpx.Client(cookies=large_cookies, **options) as large,
    ):
        deep = "/billing/texts"
        for _ in range(5):
            deep = html.unescape(re.search(r'rel="next" href="([^"]+)"', large.get(deep).text)[1])
        pages = [(small, "/billing/texts"), (large, "/billing/texts"), (large, deep)]
        pages.append((large, f"/billing/texts/bulk/{batch}"))
        rounds = [[_milliseconds(*page) for page in pages] for _ in range(ROUNDS)]
        few, first, older, bulk = zip(*rounds, strict=True)
        yield Figure.of_rounds("The Texts page", first, "ms", at_most=200)
        yield Figure.ratio("Its time, against that with 30 lines", zip(first, few, strict=True))
        yield Figure.of_rounds("The statement's sixth page", older, "ms", at_most=200)
        yield Figure.of_rounds("Opening a bulk send of 10,000", bulk, "ms", at_most=200)
        yield from _export(large, server)


def _milliseconds(reader, address):
    began = time.perf_counter()
    reader.get(address).raise_for_status()
    return 1000 * (time.perf_counter() - began)


def _export(reader, server):
    before, began, first, rows = memory(server, "VmHWM"), time.perf_counter(), None, 0
    with reader.stream("GET", "/billing/texts/statement.csv") as response:
        for chunk in response.iter_bytes():
            rows += chunk.count(b"\n")
            if rows > 1 and first is None:
                first = time.perf_counter() - began
    took = time.perf_counter() - began
    assert rows == LINES + 2, rows  # with the heading and the opening credit
    yield Figure("The export's first rows", 1000 * first, "ms")
    yield Figure("The whole export", took, "s")
    yield Figure("Memory added by the export", memory(server, "VmHWM") - before, "MB")
