"""`verify` fails on damaged books, and names what is off."""

import pytest

from tests.support.product import numbers

pytestmark = pytest.mark.damages_the_books

LINE = """
    INSERT INTO ledger (organisation_id, kind, amount, balance_after, message, at)
    SELECT organisation_id, '{}', {}, 1, {}, created_at FROM messages
    WHERE state = 'queued' AND paid_from = '{}' LIMIT 1
"""
DAMAGE = [
    ("UPDATE balances SET credit = credit + 1", "The balance of org_"),
    ("UPDATE monthly_counts SET texts = texts - 1", "The count of org_"),
    ("DELETE FROM allowance_use", "An allowance of org_"),
    ("UPDATE text_usage SET texts = 0", "is 0 texts"),
    ("UPDATE text_usage SET segments = 9", "is 9 segments"),
    ("UPDATE text_usage SET credits = 9", "is 9 credits"),
    ("UPDATE text_books SET texts = 8", "count 8 texts"),
    ("UPDATE text_books SET segments = 8", "count 8 segments"),
    ("UPDATE text_books SET cost = 8", "cost 8 millionths"),
    ("UPDATE credit_lots SET unused = 7", "hold 7, but its balance"),
    ("UPDATE text_books SET credits = 8", "count 8 credits"),
    ("UPDATE credit_lots SET taken_back = 1", "2 is used, but the books count 0"),
    ("UPDATE batches SET queued = queued - 1, unknown = 1", "the bulk send bat_"),
    (LINE.format("spent", -1, "public_id", "allowance"), "The spend for msg_"),
    (LINE.format("given_back", 1, "public_id", "credit"), "should be 0, and is 1"),
    (LINE.format("spent", -1, "'msg_none'", "credit"), "for texts not kept"),
    ("UPDATE messages SET state = 'failed' WHERE kind = 'code'", "with any secret words"),
    ("DELETE FROM outbox", "nothing is waiting to send it"),
    ("UPDATE messages SET state = 'failed' WHERE state = 'queued'", "should be 1, and is 0"),
]


def test_each_kind_of_damage_is_named(service, twilio):
    school = service.add_client(texts_a_month=2)
    service.give_credit(school, 10)
    service.start_sending()
    school.until(school.text(), "sent")
    service.stop_sending()
    school.bulk(numbers(3))
    school.try_code()
    said = service.attempt("verify").output
    assert said == "The books hold.\n"

    for damage, named in DAMAGE:
        service.sql(damage)
        assert named not in said
        said = service.refusal("verify")
        assert named in said
    assert "says the balance became 1" in said


def test_check_makes_a_give_back_that_is_owed_once(service, school):
    service.give_credit(school, 5)
    school.text()
    service.sql("DELETE FROM outbox")
    service.sql("UPDATE messages SET state = 'failed', reason = 'refused'")
    service.sql("UPDATE monthly_counts SET texts = 0")
    assert "The give-back for" in service.refusal("verify")

    assert [service.run("check")["given_back"] for _ in range(2)] == [1, 0]

    assert school.credit() == 5
    service.run("verify")
