import gzip
import logging
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import httpx
import pytest
import time_machine

from nuntius.providers import deadline, http, http_transport
from tests.standins import raw
from tests.standins.raw import RawServer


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


def test_a_plug_ins_request_has_a_deadline_whatever_time_out_it_asks_for(monkeypatch):
    monkeypatch.setattr(http_transport, "LONGEST_REQUEST", 0.3)
    server = RawServer(raw.read_request, raw.say(b"HTTP/1.1 200 OK\r\n\r\n"), raw.drip)
    with server, deadline.within(60), pytest.raises(httpx.ReadTimeout):
        http.client().get(server.url, timeout=None)


def test_a_server_that_reads_slowly_cannot_outlast_the_deadline():
    def read_slowly(peer):
        while peer.rfile.read(256 * 1024):
            time.sleep(0.05)

    with RawServer(read_slowly) as server, deadline.within(0.3), pytest.raises(httpx.WriteTimeout):
        http.client().post(server.url, content=bytes(raw.FLOOD_BYTES))


def test_a_tls_handshake_that_drips_has_written_nothing():
    record_of_16_kb = raw.say(b"\x16\x03\x03\x40\x00")
    server = RawServer(record_of_16_kb, raw.drip)
    with server, deadline.within(0.2), pytest.raises(httpx.ConnectTimeout):
        http.client().post(f"https://127.0.0.1:{server.port}")


def test_a_deadline_that_has_passed_writes_nothing_to_a_kept_connection(canned):
    http.client().post(canned.url)
    with deadline.within(0), deadline.within(60), pytest.raises(http.NEVER_WRITTEN):
        http.client().post(canned.url)
    assert len(canned.received) == 1


def test_a_long_body_is_cut_short_whether_or_not_it_is_compressed(canned):
    most = http_transport.MOST_BYTES_READ
    body = bytes(most * 3)
    for content, headers in ((body, {}), (gzip.compress(body), {"Content-Encoding": "gzip"})):
        canned.says(200, content, headers)
        assert len(http.client().get(canned.url).content) == most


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
