import hmac
import json

import pytest
import time_machine

from nuntius.providers.sms.contract import (
    Accepted,
    BadCallback,
    BadSignature,
    Callback,
    Refused,
    Report,
    Unknown,
)
from tests.providers.sms.kit import BASE_URL, SIGNED_AT, TEXT, as_callback, connect, driver_for
from tests.standins import Sailup

VECTOR = "b39ef40bc1cb4a3ae1f4cb159a68ed4c6a111b6aad5fc6838e920ff7b2fe6544"


@pytest.fixture
def driver(canned):
    with time_machine.travel(SIGNED_AT):
        yield connect("sailup", canned.url, api_key="the-key", webhook_secret="test-secret")


def callback(body, signature):
    headers = {"x-sailup-timestamp": str(SIGNED_AT), "x-sailup-signature": signature}
    return Callback(BASE_URL, headers, body)


def signed(body, secret=b"test-secret"):
    raw = body if isinstance(body, bytes) else json.dumps(body).encode()
    return callback(raw, hmac.digest(secret, b"%d.%s" % (SIGNED_AT, raw), "sha256").hex())


def test_the_second_shape_of_answer(driver, canned):
    canned.says(202, {"messages": [{"id": "m1", "status": "queued"}]})
    assert driver.send(TEXT) == Accepted("m1")


def test_a_text_that_was_not_dispatched_is_refused(driver, canned):
    canned.says(202, {"id": "m1", "status": "failed"})
    assert type(driver.send(TEXT)) is Refused


def test_a_text_waiting_for_credit_is_unknown_and_keeps_its_id(driver, canned):
    canned.says(202, {"id": "m1", "status": "pending_balance"})
    answer = driver.send(TEXT)
    assert (type(answer), answer.provider_id) == (Unknown, "m1")


@pytest.mark.parametrize(
    "body",
    [{"detail": "No sender"}, {"message": ["No sender"]}, {"error": {"from": ["No sender"]}}],
)
def test_an_errors_words_are_found_in_any_of_their_places(driver, canned, body):
    canned.says(400, body)
    assert driver.send(TEXT) == Refused(
        "The message was refused. Sailup answered HTTP 400: No sender"
    )


@pytest.mark.parametrize("signature", [VECTOR, f"sha256={VECTOR}"])
def test_the_signature_vector_passes_though_it_names_no_text(driver, signature):
    with pytest.raises(BadCallback, match="message ID"):
        driver.read_callback(callback(b'{"event":"message.delivered"}', signature))


def test_a_signature_lasts_fifteen_minutes(driver):
    with time_machine.travel(SIGNED_AT + 910), pytest.raises(BadSignature):
        driver.read_callback(signed({"event": "sender_id.approved"}))


def test_an_empty_secret_verifies_nothing(driver, canned):
    careless = connect("sailup", canned.url, api_key="the-key", webhook_secret="")
    with pytest.raises(BadSignature):
        careless.read_callback(signed({"event": "sender_id.approved"}, secret=b""))


def test_the_id_may_be_under_another_name(driver):
    report = driver.read_callback(signed({"event": "message.rejected", "data": {"id": "m1"}}))
    assert report == Report("m1", "rejected", "undelivered")


@pytest.mark.parametrize(("named", "to"), [(True, TEXT.to), (False, None)])
def test_a_report_may_or_may_not_name_the_number(named, to):
    with Sailup() as sailup:
        sailup.reports_name_the_number = named
        driver_for(sailup).send(TEXT)
        request = sailup.report(sailup.received[0], "delivered", base_url=BASE_URL)
    assert driver_for(sailup).read_callback(as_callback(request)).to == to


@pytest.mark.parametrize("event", ["sender_id.rejected", "email.delivered", "message.queued"])
def test_other_events_are_ignored(driver, event):
    assert driver.read_callback(signed({"event": event, "data": {"id": "m1"}})) is None


@pytest.mark.parametrize(
    "body",
    [
        b"\xff",
        pytest.param(b"[" * 5000, id="deep"),
        [],
        {"event": 1},
        {"event": "message.failed", "data": []},
        {"event": "message.failed", "data": {"message_id": "\ud800"}},
    ],
)
def test_a_signed_body_that_cannot_be_read(driver, body):
    with pytest.raises(BadCallback):
        driver.read_callback(signed(body))
