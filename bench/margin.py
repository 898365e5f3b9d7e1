"""The Margin page in a month of a million texts, with a year of books behind it."""

import csv
import time
from datetime import UTC, datetime
from decimal import Decimal

import httpx
from sqlalchemy import bindparam, text

from bench import history
from bench.harness import Figure, memory, seconds_for
from nuntius.database import run
from nuntius.database.schema import UtcDateTime
from nuntius.reporting import text_counts
from nuntius.reporting.margin import months
from tests.support.staff import signed_in

TEXTS, CLIENTS, ROUNDS = 1_000_000, 1000, 5
MONTH = months.after(f"{datetime.now(UTC):%Y-%m}", -1)  # which the purge has yet to reach
PAGES = {
    **{f"By {by}": ("margin", {"by": by}) for by in ("client", "account", "country", "product")},
    "Lowest margin first": ("margin", {"order": "margin"}),
    "The year's chart": ("margin/year", {}),
}

# Each client buys a pack twice a month. Lot, ledger line and payment are numbered alike.
_PURCHASES = """
    INSERT INTO payments (id, public_id, reference, organisation_id, buyer, gateway, credits, price,
        currency, created_at, state, paid_amount, paid_currency, receipt_number, paid_at,
        credits_added, seller, sold_to)
    SELECT id, 'pay_' || id, 'PAY-' || id, client, 'bursar@school.example', 'paystack', credits,
        price, 'GHS', :at, 'paid', price, 'GHS', id, :at, credits, 'Acme Ltd', 'A school'
    FROM (
        SELECT :first + n AS id, n / 2 + 1 AS client, 1000 * (1 + n % 5) AS credits,
            (5200 - 200 * (n % 5)) * (1 + n % 5) AS price FROM each_one
    ) AS packs
"""
_CREDIT = [
    """INSERT INTO ledger (id, organisation_id, kind, amount, balance_after, payment, at)
        SELECT id, organisation_id, 'bought', credits, credits, public_id, paid_at FROM payments""",
    """INSERT INTO credit_lots (id, organisation_id, credits, price, currency, unused, taken_back)
        SELECT id, organisation_id, credits, price, currency,
            CASE WHEN id >= :first AND id % 2 = 0 THEN credits / 2 ELSE 0 END, 0 FROM payments""",
    """INSERT INTO balances (organisation_id, credit)
        SELECT organisation_id, sum(unused) FROM credit_lots GROUP BY organisation_id""",
]
# Most of a client's texts stay at home, by two accounts. The rest go to two of six other countries
# by a third, which bills in dollars. `place` is a text's place among its client's.
_TEXTS = r"""
    INSERT INTO messages (public_id, organisation_id, product_id, kind, recipient, country, text,
        held_secret, segments, credits, month, paid_from, state, provider, provider_id, created_at,
        due_at, handed_at, settled_at, cost, cost_currency, booked_in, lots)
    SELECT 'msg_' || (10000000 + n), client, 1 + client % 3, kind,
        '+233244' || (100000 + n % 50000),
        CASE WHEN abroad THEN substr('NGKEZAGBUSCI', 1 + 2 * ((client + place % 2) % 6), 2)
            ELSE 'GH' END,
        'Dear parent, the fees of GHS 450.00 for this term are due on Monday. Thank you.',
        false, 1, 1, :month, paid_from, CASE WHEN is_unknown THEN 'unknown' ELSE 'delivered' END,
        CASE WHEN abroad THEN 'twilio' WHEN place % 3 = 0 THEN 'sailup' ELSE 'arkesel' END,
        'SM' || n, :at, :at, :at, CASE WHEN NOT is_unknown THEN :at END,
        CASE WHEN abroad THEN 7500 ELSE 28000 END,
        CASE WHEN abroad THEN 'USD' ELSE 'GHS' END, :month,
        CASE WHEN paid_from = 'credit'
            THEN (:first + 2 * (client - 1) + 2 * n / :count) || '\:1' END
    FROM (
        SELECT *, place % 19 = 7 AS abroad, place % 97 = 1 AS is_unknown,
            CASE WHEN place % 11 = 2 THEN 'code' WHEN place % 89 = 3 THEN 'resend' ELSE 'bulk' END
                AS kind,
            CASE WHEN place % 11 = 2 OR place % 89 = 3 THEN NULL
                WHEN place < 6 THEN 'allowance' ELSE 'credit' END AS paid_from
        FROM (SELECT n, n % :clients + 1 AS client, n / :clients AS place FROM each_one) AS placed
    ) AS texts
"""
_SPENDING = """
    INSERT INTO ledger (id, organisation_id, kind, amount, balance_after, message, at)
    SELECT :first + id, organisation_id, 'spent', -1, 0, public_id, created_at
    FROM messages WHERE paid_from = 'credit'
"""
# As they stand once that month's texts have been purged.
_EARLIER_BOOKS = """
    INSERT INTO text_books (month, organisation_id, product_id, account, country, category,
        currency, lot_id, texts, segments, cost, credits)
    SELECT :earlier, organisation_id, product_id, account, country, category, currency,
        CASE WHEN lot_id = 0 THEN 0 ELSE lot_id - :lots_between END, texts, segments, cost, credits
    FROM text_books WHERE month = :month
"""
_CLIENTS = """
    INSERT INTO organisations (id, public_id, name, country, timezone, created_at)
    SELECT n + 1, 'org_' || n, 'School ' || (n + 1), 'GH', 'UTC', :at FROM each_one
"""


def margin(installs):
    """Over loopback, in alternating rounds. Only the tables that the report reads are filled."""
    with installs.service(proved=False) as service:
        fill(service)
        cookies, server = signed_in(service).http.cookies, service.serve()
        options = {"base_url": f"{service.url}/console", "trust_env": False, "timeout": 120}
        with httpx.Client(cookies=cookies, params={"month": MONTH}, **options) as reader:
            rounds = [[_milliseconds(reader, *it) for it in PAGES.values()] for _ in range(ROUNDS)]
            times = dict(zip(PAGES, zip(*rounds, strict=True), strict=True))
            both = map(sum, zip(times["By client"], times["The year's chart"], strict=True))
            for name, took in (times | {"By client, and then the chart": both}).items():
                yield Figure.of_rounds(name, took, "ms", at_most=500)
            yield from _export(service, reader, server)


def fill(service):
    for code in ("school", "clinic", "shop"):
        service.run("product", "add", code, "--name", code.title())
    year = [months.after(MONTH, -back) for back in reversed(range(12))]
    for month in year:
        service.run("rate", "set", month, "USD", "GHS", "15.20")
    a_month, latest = 2 * CLIENTS, 1 + 11 * 2 * CLIENTS  # of lots
    with service.app.app_context(), history.behind_the_doors():
        _repeat(_CLIENTS, CLIENTS, year[0])
        for place, month in enumerate(year):
            _repeat(_PURCHASES, a_month, month, first=1 + place * a_month)
        for statement in _CREDIT:
            run(text(statement), {"first": latest})
        _repeat(_TEXTS, TEXTS, MONTH, first=latest, clients=CLIENTS)
        run(text(_SPENDING), {"first": latest + a_month})
        run(text(history.BOOKS))
        for back, earlier in enumerate(reversed(year[:-1]), start=1):
            moved = {"earlier": earlier, "month": MONTH, "lots_between": back * a_month}
            run(text(_EARLIER_BOOKS), moved)
    with service.app.app_context():
        text_counts.add_those_settled()  # or the server would, while it is being timed


def _repeat(statement, count, month, **values):
    each_one = """WITH RECURSIVE each_one (n) AS (
        SELECT 0 UNION ALL SELECT n + 1 FROM each_one WHERE n + 1 < :count)"""
    at = bindparam("at", datetime.fromisoformat(f"{month}-15T12:00Z"), UtcDateTime)
    run(text(each_one + statement).bindparams(at), {"count": count, "month": month, **values})


def _milliseconds(reader, path, query):
    return 1000 * seconds_for(lambda: reader.get(path, params=query).raise_for_status(), 1)


def _export(service, reader, server):
    """Of the busiest account, which must add up to its row."""
    report = service.run("report", "--month", MONTH, "--by", "account")
    assert report["total"]["texts"] == TEXTS
    row = report["rows"][0]
    before, began = memory(server, "VmHWM"), time.perf_counter()
    with reader.stream("GET", "margin/texts.csv", params={"account": row["key"]}) as response:
        costs = [Decimal(line["Cost"]) for line in csv.DictReader(response.iter_lines())]
    took = time.perf_counter() - began
    assert (len(costs), sum(costs)) == (row["texts"], Decimal(row["cost"]["GHS"]))
    yield Figure(
        "Exporting an account's month", len(costs) / took, "/s", note=f"{len(costs):,} texts"
    )
    yield Figure("Memory added by the export", memory(server, "VmHWM") - before, "MB")
