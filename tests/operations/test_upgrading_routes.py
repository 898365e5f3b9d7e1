"""Texts and credit that were stored before there were routes, prices or books."""

from collections import Counter
from decimal import Decimal

import pytest

from tests.operations.test_upgrading import is_a_backup, outside, rewritten, upgraded  # noqa: F401  (fixtures)

COUNTRIES = {"+14165550143": "CA", "+12025550143": "US", "+2348031234567": "NG", "": ""}
A_FAILED_CODE = """
    INSERT INTO messages (public_id, organisation_id, kind, recipient, text, held_secret, segments,
        month, state, reason, created_at, due_at)
    SELECT 'msg_to' || :to, 1, 'code', :to, '', false, 3, month, 'failed', 'refused', created_at,
        due_at FROM messages WHERE id = 1
"""
# The school was given 50 credits, and then bought 1,000 for GHS 50. Long ago it used 70 of them.
USED_AND_PURGED = [
    """INSERT INTO purged_texts (organisation_id, kind, month, paid_from, state, texts, segments)
       VALUES (1, 'single', '2026-01', 'credit', 'unknown', 35, 70)""",
    "INSERT INTO monthly_counts VALUES (1, '2026-01', 35)",
    "UPDATE balances SET credit = credit - 70 WHERE organisation_id = 1",
    """INSERT INTO ledger (organisation_id, kind, amount, balance_after, message, at)
       SELECT 1, 'spent', -70, credit, 'msg_gone', (SELECT max(at) FROM ledger) FROM balances
       WHERE organisation_id = 1""",
    "UPDATE balances SET credit = credit - 100 WHERE organisation_id = 1",
    """INSERT INTO ledger (organisation_id, kind, amount, balance_after, reason, note, actor, at)
       SELECT 1, 'adjusted', -100, credit, 'correction', 'Too many', 'staff',
           (SELECT max(at) FROM ledger) FROM balances WHERE organisation_id = 1""",
]


@pytest.fixture
def also_stored():
    codes = [(A_FAILED_CODE, {"to": to}) for to in COUNTRIES]
    return [*codes, *((statement, {}) for statement in USED_AND_PURGED)]


def test_the_roles_become_a_route_and_each_text_gains_its_price_and_country(upgraded):  # noqa: F811
    service = upgraded.service

    [route] = service.run("route", "list")

    assert (route["destination"], route["accounts"]) == ("any", ["twilio", "sailup"])
    assert service.sql("SELECT public_id FROM messages WHERE credits <> segments") == []
    countries = dict(service.sql("SELECT recipient, country FROM messages"))
    assert {to: countries.pop(to) for to in COUNTRIES} == COUNTRIES
    assert set(countries.values()) == {"GH"}


def test_stored_texts_use_the_oldest_credit_and_have_no_known_cost(upgraded):  # noqa: F811
    service = upgraded.service
    left = service.sql(
        "SELECT paid_from, segments FROM messages WHERE handed_at IS NOT NULL"
        " AND state <> 'failed' AND organisation_id = 1"
    )
    segments = Counter()
    for paid_from, count in left:
        segments[paid_from] += count

    long_ago = service.run("report", "--month", "2026-01", "--by", "account")
    lately = service.run("report", "--month", upgraded.recorded["at"][:7])

    [row] = long_ago["rows"]
    assert (row["name"], row["texts"], row["gift_credits"]) == ("Not known", 35, 50)
    assert row["earnings"] == {"GHS": "1.00"}
    total = lately["total"]
    assert total["credits"] == segments["credit"] > 0
    assert Decimal(total["earnings"]["GHS"]) == segments["credit"] * Decimal("0.05")
    assert (total["texts_without_cost"], total["cost"]) == (total["texts"], {})
