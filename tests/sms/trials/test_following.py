"""A trial's later steps: the callback, its signature, the look-up and the outcome."""

import re
from dataclasses import replace

import pytest
from sqlalchemy import event

from nuntius.database import db
from tests.support.marks import on_sqlite
from tests.support.trials import (
    PHONE,
    calling_back,
    costs_kept,
    lanes_are_idle,
    listed,
    sent_by,
    tried,
)
from tests.support.waiting import PATIENCE, eventually


@on_sqlite
def test_with_no_callback_it_says_what_can_be_seen_from_here(service, provider):
    trial = tried(service, provider.driver)

    assert (trial.failed, trial.skipped) == (["callback"], ["signature", "delivered"])
    assert re.search("private address.*No server.*Start nuntius serve", trial.said("callback"))
    assert ("Sailup's dashboard" in trial.said("callback")) == (provider.driver == "sailup")


@on_sqlite
def test_an_address_that_is_not_set_is_named(service, sailup):
    service.reconfigure(base_url=None)
    service.start_sending()
    eventually(lambda: service.sql("SELECT 1 FROM timed_runs WHERE name = 'overdue'"))

    said = tried(service, "sailup").said("callback")

    assert "NUNTIUS_BASE_URL is not set" in said
    assert "No server" not in said


@on_sqlite
def test_it_does_not_wait_for_a_callback_that_twilio_was_not_asked_for(service, twilio):
    service.reconfigure(base_url="http://user:hunter2@my_host.localhost")

    trial = tried(service, "twilio", wait=600)

    assert (trial.failed, twilio.received[0].callback_url) == (["callback"], None)
    assert "None was asked for" in trial.said("callback")
    assert "hunter2" not in trial.printed


def test_a_wrong_secret_fails_the_signature_and_not_the_callback(service, provider):
    trial = tried(service, provider.driver, meanwhile=calling_back(service, provider, forged=True))

    assert trial.failed == ["signature"]
    assert re.search("does not match.*(webhook_secret|auth_token)", trial.said("signature"))


@on_sqlite
def test_a_web_server_with_another_address_is_named(service, twilio):
    service._config["base_url"] = f"http://localhost:{service.port}"
    service.serve()

    trial = tried(service, "twilio", meanwhile=calling_back(service, twilio))

    assert "the web server has another NUNTIUS_BASE_URL" in trial.said("signature")


@on_sqlite
def test_a_wrong_clock_is_named(service, sailup):
    def call_back_from_long_ago():
        text = sent_by(service, sailup)
        request = sailup.report(text, "delivered", base_url=service.url)
        request.headers["X-Sailup-Timestamp"] = "1700000000"
        service.http.send(request)

    assert "clock" in tried(service, "sailup", meanwhile=call_back_from_long_ago).said("signature")


@on_sqlite
def test_an_unsigned_callback_fails_once_a_secret_is_saved(service, arkesel):
    service.run("provider", "connect", "arkesel", "--set", "webhook_secret=only-here")
    trial = tried(service, "arkesel", meanwhile=calling_back(service, arkesel))
    assert trial.failed == ["signature"]
    assert "was not signed" in trial.said("signature")


@on_sqlite
def test_a_callback_that_cannot_be_read_is_told_from_none(service, arkesel):
    def call_back_with_no_id():
        service.http.get(sent_by(service, arkesel).callback_url)

    trial = tried(service, "arkesel", meanwhile=call_back_with_no_id)
    assert "could not be read" in trial.said("callback")


@on_sqlite
def test_a_refused_callback_that_overtakes_the_answer_is_told_from_none(service, sailup):
    def overtake():
        eventually(lambda: sailup.held)
        service.report(sailup, sailup.received[0], "delivered", forged=True)
        sailup.release()

    sailup.hold()
    trial = tried(service, "sailup", meanwhile=overtake, wait=0)
    assert re.search("was refused.*webhook_secret", trial.said("callback"))


@on_sqlite
def test_another_texts_callback_passes_nothing(service, school, provider):
    service.start_sending()
    text = school.until(school.text(to=PHONE), "sent")

    def report_the_other():
        eventually(lambda: provider.held)
        service.report(provider, provider.received[0], "delivered")
        provider.release()

    provider.hold()
    trial = tried(service, provider.driver, meanwhile=report_the_other, wait=0)

    assert trial.failed == ["callback"]
    assert "Reports of other texts did arrive" in trial.said("callback")
    school.until(text, "delivered")
    service.stop_sending()


@on_sqlite
def test_forged_callbacks_neither_write_nor_end_a_trial(service, twilio):
    with service.app.app_context():
        engine = db.engine
    command, commits = service.spawn("provider", "try", "twilio", PHONE), []
    text = sent_by(service, twilio)
    guess = replace(text, id="SM1", callback_url=f"{service.url}/v1/notify/report/twilio?ref=try_1")
    event.listen(engine, "commit", commits.append)

    for _ in range(50):
        assert service.report(twilio, guess, "delivered", forged=True).status_code == 401

    assert (forged := len(commits)) <= 2  # the counts for /metrics are saved now and then
    service.report(twilio, text, "delivered")
    assert len(commits) > forged
    assert command.wait(PATIENCE) == 0


@pytest.mark.parametrize("names_the_number", [True, False])
@pytest.mark.parametrize("answer", ["overtaken", "lost"])
def test_its_report_is_not_given_to_an_unknown_text(
    service, school, sailup, answer, names_the_number
):
    def overtake():
        eventually(lambda: sailup.held)
        service.report(sailup, sailup.received[1], "delivered")
        eventually(lambda: service.sql("SELECT 1 FROM outbox WHERE attempts > 1"))
        sailup.release()

    sailup.reports_name_the_number = names_the_number
    sailup.script("drop")
    service.start_sending()
    in_doubt = school.until(school.text(to=PHONE), "unknown")

    if answer == "overtaken":
        sailup.hold()
        assert tried(service, "sailup", meanwhile=overtake).failed == []
    else:
        sailup.script("drop")
        assert tried(service, "sailup").failed == ["accepted"]
        service.report(sailup, sailup.received[1], "delivered")

    eventually(lambda: lanes_are_idle(service))
    assert school.read(in_doubt)["state"] == "unknown"
    assert (service.run("unmatched"), costs_kept(service)) == ([], [("yes", None, None)])


@on_sqlite
def test_a_report_after_the_end_is_not_unmatched_and_changes_no_verdict(service, provider):
    tried(service, provider.driver)

    assert service.report(provider, provider.received[0], "delivered").status_code == 200

    assert (service.run("unmatched"), lanes_are_idle(service)) == ([], True)
    assert listed(service)[provider.driver]["last_passed_at"] is None


@on_sqlite
def test_an_undelivered_text_fails_with_its_cause(service, provider):
    trial = tried(
        service, provider.driver, meanwhile=calling_back(service, provider, "undelivered")
    )

    assert trial.failed == ["delivered"]
    assert provider.words["undelivered"] in trial.said("delivered")
    assert ("30005" in trial.said("delivered")) == (provider.driver == "twilio")


@on_sqlite
def test_a_text_that_the_provider_never_sent_costs_nothing(service, twilio):
    service.run("provider", "cost", "twilio", "any", "--price", "0.05", "--currency", "USD")
    trial = tried(service, "twilio", meanwhile=calling_back(service, twilio, "failed"))
    assert (trial.failed, costs_kept(service)) == (["delivered"], [("no", None, None)])


@on_sqlite
def test_a_look_up_that_disagrees_fails(service, provider):
    def say_two_things():
        text = sent_by(service, provider)
        callback = provider.report(text, "delivered", base_url=service.url)
        provider.set_status(text.id, "undelivered")
        service.http.send(callback)

    trial = tried(service, provider.driver, meanwhile=say_two_things)

    assert trial.failed == ["look_up", "delivered"]
    assert "but the report said" in trial.said("look_up")


@on_sqlite
def test_a_look_up_that_does_not_know_the_text_fails(service, sailup):
    sailup._look_up = lambda _: sailup._error(404, "Message does not exist")
    assert "does not know the ID" in tried(service, "sailup").said("look_up")
