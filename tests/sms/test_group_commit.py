"""Texts that are accepted in one transaction each end as they would have alone."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

import pytest
from flask import has_request_context
from sqlalchemy import exc, text
from sqlalchemy.orm import Session

from nuntius import idempotency_keys
from nuntius.database import db, group_commit, run, transaction
from nuntius.outbox.wakeups.bell import Bell
from tests.support.marks import on_postgresql
from tests.support.product import NUMBER, created, numbers
from tests.support.waiting import PATIENCE, eventually


@pytest.fixture(autouse=True)
def _one_text_sent(service, school):
    """So that the rows to be locked exist, and the rate limit needs no write for a while."""
    service.set("api.requests_per_minute", 100_000)
    service.give_credit(school, 6)
    school.text()


@contextmanager
def count_locked(service, school):
    lock = """UPDATE monthly_counts SET texts = texts
        WHERE organisation_id = (SELECT id FROM organisations WHERE public_id = :school)"""
    with service.app.app_context(), transaction():
        run(text(lock), {"school": school.organisation})
        yield


@contextmanager
def patient_groups():
    """However slow the machine is, a group waits for the one before, and that one for its lock."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(group_commit, "STUCK_AFTER", PATIENCE)
        patch.setattr(group_commit, "transaction", lambda **_: transaction())
        yield


def waiting():
    return sum(len(group.items) for group in group_commit._groups)


def in_one_group(service, school, *sends, meanwhile=lambda: None):
    """Queue them behind a first text while the school's count is locked. Gives their responses."""
    with patient_groups(), ThreadPoolExecutor(len(sends) + 1) as pool:
        with count_locked(service, school):
            pool.submit(school.try_text)
            eventually(lambda: waiting() == 1)
            if db.engine.dialect.name == "postgresql":
                eventually(lambda: not group_commit._groups[0].is_open)
            responses = []
            for send in sends:
                responses.append(pool.submit(send))
                eventually(lambda: waiting() == 1 + len(responses))
            meanwhile()
        return [response.result() for response in responses]


def statuses(responses):
    return [response.status_code for response in responses]


def test_each_gets_its_own_record_key_and_ledger_line(service, school):
    def send(to):
        body = {"to": to, "title": "A test", "text": f"For {to}"}
        return school.post("sms", body, key=to, headers={"X-Correlation-Id": to[1:]})

    responses = in_one_group(service, school, *(partial(send, to) for to in numbers(3)))

    texts = [created(response) for response in responses]
    assert len({each["created_at"] for each in texts}) == 1
    assert [(it["to"], it["text"]) for it in texts] == [(to, f"For {to}") for to in numbers(3)]
    assert [created(send(to))["public_id"] for to in numbers(3)] == [
        each["public_id"] for each in texts
    ]
    traced = service.sql("SELECT subject, correlation_id FROM outbox ORDER BY id")[-3:]
    assert traced == [(each["public_id"], each["to"][1:]) for each in texts]
    spent = service.sql("SELECT balance_after FROM ledger WHERE kind = 'spent' ORDER BY id")
    assert spent == [(5,), (4,), (3,), (2,), (1,)]


def test_credit_that_cannot_pay_for_all_pays_for_as_many_as_it_can(service, school):
    responses = in_one_group(service, school, *[school.try_text] * 6)

    assert statuses(responses) == [201, 201, 201, 201, 422, 422]
    assert len({response.json()["created_at"] for response in responses}) == 1
    assert school.credit() == 0
    assert ("short",) not in service.sql("SELECT notice FROM credit_notices")


def test_repeats_in_one_group_make_one_record(service, school):
    repeat = partial(school.try_text, key="same")

    first, second, other = map(
        created, in_one_group(service, school, repeat, repeat, school.try_text)
    )

    assert first["public_id"] == second["public_id"] != other["public_id"]
    assert school.credit() == 2


def test_one_texts_fault_is_its_own(service, school, monkeypatch):
    use = idempotency_keys.use

    def fail_for_one(*rows):
        assert "poison" not in [row["key"] for row in rows]
        use(*rows)

    monkeypatch.setattr(idempotency_keys, "use", fail_for_one)
    sends = [partial(school.try_text, key=key) for key in ("before", "poison", "after")]

    assert statuses(in_one_group(service, school, *sends)) == [201, 500, 201]
    assert school.credit() == 2


def test_a_commit_whose_answer_is_lost_is_not_made_again(service, school, monkeypatch):
    commit = Session.commit

    def commit_and_lose_the_answer(session):
        commit(session)
        closed = [group for group in group_commit._groups if not group.is_open]
        if has_request_context() and any(len(group.items) > 1 for group in closed):
            raise exc.OperationalError(None, None, ConnectionError())

    sends = [partial(school.try_text, key=key) for key in ("one", "two")]
    with monkeypatch.context() as patch:
        patch.setattr(Session, "commit", commit_and_lose_the_answer)
        assert statuses(in_one_group(service, school, *sends)) == [503, 503]

    assert [send().headers["Idempotent-Replayed"] for send in sends] == ["true", "true"]
    assert school.credit() == 2


def test_a_fault_after_the_commit_refuses_nobody(service, school, monkeypatch, caplog):
    monkeypatch.setattr(Bell, "ring", None)

    assert statuses(in_one_group(service, school, *[school.try_text] * 2)) == [201, 201]
    assert "after_transaction_failed" in caplog.text


@on_postgresql
def test_a_waiting_group_holds_up_no_code_and_no_other_organisation(service, school):
    other = service.add_client("Another school")
    service.give_credit(other, 1)

    def send_others():
        created(school.try_code(to=NUMBER))
        other.text()

    responses = in_one_group(service, school, school.try_text, meanwhile=send_others)

    assert statuses(responses) == [201]


@on_postgresql
def test_a_group_may_be_larger_than_the_pool_of_connections(service, school):
    service.give_credit(school, 25)

    assert statuses(in_one_group(service, school, *[school.try_text] * 25)) == [201] * 25


@pytest.fixture
def reports(service, twilio):
    """One that gives the school's credit back, and one about another organisation's text."""
    [theirs] = numbers(1)
    service.add_client("Another school", texts_a_month=1).text(to=theirs)
    service.start_sending()
    eventually(lambda: len(twilio.received) == 2)
    service.stop_sending()
    sent = {it.to: it for it in twilio.received}
    report = partial(service.report, twilio)
    return partial(report, sent[NUMBER], "failed"), partial(report, sent[theirs], "delivered")


def states(service):
    return [state for (state,) in service.sql("SELECT state FROM messages ORDER BY id")]


@on_postgresql
def test_a_stuck_report_does_not_hold_up_the_next_group(service, school, reports, monkeypatch):
    refund, unrelated = reports
    monkeypatch.setattr(group_commit, "transaction", lambda **_: transaction())  # it stays stuck

    with ThreadPoolExecutor(2) as pool, count_locked(service, school):
        pool.submit(refund)
        eventually(lambda: waiting() == 1 and not group_commit._groups[0].is_open)

        assert pool.submit(unrelated).result(PATIENCE).status_code == 200
        assert (waiting(), states(service)) == (1, ["sent", "delivered"])


@on_postgresql
def test_a_stuck_report_lets_the_rest_of_its_group_go(service, school, reports, monkeypatch):
    close = group_commit._close

    def close_once_both_have_joined(group):
        eventually(lambda: len(group.items) == 2)
        close(group)

    monkeypatch.setattr(group_commit, "_close", close_once_both_have_joined)
    with ThreadPoolExecutor(2) as pool, count_locked(service, school):
        refund, unrelated = map(pool.submit, reports)

        assert unrelated.result(PATIENCE).status_code == 200
        assert states(service) == ["sent", "delivered"]

    assert (refund.result().status_code, school.credit()) == (200, 6)
