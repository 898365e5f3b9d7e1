"""Callers who stall, drip or do not read, against a real server with no proxy in front."""

import json
import select
import socket
from collections import Counter
from contextlib import ExitStack, suppress
from http.client import HTTPResponse

import pytest

from nuntius.api.routing import ROUTES
from nuntius.waiting_room import BESIDE_THE_THREADS
from tests.support import one_process
from tests.support.marks import on_sqlite
from tests.support.product import NUMBER
from tests.support.staff import signed_in
from tests.support.waiting import PATIENCE, eventually

TEXT = json.dumps({"to": NUMBER, "text": "Hello", "title": "A test"}).encode()
SMS, BATCH = "POST /v1/notify/sms", "POST /v1/notify/batch"
MIB = 2**20


@pytest.fixture
def school(service):
    return service.add_client()


@pytest.fixture
def call(service):
    """Opens a connection that takes little of an answer until it is read, and sends some bytes."""
    with ExitStack() as stack:

        def call(sent):
            line = stack.enter_context(socket.socket())
            line.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
            line.settimeout(PATIENCE)
            line.connect(("127.0.0.1", service.port))
            line.sendall(sent)
            return line

        yield call


@pytest.fixture
def export(service):
    """A request for a download of 2 MB, which is more than the server buffers for one."""
    service.sql(
        "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 600)"
        " INSERT INTO audit_log (at, actor, action, subject)"
        " SELECT (SELECT min(at) FROM audit_log), :actor, 'filler', 'filler' FROM n",
        actor="x" * 3000,
    )
    cookies = signed_in(service).http.cookies
    return head("GET /console/audit.csv", {"Cookie": f"nuntius={cookies['nuntius']}"})


def head(request, headers=(), length=None):
    headers = {"Host": "x", **dict(headers), **({"Content-Length": length} if length else {})}
    lines = [f"{request} HTTP/1.1", *(f"{name}: {value}" for name, value in headers.items())]
    return "\r\n".join([*lines, "", ""]).encode()


def answer_on(line):
    answer = HTTPResponse(line)
    answer.begin()
    return answer


def is_hung_up(line):
    """Found by writing, as reading would be keeping up. It is also the next drip."""
    try:
        line.send(b"x")
    except ConnectionError:
        return True
    return False


def hang_up(line):
    """Returns once the server has closed its end too, and so no longer counts the connection."""
    with suppress(OSError):  # the server may have reset it already
        line.shutdown(socket.SHUT_WR)
    with suppress(ConnectionError):
        while line.recv(4096):
            pass


def has_ended(line):
    return bool(select.select([line], [], [], 0)[0])


def test_hundreds_of_slow_callers_keep_nobody_from_an_answer(
    service, school, export, call, monkeypatch
):
    one_process.serve(service, monkeypatch, MOST_SECONDS_BEHIND=600)
    whole = head(SMS, school.headers, len(TEXT)) + TEXT
    in_the_head, in_the_body = ([call(whole[:cut]) for _ in range(50)] for cut in (30, -5))
    for _ in range(25):
        call(b"")
        call(head(SMS, {**school.headers, "Transfer-Encoding": "chunked"}) + b"5\r\n{")
        call(head("GET /static/nuntius.css") * 100)
    downloads = [answer_on(call(export)) for _ in range(25)]

    assert service.http.get("/healthz").status_code == 200
    school.text()

    share = BESIDE_THE_THREADS.for_a_party
    assert Counter(each.status for each in downloads) == {200: share, 429: 25 - share}
    assert downloads[-1].headers["Retry-After"]
    assert downloads[0].read().count(b'"filler","filler"') == 600
    assert eventually(lambda: answer_on(call(export)).status == 200)
    in_the_head[0].sendall(whole[30:])
    in_the_body[0].sendall(whole[-5:])
    assert [answer_on(lines[0]).status for lines in (in_the_head, in_the_body)] == [201, 201]


@on_sqlite
def test_a_caller_who_falls_behind_is_hung_up_on_and_one_who_keeps_pace_is_not(
    service, school, export, call, monkeypatch
):
    one_process.serve(service, monkeypatch, MOST_SECONDS_BEHIND=1)
    idle, steady = call(b""), call(head(SMS, school.headers, 100_000) + TEXT)
    slow = [
        call(b"GET /healthz HTTP/1.1\r\nX-Dripped: "),
        call(head(SMS, school.headers, 100_000)),
        call(head(BATCH, school.headers, 2 * MIB) + b" " * MIB),  # a quick start buys no time
        call(head(SMS, school.headers, 2**30)),  # refused, and still sending
        call(head("GET /static/nuntius.css")),
        *(call(export) for _ in range(BESIDE_THE_THREADS.for_a_party)),
    ]
    sent = len(TEXT)

    def are_all_hung_up():
        nonlocal sent
        sent += steady.send(b" " * 200)
        slow[:] = [line for line in slow if not is_hung_up(line)]
        return not slow

    eventually(are_all_hung_up)

    steady.sendall(b" " * (100_000 - sent))
    idle.sendall(head("GET /healthz"))
    assert [answer_on(line).status for line in (steady, idle)] == [201, 200]
    # A download gives up its place a moment after its caller is hung up on.
    assert eventually(lambda: answer_on(call(export)).status == 200)


@on_sqlite
def test_at_its_limits_a_process_drops_the_slowest_and_the_largest(
    service, school, call, monkeypatch
):
    one_process.serve(service, monkeypatch, MOST_CONNECTIONS=24, MOST_BUFFERED=MIB)
    service.http.close()

    small = call(head(SMS, school.headers, len(TEXT)) + TEXT[:5])
    large = [call(head(BATCH, school.headers, MIB) + b" " * (MIB * 2 // 5)) for _ in range(5)]
    eventually(lambda: sum(map(has_ended, large)) == 3)
    small.sendall(TEXT[5:])
    assert answer_on(small).status == 201
    for line in (small, *large):  # one that the server still held would take a stalled one's place
        hang_up(line)

    stalled = [call(b"GET /hea") for _ in range(60)]
    assert answer_on(call(head("GET /healthz"))).status == 200
    assert [has_ended(line) for line in stalled] == [True] * 37 + [False] * 23


@on_sqlite
def test_a_body_is_taken_in_any_form_and_refused_as_soon_as_it_is_too_large(service, school, call):
    service.serve()
    expecting = {**school.headers, "Expect": "100-continue"}
    chunked = {**school.headers, "Transfer-Encoding": "chunked"}

    line = call(head(SMS, expecting, len(TEXT)))
    assert line.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
    line.sendall(TEXT)
    assert answer_on(line).status == 201
    assert school.request("POST", "sms", content=iter([TEXT[:9], TEXT[9:]])).status_code == 201

    with_a_body = (each for each in ROUTES if "body" in each.needs and each.keys != "test")
    for route in (each for each in with_a_body if "<" not in each.path):
        most = 25 * MIB if route.takes_attachments else route.most_bytes
        line = call(head(f"{route.method} /v1{route.path}", expecting, most + 1))
        assert line.recv(12) == b"HTTP/1.1 413", route.path
    endless_chunk = head(SMS, chunked) + b"fffffff\r\n" + TEXT.ljust(MIB)
    endless_trailer = head(SMS, chunked) + b"0\r\n" + b"x" * 2 * MIB
    sent_whole = head(SMS, school.headers, 8 * MIB) + TEXT.ljust(8 * MIB)
    for sent in (endless_chunk, endless_trailer, sent_whole):
        assert json.load(answer_on(call(sent)))["detail"] == "The body may be 128 KiB at most."
    assert len(school.every("message")) == 2


@on_sqlite
def test_a_large_body_with_no_good_key_is_refused_before_it_has_come(service, school, call):
    service.serve()
    for request in ("POST /v1/notify/email", "POST /v1/notify/notification", BATCH):
        for headers in ({}, {"Authorization": "Bearer nk_wrong"}):
            assert answer_on(call(head(request, headers, 8 * MIB) + b" " * MIB)).status == 401
    line = call(head(BATCH, school.headers, 2 * MIB) + b"{}".ljust(2 * MIB))
    assert answer_on(line).status == 422


def test_a_stop_answers_what_it_has_begun_and_does_not_wait_for_slow_callers(
    service, school, receiver, call, monkeypatch
):
    server = one_process.serve(service, monkeypatch, MOST_SECONDS_BEHIND_WHEN_STOPPING=0.2)
    receiver.hold()
    trial = json.dumps({"account": {"url": receiver.url}}).encode()
    begun = call(head("POST /v1/notify/channel/slack/test", school.headers, len(trial)) + trial)
    stalled = call(b"GET /hea")
    eventually(lambda: receiver.received)

    server.terminate()
    with suppress(ConnectionResetError):
        assert stalled.recv(1) == b""
    receiver.release()

    assert answer_on(begun).status == 200
    assert server.wait(PATIENCE) == 0
