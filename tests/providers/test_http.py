import logging
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import httpx
import pytest
import time_machine

from nuntius.providers import http


def test_each_thread_keeps_its_own_client():
    with ThreadPoolExecutor(1) as other_thread:
        theirs = other_thread.submit(http.client).result()
        other_thread.submit(http.close_client).result()
    assert http.client() is http.client() is not theirs
    assert theirs.is_closed
    assert not http.client().is_closed


def test_a_connection_is_kept_but_cookies_are_not(canned):
    canned.says(200, headers={"Set-Cookie": "tenant=one"})
    http.client().get(canned.url)
    http.client().get(canned.url)
    first, second = canned.received
    assert first.client_port == second.client_port
    assert "Cookie" not in second.headers


@pytest.mark.parametrize("location", ["/elsewhere", "http://127.0.0.1:port/"])
def test_a_redirect_is_only_an_answer(canned, location):
    canned.says(307, headers={"Location": location})
    assert http.client().post(canned.url).status_code == 307
    assert len(canned.received) == 1


def test_proxies_in_the_environment_are_ignored(canned, monkeypatch):
    monkeypatch.setenv("http_proxy", canned.url)
    monkeypatch.setenv("no_proxy", "")
    http.client().get(f"{canned.url}/direct")
    assert canned.received[0].path == "/direct"


def test_a_name_and_password_in_the_address_are_sent(canned):
    http.send(httpx.Request("GET", canned.url.replace("//", "//relay:p%40ss@")))
    assert canned.received[0].headers["Authorization"] == "Basic cmVsYXk6cEBzcw=="


def test_addresses_stay_out_of_the_log(canned, caplog):
    with caplog.at_level(logging.INFO):
        http.client().get(f"{canned.url}/hooks/a-token")
    assert "a-token" not in caplog.text


def test_the_hook_runs_before_each_request_made_under_it(canned):
    arrived_by_then = []
    with http.before_write(lambda: arrived_by_then.append(len(canned.received))):
        http.client().post(canned.url)
        http.client().post(canned.url)
    http.client().post(canned.url)
    assert arrived_by_then == [0, 1]


def test_the_hook_does_not_run_without_a_connection(canned):
    calls = []
    canned.stop()
    with http.before_write(lambda: calls.append(1)), pytest.raises(httpx.ConnectError):
        http.client().post(canned.url)
    assert calls == []


def test_a_hook_that_raises_stops_the_request(canned):
    def give_up():
        raise InterruptedError

    with http.before_write(give_up), pytest.raises(InterruptedError):
        http.client().post(f"{canned.url}/stopped")
    http.client().post(f"{canned.url}/next")
    assert [request.path for request in canned.received] == ["/next"]


@pytest.mark.parametrize(
    ("value", "seconds"),
    [
        ("7", 7),
        ("0.5", 0.5),
        ("Fri, 15 Jan 2027 08:01:00 GMT", 60),
        ("Fri Jan 15 08:01:00 2027", 60),
        ("Fri, 15 Jan 2027 07:00:00 GMT", 0),
        ("Fri, 15 Jan 99999999999 07:00:00 GMT", None),
        ("-1", None),
        ("nan", None),
        ("", None),
    ],
)
def test_retry_after(value, seconds):
    with time_machine.travel(datetime(2027, 1, 15, 8, tzinfo=UTC), tick=False):
        assert http.retry_after(httpx.Response(429, headers={"Retry-After": value})) == seconds
