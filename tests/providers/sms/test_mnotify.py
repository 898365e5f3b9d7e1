import logging
import traceback
from dataclasses import replace
from urllib.parse import quote_plus

import pytest

from nuntius.providers.sms.contract import Accepted, NameStatus, NoAnswer, Report
from tests.providers.sms.kit import TEXT, connect

KEY = "k3y/with+signs&more"
GROUP = [replace(TEXT, to=to) for to in ("+233241112222", "+233201113322", "+2348031234567")]


@pytest.fixture
def driver(canned):
    return connect("mnotify", canned.url, api_key=KEY)


def summary(**facts):
    return {"status": "success", "code": "2000", "summary": {"_id": "C1", **facts}}


def test_the_key_is_in_the_query_and_no_wallet_is_charged(driver, canned):
    canned.says(200, summary(total_sent=1))
    assert driver.send(TEXT) == Accepted("C1")
    [request] = canned.received
    assert request.path == f"/api/sms/quick?key={quote_plus(KEY)}"
    assert request.json == {
        "recipient": [TEXT.to[1:]],
        "sender": TEXT.sender,
        "message": TEXT.body,
        "is_schedule": False,
        "schedule_date": "",
    }


@pytest.mark.parametrize("status", [200, 302, 400, 404, 500, None])
def test_the_key_reaches_no_error_or_log(driver, canned, caplog, status):
    caplog.set_level(logging.DEBUG)
    canned.says(status, {"status": "error", "message": f"At ?key={quote_plus(KEY)}, or {KEY}"})
    if status is None:
        canned.stop()
    said = [driver.send(TEXT).detail]
    for ask in (driver.balance, lambda: driver.request_name("Adom", "Notices")):
        with pytest.raises(NoAnswer) as raised:
            ask()
        said += traceback.format_exception(raised.value)
    assert "k3y" not in " ".join(said) + caplog.text


@pytest.mark.parametrize(
    ("said", "fault"),
    [
        *(({"code": code}, "account") for code in ("1003", 1004, "4004")),
        *(({"code": code}, "route") for code in (1006, "1012", "4014")),
        ({"code": "1005"}, "message"),
        ({"message": "Invalid API key"}, "account"),
        ({"error": "insufficient wallet balance"}, "account"),
        ({"message": "Sender ID is not registered"}, "route"),
        ({"message": "Cannot send: your balance is due, and the key is under the mat"}, "message"),
    ],
)
def test_a_refusal_is_read_by_its_code_or_its_words(driver, canned, said, fault):
    for status in (200, 400, 422):
        canned.says(status, {"status": "error", **said})
        answer = driver.send(TEXT)
        assert (answer.fault, answer.needs_staff) == (fault, fault == "route")
    canned.says(500, {"status": "error", **said})
    assert driver.send(TEXT).taken == "maybe"


@pytest.mark.parametrize(
    ("facts", "expected"),
    [
        ({"total_sent": "3", "total_rejected": 0}, ["yes", "yes", "yes"]),
        (
            {"total_sent": 1, "total_rejected": 1, "international_dropped": 1}
            | {"numbers_sent": ["0241112222"]},
            ["yes", "message", "route"],
        ),
        ({"total_sent": 0, "total_rejected": 3, "numbers_sent": []}, ["message"] * 3),
        ({"total_sent": 2, "total_rejected": 1}, ["maybe"] * 3),
        ({"total_sent": 1, "numbers_sent": ["0241112222"]}, ["maybe"] * 3),
        ({"total_sent": 3, "international_dropped": 1}, ["maybe"] * 3),
        ({}, ["maybe"] * 3),
    ],
)
def test_a_text_is_not_taken_only_if_the_counts_add_up(driver, canned, facts, expected):
    canned.says(200, summary(**facts))
    answers = driver.send_group(GROUP)
    assert [it.fault or it.taken for it in answers] == expected
    assert all(it.provider_id for it in answers if it.taken != "no")


def test_an_error_that_counts_a_text_as_sent_is_no_refusal(driver, canned):
    canned.says(200, summary(total_sent=1) | {"status": "error"})
    assert [it.taken for it in driver.send_group(GROUP)] == ["maybe"] * 3


def test_each_text_of_a_campaign_finds_its_own_row(driver, canned):
    canned.says(200, summary(total_sent=3))
    ids = [answer.provider_id for answer in driver.send_group(GROUP)]
    assert ids == ["C1:222", "C1:322", "C1:7"]
    rows = [
        {"recipient": "0201113322", "status": "failed", "message": TEXT.body},
        {"recipient": "233241112222", "status": "DELIVERED", "message": TEXT.body},
    ]
    canned.says(200, {"status": "success", "report": rows})

    assert [driver.look_up(each) for each in ids] == [
        Report(ids[0], "DELIVERED", "delivered", to=GROUP[0].to),
        Report(ids[1], "failed", "undelivered", to=GROUP[1].to),
        None,
    ]
    assert canned.received[-1].path.startswith("/api/campaign/C1?key=")


def test_a_key_that_is_not_found_is_not_a_missing_text_or_name(driver, canned):
    canned.says(200, {"status": "error", "message": "API key not found"})
    for ask in (driver.look_up, driver.name_status):
        with pytest.raises(NoAnswer, match="The key was refused"):
            ask("Adom")


@pytest.mark.parametrize(
    ("word", "decision"),
    [
        ("Approved", "registered"),
        ("approved", "registered"),
        ("Rejected", "refused"),
        ("New", None),
    ],
)
def test_a_sender_names_status(driver, canned, word, decision):
    canned.says(200, summary(status=word))
    assert driver.name_status("Adom") == NameStatus(word, decision)


def test_only_its_own_word_shows_that_a_name_was_never_asked_for(driver, canned):
    for status in (200, 400, 404):
        canned.says(status, {"status": "error", "message": "Sender ID not found"})
        assert driver.name_status("Adom") is None
    for status, body in ((404, b"<html>Not found"), (500, {"error": "Not found"}), (200, {})):
        canned.says(status, body)
        with pytest.raises(NoAnswer):
            driver.name_status("Adom")
