"""`nuntius provider try`: one real text through one account, followed step by step."""

import pytest

from tests.standins import Twilio
from tests.support.marks import on_sqlite
from tests.support.trials import (
    PHONE,
    STEPS,
    calling_back,
    costs_kept,
    listed,
    passed,
    sent_by,
    tried,
)
from tests.support.waiting import PATIENCE, eventually


def test_every_step_passes_when_the_callback_reaches_a_real_server(service, provider):
    service.run("provider", "cost", provider.driver, "GH", "--price", "0.032", "--currency", "GHS")
    service.serve()

    trial = passed(service, provider)

    assert trial.skipped == []
    assert (trial.record["driver"], trial.record["country"]) == (provider.driver, "GH")
    assert [(text.to, text.sender) for text in provider.received] == [(PHONE, "Acme")]
    assert costs_kept(service) == [("yes", 32_000, "GHS")]
    assert service.run("unmatched") == service.sql("SELECT 1 FROM messages") == []
    assert PHONE[4:] not in service.everything_stored() + trial.printed + service.process_log
    assert service.sql("SELECT 1 FROM audit_log WHERE action = 'provider.tried'") == [(1,)]


@on_sqlite
def test_steps_are_printed_as_they_end(service, twilio):
    command = service.spawn("provider", "try", "Twilio ", "00233 (24) 111-2222")
    eventually(lambda: "The provider took the text." in service.process_log)
    assert "callback" not in service.process_log

    service.report(twilio, twilio.received[0], "delivered")

    assert command.wait(PATIENCE) == 0
    *steps, verdict = service.process_log.splitlines()
    assert [line.split()[0] for line in steps] == ["passed"] * len(STEPS)
    assert verdict == "The trial of twilio passed."


def test_it_takes_the_named_account_even_if_paused_and_on_no_route(service, twilio):
    with Twilio() as second:
        service.connect(second, "--name", "spare", sender=None)
        service.run("sender", "spare", "Spare")
        service.run("provider", "pause", "spare")

        assert tried(service, "spare", meanwhile=calling_back(service, second)).failed == []

        assert (len(second.received), twilio.requests) == (1, 0)
    accounts = listed(service)
    assert accounts["spare"]["paused"]
    assert accounts["spare"]["last_passed_at"]
    assert accounts["twilio"]["last_passed_at"] is None


@on_sqlite
def test_a_resting_account_is_tried_and_goes_on_resting(service, sailup):
    sailup.stop()
    service.refusal("provider", "test", "sailup")
    sailup.start()

    passed(service, sailup)

    assert listed(service)["sailup"]["resting_since"]


@on_sqlite
@pytest.mark.parametrize("change", ["nothing", "secret", "its address", "our address"])
def test_a_pass_goes_out_of_date_with_the_settings(service, sailup, change):
    passed(service, sailup)
    service.connect(sailup, per_second=5)
    if change == "secret":
        service.run("provider", "connect", "sailup", "--set", "webhook_secret=another")
    elif change == "its address":
        service.connect(sailup, "--base-url", f"{sailup.url}/v1")
    elif change == "our address":
        service.reconfigure(base_url=f"{service.url}/texts")

    assert listed(service)["sailup"]["changed_since"] == (change != "nothing")


@on_sqlite
def test_an_unsigned_callback_skips_the_signature_and_says_how_to_sign(service, arkesel):
    trial = passed(service, arkesel)

    assert trial.skipped == ["signature"]
    assert "webhooks/secret/rotate" in trial.said("signature")


@on_sqlite
def test_a_sub_account_has_no_balance(service, twilio):
    twilio.is_sub_account = True
    assert passed(service, twilio).skipped == ["balance"]


@on_sqlite
def test_it_waits_for_the_outcome_after_a_callback_that_has_none(service, twilio):
    def report_twice():
        service.report(twilio, text := sent_by(service, twilio), "sent")
        eventually(lambda: twilio.look_ups)
        service.report(twilio, text, "delivered")

    trial = tried(service, "twilio", meanwhile=report_twice)

    assert trial.failed == trial.skipped == []


@pytest.mark.parametrize("is_sending", [False, True])
def test_a_callback_may_overtake_the_answer(service, provider, is_sending):
    def overtake():
        eventually(lambda: provider.held)
        assert service.report(provider, provider.received[0], "delivered").status_code == 200
        provider.release()

    if is_sending:
        service.start_sending()
    provider.hold()

    assert tried(service, provider.driver, meanwhile=overtake).failed == []
    assert service.run("unmatched") == []
    assert PHONE[4:] not in service.everything_stored()
    service.stop_sending()
