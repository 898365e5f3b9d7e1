import pytest

from nuntius import tallies
from nuntius.accounts import rate_limits


@pytest.mark.parametrize("database", ["postgresql"])
def test_a_connection_cut_in_the_middle_of_a_request_is_a_503(service, school, monkeypatch):
    def cut_the_connection(*_):
        monkeypatch.setattr(rate_limits, "spend", lambda *_: None)
        service.sql(
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity"
            " WHERE datname = current_database() AND pid <> pg_backend_pid()"
        )

    monkeypatch.setattr(tallies, "SAVED_EVERY", 0)
    monkeypatch.setattr(rate_limits, "spend", cut_the_connection)

    answers = [school.try_text(key="once") for _ in range(2)]

    assert [answer.status_code for answer in answers] == [503, 201]
