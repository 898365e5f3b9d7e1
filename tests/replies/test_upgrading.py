"""Replies that were stored before any had an owner."""

import pytest

from tests.support.product import NUMBER
from tests.support.service import Service

OLD_REPLY = """
    INSERT INTO sms_replies (public_id, provider, sender, recipient, pieces, received_at)
    VALUES ('rpl_old', 'smpp', :sender, '1945', '["STOP"]', '2027-01-01 08:00:00')
"""


@pytest.fixture
def old(database, tmp_path, request):
    config = {}
    if database == "postgresql":
        config["database_url"] = request.getfixturevalue("postgresql").create("old_replies")
    service = Service(tmp_path, **config)
    assert service.attempt("db", "upgrade", "0031").exit_code == 0
    yield service
    service.close()


def test_they_stay_for_staff_and_are_not_acted_on(old):
    old.sql(OLD_REPLY, sender=NUMBER)

    assert old.attempt("db", "upgrade").exit_code == 0

    [kept] = old.run("replies")
    assert [kept[it] for it in ("sender", "text", "client", "meaning")] == [
        NUMBER,
        "STOP",
        None,
        None,
    ]
    assert old.run("replies", "--unassigned") == []
