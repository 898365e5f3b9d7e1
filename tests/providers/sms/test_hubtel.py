from dataclasses import replace
from decimal import Decimal

import pytest

from nuntius.providers.sms.contract import Accepted, Money, NoAnswer, Report
from tests.providers.sms.kit import TEXT, connect, driver_for
from tests.standins import Hubtel

OTHER = replace(TEXT, to="+233200000000")
NO_SUCH_CLIENT = {"status": 100, "statusDescription": "Provided ClientId could not be found"}
RATE = Money(Decimal("0.0309"), "GHS")


@pytest.fixture
def driver(canned):
    return connect("hubtel", canned.url, client_id="the-id", client_secret="the-secret")


def test_keys_are_read_in_any_case_and_the_rate_is_the_cost(driver, canned):
    canned.says(201, {"Status": "0", "MessageId": "m1", "Rate": 0.0309})
    assert driver.send(TEXT) == Accepted("m1", cost=RATE)
    assert canned.received[0].path == "/v1/messages/send"  # and no secret is in the address


@pytest.mark.parametrize(
    ("codes", "fault", "needs_staff"),
    [
        ((1, 3, 5, 6, 7, 8, 100), "message", False),
        ((2, 4), "route", True),
        ((12,), "account", False),
    ],
)
def test_the_bodys_status_decides_unless_it_is_a_5xx(driver, canned, codes, fault, needs_staff):
    for code in codes:
        for status in (201, 400):
            canned.says(status, {"status": code, "messageId": "m1"})
            answer = driver.send(TEXT)
            assert (answer.fault, answer.needs_staff) == (fault, needs_staff), (status, code)
        canned.says(502, {"status": code})
        assert driver.send(TEXT).taken == "maybe"


@pytest.mark.parametrize(
    ("body", "begins"),
    [
        (NO_SUCH_CLIENT, "The key was refused."),
        ({"status": 100, "statusDescription": "Payment required on account"}, "The balance"),
    ],
)
def test_status_100_may_be_the_accounts_fault(driver, canned, body, begins):
    for status in (201, 400):
        canned.says(status, body)
        answer = driver.send(TEXT)
        assert (answer.fault, answer.detail[: len(begins)]) == ("account", begins)


def test_its_own_403_is_one_recipients_refusal(driver, canned):
    canned.says(403, {"statusDescription": "Forbidden"})
    assert driver.send(TEXT).fault == "message"


def test_a_status_that_we_do_not_know_keeps_its_id_for_a_look_up(driver, canned):
    canned.says(201, {"status": 9, "messageId": "m1"})
    answer = driver.send(TEXT)
    assert (answer.taken, answer.provider_id) == ("maybe", "m1")


def test_a_batch_is_matched_by_recipient(driver, canned):
    canned.says(200, {"status": 0, "data": [{"Recipient": OTHER.to[1:], "MessageId": "m2"}]})
    first, second = driver.send_group([TEXT, OTHER])
    assert (first.taken, second) == ("maybe", Accepted("m2"))
    assert canned.received[0].json["Recipients"] == [TEXT.to[1:], OTHER.to[1:]]


def test_a_refused_batch_that_lists_a_text_may_have_sent_it(driver, canned):
    body = {"status": 1, "data": [{"recipient": TEXT.to[1:], "messageId": "m1"}]}
    canned.says(201, body)
    answers = driver.send_group([TEXT, OTHER])
    assert [(it.taken, it.provider_id) for it in answers] == [("maybe", "m1"), ("maybe", None)]
    canned.says(400, body)
    assert driver.send_group([TEXT, OTHER]).taken == "maybe"


@pytest.mark.parametrize(
    ("word", "outcome"),
    [
        *((word, None) for word in ("Pending", "Sent", "New")),
        *((word, "undelivered") for word in ("Undeliverable/Failed", "Rejected")),
        *((word, "undelivered") for word in ("Unrouteable", "failed", "NACK/0x0000000b/Invalid")),
        ("DELIVERED", "delivered"),
    ],
)
def test_a_look_up_gives_the_cost_and_never_the_words(driver, canned, word, outcome):
    canned.says(200, {"status": word, "rate": 0.0309, "to": TEXT.to[1:], "content": TEXT.body})
    assert driver.look_up("m1") == Report("m1", word, outcome, to=TEXT.to, cost=RATE)


def test_blacklisted_is_an_opt_out_from_announcements(driver, canned):
    canned.says(200, {"status": "Blacklisted"})
    assert driver.look_up("m1") == Report("m1", "Blacklisted", "failed", opted_out="announcement")


def test_the_connection_test_tries_the_credentials_and_sends_nothing():
    with Hubtel() as hubtel:
        assert driver_for(hubtel).balance() is None
        for wrong in hubtel.credentials:
            with pytest.raises(NoAnswer, match="The key was refused"):
                driver_for(hubtel, **{wrong: "wrong"}).balance()
        assert (hubtel.requests, len(hubtel.look_ups)) == (0, 1)


def test_the_connection_test_reads_each_form_of_yes_and_no(driver, canned):
    canned.says(404)
    assert driver.balance() is None
    for status in (200, 400, 404):
        canned.says(status, NO_SUCH_CLIENT)
        with pytest.raises(NoAnswer, match="The key was refused"):
            driver.balance()
