from dataclasses import replace
from datetime import UTC, datetime
from decimal import Decimal
from urllib.parse import parse_qsl

import httpx
import pytest

from nuntius.providers import http
from nuntius.providers.sms.contract import (
    Accepted,
    BadCallback,
    BadSignature,
    Balance,
    Callback,
    Money,
    OptOut,
    Reply,
    Report,
)
from tests.providers.sms.kit import BASE_URL, TEXT, connect

SECRET = "5f" * 24
URL = f"{BASE_URL}/v1/notify/report/africastalking"
OTHER = replace(TEXT, to="+233200000000")


@pytest.fixture
def driver(canned):
    credentials = {"username": "a school", "api_key": "the-key", "callback_secret": SECRET}
    return connect("africastalking", canned.url, **credentials)


def listing(*recipients, message="Sent to 0/1 Total Cost: 0"):
    return {"SMSMessageData": {"Message": message, "Recipients": list(recipients)}}


def entry(code, to=TEXT.to, **more):
    return {"statusCode": code, "number": to, "status": "Word", "messageId": "None", **more}


def called(body, query=f"?key={SECRET}"):
    return Callback(URL + query, {}, body)


def test_a_send_is_a_form_with_the_key_in_a_header(driver, canned):
    driver.send_group([TEXT, OTHER])
    [request] = canned.received
    assert (request.path, request.headers["apiKey"]) == ("/version1/messaging", "the-key")
    assert request.headers["Accept"] == "application/json"  # or it answers in XML
    assert dict(parse_qsl(request.body.decode())) == {
        "username": "a school",
        "to": f"{TEXT.to},{OTHER.to}",
        "from": TEXT.sender,
        "message": TEXT.body,
        "bulkSMSMode": "1",
    }


@pytest.mark.parametrize(("username", "host"), [("sandbox", "api.sandbox"), ("odumase", "api")])
def test_the_username_chooses_the_host(username, host, monkeypatch):
    asked = []
    monkeypatch.setattr(http, "send", lambda it: asked.append(it.url.host) or httpx.Response(500))
    connect("africastalking", None, username=username, api_key="the-key").send(TEXT)
    assert asked == [f"{host}.africastalking.com"]


@pytest.mark.parametrize(
    ("codes", "taken", "fault", "needs_staff"),
    [
        ((403, 404, 406, 409, 502), "no", "message", False),
        ((402, 407), "no", "route", True),
        ((401, 405), "no", "account", False),
        ((101, 500, 501, 999, None), "maybe", None, False),  # the first, for want of an ID
    ],
)
def test_each_recipients_code_decides(driver, canned, codes, taken, fault, needs_staff):
    for code in codes:
        canned.says(201, listing(entry(code)))
        answer = driver.send(TEXT)
        assert (answer.taken, answer.fault, answer.needs_staff) == (taken, fault, needs_staff), code
        assert answer.provider_id is None


def test_a_group_is_matched_by_number_with_each_ones_cost(driver, canned):
    left_out = replace(TEXT, to="+233209999999")
    ours = entry(102, messageId="ATXid_1", cost="USD 0.0200")
    canned.says(201, listing(entry(406, OTHER.to, status="UserInBlacklist"), ours))

    first, second, third = driver.send_group([TEXT, OTHER, left_out])

    assert first == Accepted("ATXid_1", cost=Money(Decimal("0.02"), "USD"))
    assert (second.fault, third.taken) == ("message", "maybe")
    assert second.detail.endswith("answered with code 406: UserInBlacklist")


@pytest.mark.parametrize(
    ("message", "taken", "fault"),
    [
        ("InvalidSenderId", "no", "route"),
        ("InsufficientBalance", "no", "account"),
        ("SomethingNew", "no", "message"),
        ("Sent to 1/1", "maybe", None),
        (None, "maybe", None),
    ],
)
def test_an_answer_that_lists_nobody(driver, canned, message, taken, fault):
    canned.says(201, listing(message=message))
    answer = driver.send(TEXT)
    assert (answer.taken, answer.fault) == (taken, fault)


def test_the_balance_is_money_and_may_be_overdrawn(driver, canned):
    canned.says(200, {"UserData": {"balance": "KES -0.7880"}})
    assert driver.balance() == Balance(Decimal("-0.788"), "KES")
    assert canned.received[0].path == "/version1/user?username=a+school"


@pytest.mark.parametrize(
    ("word", "outcome"),
    [
        *((word, None) for word in ("Sent", "Submitted", "Buffered", "New")),
        *((word, "undelivered") for word in ("Failed", "Rejected", "AbsentSubscriber", "Expired")),
        ("Success", "delivered"),
    ],
)
def test_a_report_behind_the_secret_is_believed(driver, word, outcome):
    body = f"id=ATXid_1&status={word}&phoneNumber=%2B233241112222&failureReason=Why".encode()
    expected = Report("ATXid_1", word, outcome, word == "Expired", "Why", TEXT.to)
    assert driver.read_callback(called(body)) == expected


@pytest.mark.parametrize("query", ["", "?key=", f"?key={SECRET[:-1]}", "?key=é", f"?{SECRET}"])
def test_a_report_without_the_secret_is_refused(driver, query):
    with pytest.raises(BadSignature):
        driver.read_callback(called(b"id=ATXid_1&status=Success", query))


def test_an_account_with_no_secret_believes_nothing():
    driver = connect("africastalking", None, username="odumase", api_key="the-key")
    with pytest.raises(BadSignature):
        driver.read_callback(called(b"id=ATXid_1&status=Success", "?key="))


def test_a_reply_or_an_opt_out_is_not_a_report(driver):
    reply = b"id=ATXid_1&from=%2B233241112222&to=1234&text=status%3DSuccess"
    person, sent_at = "+233241112222", datetime(2027, 1, 15, 8, 30, tzinfo=UTC)
    assert driver.read_callback(called(reply + b"&date=2027-01-15T08:30:00Z")) == Reply(
        person, "1234", "status=Success", provider_id="ATXid_1", sent_at=sent_at
    )
    opt_out = b"senderId=Akoma&phoneNumber=+233241112222"
    assert driver.read_callback(called(opt_out)) == OptOut(person, "Akoma")
    assert driver.read_callback(called(b"phoneNumber=1&shortCode=2&updateType=addition")) is None


def test_a_report_of_a_blacklisted_number_is_an_opt_out(driver):
    report = driver.read_callback(called(b"id=a&status=Rejected&failureReason=UserInBlackList"))
    assert (report.outcome, report.opted_out) == ("failed", "all")


@pytest.mark.parametrize("body", [b"", b'{"status": "Success"}', b"status=Success", b"\xff"])
def test_a_broken_report_says_so(driver, body):
    with pytest.raises(BadCallback):
        driver.read_callback(called(body))
