"""Drivers written against the first release's contracts, which must go on working unchanged."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import httpx
import pytest

from nuntius.providers import http
from nuntius.providers.channels.contract import Note, Words, no_answer
from nuntius.providers.mail import contract as mail
from nuntius.providers.sms.contract import Accepted, Account, Field, Unknown
from nuntius.providers.sms.http_driver import HttpDriver
from tests.providers.sms.kit import TEXT

NOTE = Note("dlv_1", "fees.due", "7", Words("Hello {name}"), {"name": "Ama"})


class Acme(HttpDriver):
    """It uses each of the base class's methods that the release's own drivers did."""

    title = "Acme"
    fields = (Field("key"),)

    def __init__(self, account):
        key = account.credentials["key"]
        super().__init__(account, api_url=account.base_url, auth_header="Key", auth=key)

    def send_group(self, texts):
        build = partial(self._request, "POST", "/send", json=[text.to for text in texts])
        return self._exchange(build, lambda body: [Accepted(each) for each in body["ids"]])

    def _build_send(self, text):
        return self._request("POST", "/send", json=[text.to])

    def _read_success(self, text, body):
        return Accepted(provider_id=body["ids"][0]) if body else self._no_id()

    def _read_failure(self, response, body):
        if response.status_code == 409:
            return Unknown(self._explain("may have the text already", body), "a1")
        return super()._read_failure(response, body)

    def _is_throttle(self, response, body):
        return super()._is_throttle(response, body) or body.get("code") == "queue_full"

    def _look_up_path(self, quoted_id):
        return f"/texts/{quoted_id}"

    def _read_look_up(self, provider_id, body):
        raise self._unreadable()


def send_to_a_pager(url, note):
    """A channel driver's `send`, with the answers that it took from the mail contract."""
    try:
        response = http.client().post(url, content=note.filled(note.words.body))
    except httpx.HTTPError as error:
        return no_answer(error)
    if response.status_code == 429:
        return mail.NotTaken("throttled", "Slow down.", http.retry_after(response))
    if response.is_client_error:
        return mail.NotTaken("refused", "No.")
    return mail.Accepted() if response.is_success else mail.Unknown("Perhaps.")


@pytest.fixture
def acme(canned):
    return Acme(Account({"key": "secret"}, Path("unused"), canned.url))


def test_a_text_driver_sends_one_text_or_a_group(acme, canned):
    canned.says(200, {"ids": ["a1", "a2"]})
    group = [TEXT, replace(TEXT, to="+233241113333")]

    assert acme.send(TEXT) == Accepted("a1")
    assert acme.send_group(group) == [Accepted("a1"), Accepted("a2")]


@pytest.mark.parametrize(
    ("status", "code", "expected"),
    [
        (400, "bad_number", ("no", "message")),
        (400, "queue_full", ("no", "pace")),
        (429, "slow_down", ("no", "pace")),
        (409, "repeat", ("maybe", None)),
    ],
)
def test_a_text_drivers_own_reading_of_a_failure_counts(acme, canned, status, code, expected):
    canned.says(status, {"code": code})
    answer = acme.send(TEXT)
    assert (answer.taken, answer.fault) == expected


def test_a_channel_drivers_answers_keep_their_meaning(canned):
    def outcome():
        answer = send_to_a_pager(canned.url, NOTE)
        return answer.taken, answer.fault, answer.retry_after

    for status, expected in {
        200: ("yes", None, None),
        400: ("no", "message", None),
        429: ("no", "pace", 7),
        500: ("maybe", None, None),
    }.items():
        canned.says(status, b"", {"Retry-After": "7"})
        assert outcome() == expected
    canned.stop()
    assert outcome() == ("no", "account", None)
