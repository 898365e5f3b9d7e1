"""Faults that no outside party can cause on demand, so they are put in by hand."""

import threading
from contextlib import contextmanager

from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from nuntius.dispatch import routing
from nuntius.outbox import pool
from nuntius.providers.sms.http_driver import HttpDriver
from nuntius.sms import providers
from nuntius.webhooks.lane import WebhookLane
from tests.support.marks import on_sqlite
from tests.support.product import numbers
from tests.support.waiting import eventually

pytestmark = on_sqlite


def test_a_commit_that_only_seemed_to_fail_does_not_refund_a_text_that_goes_again(
    service, school, twilio, monkeypatch
):
    service.give_credit(school, 10)
    twilio.script("throttle")
    commit, lost = Session.commit, []

    def lose_the_word_of_the_release(session):
        commit(session)
        if threading.current_thread().name == "sms" and not lost and is_released():
            lost.append(True)
            raise OperationalError("COMMIT", None, Exception("The connection was cut."))

    def is_released():
        with service.app.extensions["sqlalchemy"].engine.connect() as connection:
            return connection.exec_driver_sql("SELECT last_error FROM outbox").scalar()

    monkeypatch.setattr(Session, "commit", lose_the_word_of_the_release)
    text = school.text()
    service.start_sending()

    school.until(text, "sent")
    assert (lost, len(twilio.received), school.credit()) == ([True], 1, 9)


def test_a_thread_that_cannot_start_strands_no_text(service, school, twilio, monkeypatch):
    start, refused = threading.Thread.start, []

    def refuse_the_first_call(thread):
        if thread.name.startswith("call") and not refused:
            refused.append(True)
            raise RuntimeError("can't start new thread")
        start(thread)

    monkeypatch.setattr(threading.Thread, "start", refuse_the_first_call)
    text = school.text()
    service.start_sending()

    school.until(text, "sent")
    assert (refused, len(twilio.received)) == ([True], 1)


def test_a_driver_that_raises_is_rested_before_it_spoils_the_queue(
    service, school, twilio, monkeypatch
):
    service.connect(twilio, "--in-flight", 1)
    monkeypatch.setattr(HttpDriver, "send", lambda *_: 1 / 0)
    batch = school.bulk(numbers(50))
    service.start_sending()

    eventually(lambda: service.run("provider", "list")[0]["resting_since"])

    assert school.read(batch)["counts"]["queued"] > 40


def test_an_answer_that_is_recorded_twice_does_not_finish_a_newer_text(
    service, school, twilio, monkeypatch
):
    twilio.script("accept", "throttle")
    commit, was_cut, accepted = Session.commit, threading.Event(), threading.Event()

    def lose_the_word_of_the_finish(session):
        commit(session)
        if threading.current_thread().name == "sms" and not was_cut.is_set() and is_empty():
            was_cut.set()
            eventually(accepted.is_set)
            raise OperationalError("COMMIT", None, Exception("The connection was cut."))

    def is_empty():
        with service.app.extensions["sqlalchemy"].engine.connect() as connection:
            return not connection.exec_driver_sql("SELECT 1 FROM outbox").first()

    @contextmanager
    def no_queue(_):
        yield  # the cut turn would otherwise keep its place as the writer

    monkeypatch.setattr("nuntius.database.transactions.turn_to_write", no_queue)
    monkeypatch.setattr(Session, "commit", lose_the_word_of_the_finish)
    school.text("First")
    service.start_sending()
    eventually(was_cut.is_set)
    second = school.text("Second")
    accepted.set()

    school.until(second, "sent")
    assert [sent.body for sent in twilio.received] == ["First", "Second"]


def test_a_driver_that_fails_to_start_once_is_started_again(service, school, twilio, monkeypatch):
    load, tries = providers.load_driver, []

    def fail_at_first(account):
        if threading.current_thread().name == "sms":
            tries.append(True)
            if len(tries) == 1:
                raise OSError(24, "Too many open files")
        return load(account)

    monkeypatch.setattr(providers, "load_driver", fail_at_first)
    batch = school.bulk(numbers(3))
    service.start_sending()

    assert school.until(batch, "finished")["counts"]["sent"] == 3


def test_a_fault_in_claiming_is_not_blamed_on_answers_in_hand(service, school, twilio, monkeypatch):
    twilio.hold()
    batch = school.bulk(numbers(10))
    service.start_sending()
    eventually(lambda: len(twilio.received) == 10)
    monkeypatch.setattr(routing, "due_lines", lambda *_: 1 / 0)

    twilio.release()

    assert school.until(batch, "finished")["counts"]["sent"] == 10


def test_a_database_error_in_one_lane_holds_up_no_other_of_its_pool(
    service, school, twilio, receiver, monkeypatch
):
    turn, failures = WebhookLane.turn, []

    def fail_for_the_first(lane, answers, claimer):
        if claimer and claimer.lease.lane == "webhook:1":
            failures.append(True)
            raise OperationalError("SELECT", None, Exception("A damaged page."))
        return turn(lane, answers, claimer)

    monkeypatch.setattr(WebhookLane, "turn", fail_for_the_first)
    clinic = service.add_client("A clinic", product="clinic")
    for client in (school, clinic):
        client.listen(receiver, "message.changed")
    service.start_sending()
    school.text()
    eventually(lambda: failures)

    clinic.text()

    [event] = eventually(lambda: receiver.received)
    assert event.json["data"]["organisation"] == clinic.organisation


def test_a_driver_that_never_returns_leaves_its_text_unknown(service, school, twilio, monkeypatch):
    monkeypatch.setattr(pool, "HUNG_AFTER", 0)
    twilio.hold()
    service.start_sending()

    hung = school.until(school.text(), "unknown")

    assert "did not return" in hung["detail"]
