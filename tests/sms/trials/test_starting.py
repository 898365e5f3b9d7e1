"""A trial sends at most one text, however it is started or cut short."""

import signal

import pytest
from sqlalchemy import text

from nuntius.database import run, transaction
from nuntius.sms.trials import starting
from tests.support.marks import on_postgresql, on_sqlite
from tests.support.service import kill
from tests.support.trials import PHONE, costs_kept, sent_by, tried
from tests.support.waiting import PATIENCE, eventually


@on_sqlite
@pytest.mark.parametrize(
    ("arguments", "why"),
    [
        (["twilio", "+23324111"], "too short"),
        (["twilio", "0241112222"], "with + and its country code"),
        (["twilio", "+233241119999"], "block list"),
        (["twilio", PHONE, "--wait", "601"], "0<=x<=600"),
        (["sailup", PHONE], "not connected"),
        (["nobody", PHONE], "not connected"),
        (["log", PHONE], "sends nothing"),
    ],
)
def test_a_trial_that_cannot_start_changes_nothing(service, twilio, sailup, arguments, why):
    service.run("provider", "connect", "log")
    service.run("provider", "disconnect", "sailup")
    service.run("block", "add", "+233241119999")

    assert why in service.refusal("provider", "try", *arguments)
    assert (twilio.requests, sailup.requests, costs_kept(service)) == (0, 0, [])


def test_two_at_once_send_one_text(service, twilio):
    commands = [service.spawn("provider", "try", "twilio", PHONE) for _ in range(2)]
    eventually(lambda: "is under way" in service.process_log)
    service.report(twilio, sent_by(service, twilio), "delivered")

    assert sorted(each.wait(PATIENCE) for each in commands) == [0, 1]
    assert twilio.requests == 1


def test_a_crash_during_the_send_is_recorded_and_nothing_goes_again(service, twilio, later):
    twilio.hold()
    command = service.spawn("provider", "try", "twilio", PHONE)
    eventually(lambda: twilio.held)
    kill(command)
    twilio.release()

    later(minutes=2)
    service.run("check")

    [(steps, has_passed)] = service.sql("SELECT steps, passed FROM text_trials")
    assert "stopped before the provider answered" in str(steps)
    assert (has_passed, twilio.requests, costs_kept(service)) == (False, 1, [("maybe", None, None)])


@on_sqlite
def test_after_ctrl_c_the_next_trial_need_not_wait(service, twilio):
    command = service.spawn("provider", "try", "twilio", PHONE, "--wait", 600)
    eventually(lambda: "The provider took the text." in service.process_log)
    command.send_signal(signal.SIGINT)
    assert command.wait(PATIENCE) == 1

    assert tried(service, "twilio").failed == ["callback"]
    assert twilio.requests == 2


@on_postgresql
def test_ctrl_c_during_a_query_also_frees_the_account(service, twilio):
    command = service.spawn("provider", "try", "twilio", PHONE, "--wait", 600)
    eventually(lambda: "The provider took the text." in service.process_log)
    is_blocked = text(
        "SELECT 1 FROM pg_locks WHERE relation = 'sms_reports'::regclass AND NOT granted"
    )
    with service.app.app_context(), transaction():
        run(text("LOCK TABLE sms_reports"))
        eventually(lambda: run(is_blocked).all())
        command.send_signal(signal.SIGINT)
        assert command.wait(PATIENCE) == 1

    assert "Traceback" not in service.process_log
    assert tried(service, "twilio").failed == ["callback"]


@on_sqlite
def test_an_account_sends_only_so_many_in_an_hour(service, twilio, later, monkeypatch):
    monkeypatch.setattr(starting, "MOST_AN_HOUR", 2)
    twilio.script("refuse")
    for _ in range(3):
        tried(service, "twilio")

    assert "2 trial texts in an hour" in service.refusal("provider", "try", "twilio", PHONE)
    later(minutes=61)
    tried(service, "twilio")
    assert len(twilio.received) == 3
