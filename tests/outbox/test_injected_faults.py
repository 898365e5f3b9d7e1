"""Faults that no outside party can cause on demand, so they are put in by hand."""

import threading

import pytest
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from nuntius.providers.sms.http_driver import HttpDriver
from tests.support.product import numbers
from tests.support.waiting import eventually

pytestmark = pytest.mark.parametrize("database", ["sqlite"])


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
