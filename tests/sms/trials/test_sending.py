"""A trial's first steps: the key, the balance and the send."""

import re
from base64 import b64encode
from urllib.parse import quote

import pytest

from nuntius.database import db
from tests.standins import Twilio
from tests.standins.server import Reply
from tests.support.marks import on_sqlite
from tests.support.trials import (
    PHONE,
    STEPS,
    calling_back,
    costs_kept,
    lanes_are_idle,
    listed,
    tried,
)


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
