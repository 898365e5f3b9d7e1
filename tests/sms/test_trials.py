"""`nuntius provider try`: one real text through one account, followed step by step."""

import re
import signal
from base64 import b64encode
from dataclasses import replace
from decimal import Decimal
from urllib.parse import quote

import pytest
from sqlalchemy import event

from nuntius.database import db
from nuntius.providers.sms.contract import (
    Accepted,
    BadSignature,
    Field,
    Money,
    Report,
    TrialHints,
)
from nuntius.sms.trials import starting
from tests.standins import Arkesel, Sailup, Twilio
from tests.standins.server import Reply
from tests.support.service import kill
from tests.support.trials import PHONE, STEPS, calling_back, passed, sent_by, tried
from tests.support.waiting import PATIENCE, eventually

on_sqlite = pytest.mark.parametrize("database", ["sqlite"])


@pytest.fixture(params=[Twilio, Sailup, lambda: Arkesel(signed=True)], ids=["tw", "sa", "ar"])
def provider(service, request):
    with request.param() as standin:
        service.connect(standin)
        yield standin


def costs_kept(service):
    return [tuple(row) for row in service.sql("SELECT taken, cost, cost_currency FROM text_trials")]


def listed(service):
    return {each["name"]: each for each in service.run("provider", "list")}


def lanes_are_idle(service):
    return not service.sql("SELECT 1 FROM outbox")


# Passing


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


# The key, the balance and the send


@on_sqlite
def test_a_wrong_key_sends_nothing_and_does_not_rest_the_account(service, provider):
    provider.credentials |= {"api_key": "changed", "auth_token": "changed"}

    trial = tried(service, provider.driver)

    assert (trial.failed, trial.skipped) == (["key"], STEPS[1:])
    assert re.search("key was refused.*Copy the key", trial.said("key"))
    assert (provider.requests, costs_kept(service)) == (0, [("no", None, None)])
    assert listed(service)[provider.driver]["resting_since"] is None


@on_sqlite
def test_a_provider_that_is_down_fails_the_first_step(service, sailup):
    sailup.stop()
    assert "can reach the provider" in tried(service, "sailup").said("key")


@on_sqlite
def test_an_empty_balance_sends_nothing(service, arkesel):
    arkesel.balance = 0
    trial = tried(service, "arkesel")
    assert (trial.failed, arkesel.requests) == (["balance"], 0)
    assert "Top up" in trial.said("balance")


@on_sqlite
def test_a_balance_in_an_unknown_shape_does_not_stop_the_rest(service, sailup):
    sailup._balance = lambda: Reply(200, {"credits": 820})
    trial = tried(service, "sailup", meanwhile=calling_back(service, sailup))
    assert (trial.failed, trial.skipped) == (["balance"], [])


@on_sqlite
def test_with_no_sender_name_nothing_is_sent(service, school):
    with Twilio() as twilio:
        service.connect(twilio, sender=None)
        service.run("sender", "twilio", "Odumase", "--client", school.organisation)
        trial = tried(service, "twilio")

    assert (trial.failed, twilio.requests) == (["accepted"], 0)
    assert "nuntius sender twilio NAME" in trial.said("accepted")


@on_sqlite
@pytest.mark.parametrize(
    ("behaviour", "fix", "kept"),
    [
        ("refuse", "approved the sender name", ("no", None, None)),
        ("throttle", "Try again in a minute", ("no", None, None)),
        ("drop", "may have left", ("maybe", 50_000, "USD")),
        ("error", "may have left", ("maybe", 50_000, "USD")),
    ],
)
def test_a_text_that_is_not_accepted_goes_nowhere_else(
    service, twilio, sailup, behaviour, fix, kept
):
    service.run("provider", "standby", "sailup")
    service.run("provider", "cost", "twilio", "any", "--price", "0.05", "--currency", "USD")
    service.start_sending()
    twilio.script(behaviour)

    trial = tried(service, "twilio")

    assert (trial.failed, trial.skipped) == (["accepted"], STEPS[3:])
    assert fix in trial.said("accepted")
    assert (twilio.requests, sailup.requests, costs_kept(service)) == (1, 0, [kept])
    assert lanes_are_idle(service)


@on_sqlite
def test_a_silent_provider_is_given_up_on_and_no_connection_waits(service, twilio, monkeypatch):
    with service.app.app_context():
        pool = db.engine.pool
    held, answer = [], twilio.answer
    twilio.answer = lambda request: held.append(pool.checkedout()) or answer(request)
    twilio.stop(), twilio.start()
    tried(service, "twilio")
    monkeypatch.setattr("nuntius.providers.deadline.LONGEST_SEND", 0.5)
    twilio.hold()

    assert "answer did not arrive" in tried(service, "twilio").said("accepted")
    assert held == [0] * 5


@on_sqlite
def test_the_record_holds_no_secret_or_number_however_they_are_spelt(service, twilio):
    twilio.credentials["auth_token"] = token = "tok en/+"
    service.connect(twilio)
    sid = twilio.credentials["account_sid"]
    numbers = [PHONE, "0241112222", "024 111 2222", "+233 (24) 111-2222", "%2B233%2024%201112222"]
    secrets = [sid, sid.lower(), token.upper(), quote(token, safe=""), token.encode().hex()]
    secrets += [b64encode(f"{sid}:{token}".encode()).decode(), b64encode(token.encode()).decode()]
    twilio._reply = lambda *_: twilio._error(400, f"No\x1b[2J: {'; '.join(numbers + secrets)}")

    trial = tried(service, "twilio")

    quoted = trial.steps["accepted"]["detail"].partition("with code 21211: No\x1b[2J: ")[2]
    assert [each.rstrip("=") for each in quoted.split("; ")] == ["[hidden]"] * 12
    assert "\x1b" not in trial.printed
    assert PHONE[-4:] not in trial.said("accepted")


# The callback and its signature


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


# The look-up and the outcome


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


# At most once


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


# Drivers from other packages


class Released:
    """All that the first release's contract asks for."""

    fields = (Field("key"),)

    def __init__(self, account):
        self._key = account.credentials["key"]

    def send(self, text):
        if self._key == "spoilt":
            raise ValueError(text.to)
        return Accepted("a1")

    def look_up(self, provider_id):
        return Report(provider_id, "done", "delivered", cost=Money(Decimal("0.04"), "EUR"))

    def balance(self):
        return None

    def read_callback(self, callback):
        if callback.headers.get("key") != self._key:
            raise BadSignature
        return Report(callback.body.decode(), "done", "delivered")


class WithoutCallbacks(Released):
    def trial_hints(self, callback_url):
        return TrialHints(lacks={"callback": "Acme makes no callbacks."})


class WithoutLookUps(Released):
    def trial_hints(self, callback_url):
        return TrialHints(lacks={"look_up": "Acme cannot be asked."})


class WithBrokenHints(Released):
    def trial_hints(self, callback_url):
        raise KeyError(callback_url)


def connect_acme(service, install, driver, key="secret"):
    install("nuntius.text_drivers", acme=f"{__name__}:{driver.__name__}")
    service.run("provider", "connect", "acme", "--set", f"key={key}")
    service.run("sender", "acme", "Acme")


@on_sqlite
@pytest.mark.parametrize(
    ("driver", "skipped", "cost"),
    [
        (Released, ["balance"], (40_000, "EUR")),
        (WithBrokenHints, ["balance"], (40_000, "EUR")),
        (WithoutCallbacks, ["balance", "callback", "signature"], (40_000, "EUR")),
        (WithoutLookUps, ["balance", "look_up"], (None, None)),
    ],
)
def test_an_added_driver_skips_only_what_it_lacks(service, install, driver, skipped, cost):
    def call_back():
        eventually(lambda: service.sql("SELECT 1 FROM text_trials WHERE provider_id = 'a1'"))
        service.http.post("/v1/notify/report/acme", content="a1", headers={"key": "secret"})

    connect_acme(service, install, driver)
    meanwhile = None if "callback" in skipped else call_back

    trial = tried(service, "acme", meanwhile=meanwhile, wait=PATIENCE)

    assert (trial.failed, trial.skipped, costs_kept(service)) == ([], skipped, [("yes", *cost)])


@on_sqlite
def test_a_driver_that_raises_fails_its_step(service, install):
    connect_acme(service, install, Released, key="spoilt")

    trial = tried(service, "acme")

    assert "The driver failed (ValueError)" in trial.said("accepted")
    assert costs_kept(service) == [("maybe", None, None)]
