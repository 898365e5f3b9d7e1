from dataclasses import replace

import pytest
import time_machine

from nuntius.providers.sms.contract import (
    Accepted,
    BadSignature,
    Callback,
    NoAnswer,
    Refused,
    Report,
    Unknown,
)
from tests.providers.sms.kit import BASE_URL, SIGNED_AT, TEXT, connect, driver_for
from tests.standins import Arkesel

URL = f"{BASE_URL}/report?sms_id=m1&status=DELIVERED"
VECTOR = "v1=baa76b9a82ff757f8d958af67f029a1829e93fa4fd78bca04768b5c78f57d8c1"


@pytest.fixture
def driver(canned):
    return connect("arkesel", canned.url, api_key="the-key", webhook_secret="test-secret")


def signed(signature):
    headers = {
        "x-arkesel-webhook-timestamp": str(SIGNED_AT),
        "x-arkesel-webhook-signature": signature,
    }
    return Callback(URL, headers, b"")


def test_the_id_is_matched_by_recipient_not_position(driver, canned):
    data = [{"recipient": "233200000000", "id": "theirs"}, {"recipient": TEXT.to[1:], "id": "ours"}]
    canned.says(200, {"status": "success", "data": data})
    assert driver.send(TEXT) == Accepted("ours")


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        ({"status": "success", "data": [{"invalid numbers": ["233241112222"]}]}, Refused),
        ({"status": "error", "message": "Sender not allowed"}, Refused),
        ({"status": "success", "data": [{"recipient": "233200000000", "id": "m1"}]}, Unknown),
        ({"status": "success", "data": [{"recipient": "233241112222"}]}, Unknown),
    ],
)
def test_a_200_is_not_always_a_yes(driver, canned, body, kind):
    canned.says(200, body)
    assert type(driver.send(TEXT)) is kind


@pytest.mark.parametrize(
    ("balance", "fault", "words"),
    [(6, "route", "does not cover"), (5, "account", "has run out"), (0, "account", "has run out")],
)
def test_a_402_is_about_the_number_if_the_balance_covers_the_request(balance, fault, words):
    two_segments = replace(TEXT, body="x" * 161)
    with Arkesel() as arkesel:
        arkesel.balance, arkesel.uncovered_numbers = balance, {TEXT.to}
        answer = driver_for(arkesel).send_group([two_segments] * 3)
    assert (answer.taken, answer.fault, words in answer.detail) == ("no", fault, True)


def test_a_402_with_no_readable_balance_is_the_accounts_fault(driver, canned):
    canned.says(402, {"status": "error", "message": "Insufficient balance"})
    assert driver.send(TEXT).fault == "account"


@pytest.mark.parametrize(("word", "outcome"), [("PROHIBITED", "undelivered"), ("FAILED", None)])
def test_rarer_status_words(driver, canned, word, outcome):
    canned.says(200, {"status": "success", "data": {"status": word}})
    assert driver.look_up("m1") == Report("m1", word, outcome)


def test_an_error_inside_a_look_up_means_no_such_text_only_if_it_says_so(driver, canned):
    canned.says(200, {"data": {"status": "error", "response": "message does not exist"}})
    assert driver.look_up("m1") is None
    canned.says(200, {"status": "error", "message": "Try again"})
    with pytest.raises(NoAnswer):
        driver.look_up("m1")


@pytest.mark.parametrize("signature", [VECTOR, f"v1={'0' * 64}, {VECTOR}"])
def test_the_signature_vector_alone_or_during_a_rotation(driver, signature):
    with time_machine.travel(SIGNED_AT):
        assert driver.read_callback(signed(signature)) == Report("m1", "DELIVERED", "delivered")


@pytest.mark.parametrize("skew", [-310, 310])
def test_a_signature_lasts_five_minutes(driver, skew):
    with time_machine.travel(SIGNED_AT + skew), pytest.raises(BadSignature):
        driver.read_callback(signed(VECTOR))


def test_an_unsigned_callback_is_not_believed(driver):
    assert not driver.read_callback(Callback(URL, {}, b"")).believed


def test_no_callback_is_believed_without_a_secret(canned):
    driver = connect("arkesel", canned.url, api_key="the-key")
    assert not driver.read_callback(signed(VECTOR)).believed


def test_what_a_stranger_sends_is_bounded(driver):
    url = f"{BASE_URL}/report?sms_id=m1&status=%00{'x' * 999}&ref={'r' * 999}"
    assert driver.read_callback(Callback(url, {}, b"")) == Report("m1", "x" * 31, believed=False)
