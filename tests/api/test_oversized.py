"""Every stated limit, passed by far, against a real server whose memory is capped."""

import json
import re
import resource
import socket
from pathlib import Path

import pytest

from nuntius.api.routing import ROUTES
from tests.support.marks import on_sqlite
from tests.support.product import NUMBER, numbers
from tests.support.sheets import unpacking_to, upload
from tests.support.staff import Visitor, add_staff
from tests.support.waiting import eventually

HEADROOM = 300 * 2**20
WITH_A_BODY = [route for route in ROUTES if "body" in route.needs]

pytestmark = on_sqlite


def children_of(process):
    return Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()


@pytest.fixture
def capped(service):
    """A process that ran out of memory would answer 500, or be replaced by another."""
    server = service.serve()
    eventually(lambda: len(children_of(server)) == 2)
    workers = children_of(server)
    most = HEADROOM + max(
        1024 * int(re.search(r"VmData:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1])
        for pid in workers
    )
    for pid in workers:
        resource.prlimit(int(pid), resource.RLIMIT_DATA, (most, most))
    service.http.headers["Connection"] = "close"
    yield
    assert children_of(server) == workers


def status_for_a_gigabyte(service, method, path, headers):
    """Only the head is sent, so an answer shows that the body was not waited for."""
    head = [f"{method} {path} HTTP/1.1", "Host: x", f"Content-Length: {2**30}"]
    head += [f"{name}: {value}" for name, value in headers.items()]
    with socket.create_connection(("127.0.0.1", service.port), timeout=30) as connection:
        connection.sendall("\r\n".join([*head, "", ""]).encode())
        return int(connection.recv(12)[-3:])


def costly_bodies(size):
    """Each is just within the size, and dear to parse or to find fault with."""
    yield "[" * size
    yield json.dumps({f"{n:x}": 0 for n in range(size // 11)}, separators=",:")
    yield '"' + '\\"' * (size // 2 - 1)
    yield json.dumps({"recipients": [dict.fromkeys("abcdefghijklmnopqr", 0)] * (size // 840)})
    for field in ("to", "recipients"):
        yield f'{{"{field}":[' + "{}," * (size // 3 - 10) + "{}]}"
        yield f'{{"{field}":[' + "[0]," * (size // 4 - 10) + "0]}"


def test_oversized_input_is_refused_within_the_cap(service, school, capped):
    sizes = {route.most_bytes for route in WITH_A_BODY}
    bodies = {size: [body.encode() for body in costly_bodies(size)] for size in sizes}
    for route in WITH_A_BODY:
        caller = service.with_test_key(school) if route.keys == "test" else school
        path = "/v1" + re.sub(r"<[^>]+>", "1", route.path)
        assert status_for_a_gigabyte(service, route.method, path, caller.headers) == 413, path
        for body in bodies[route.most_bytes]:
            answer = caller.request(route.method, path, content=body)
            assert answer.status_code == 422, (path, body[:20])
            assert len(answer.content) < 10_000
    for path in ("report/log", "report/ses", "report/resend"):
        assert status_for_a_gigabyte(service, "POST", f"/v1/notify/{path}", {}) == 413, path

    multiplying = {"text": "{a}" * 100, "values": {"a": "x" * 10_000}}
    refused = [
        school.try_bulk(numbers(10_001)),
        school.try_bulk(numbers(10_000), **multiplying),
        school.try_bulk([{"to": NUMBER, "values": {f"v{n}": "" for n in range(200_000)}}]),
        school.try_text("x" * 1531),
        school.try_text(key="k" * 256),
    ]
    assert [answer.status_code for answer in refused] == [422] * len(refused)
    assert school.every("message") == []
    with_commas = [{"to": to, "values": {"a": "," * 100}} for to in numbers(10_000)]
    assert school.try_bulk(with_commas, "{a}", dry_run=True).json()["count"] == 10_000


def test_oversized_uploads_are_refused_within_the_cap(service, school, capped):
    admin = Visitor(service)
    admin.http = service.http
    admin.sign_in(add_staff(service))
    cookie = {"Cookie": "; ".join(map("=".join, admin.http.cookies.items()))}
    cookie["Content-Type"] = "multipart/form-data; boundary=x"
    for path in ("/console/bulk/new", "/console/blocks/import", "/billing/sign-in"):
        assert status_for_a_gigabyte(service, "POST", path, cookie) == 413, path

    size = 5 * 2**20 - 10
    for content in (unpacking_to(500 * 2**20), b"," * size, b"1\n" * (size // 2), b"x" * size):
        assert upload(admin, school, content).status_code == 422, content[:9]
