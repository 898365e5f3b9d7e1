"""What may be attached, and how a body that is large with attachments is read."""

import io
import json
import threading
from base64 import b64encode, encodebytes, urlsafe_b64encode
from concurrent.futures import ThreadPoolExecutor

from nuntius import waiting_room
from nuntius.api import large_bodies
from tests.support.attachments import carried, file, pdf, sizes_stored, to
from tests.support.mail import AMA, KOFI, school, settled, smtp, try_email  # noqa: F401  (fixtures)
from tests.support.marks import on_sqlite
from tests.support.notifications import try_notify
from tests.support.product import created, errors_of
from tests.support.waiting import eventually

pytestmark = on_sqlite

MIB = 2**20
WORDS = {"subject": "Reports", "kind": "transactional", "body": 'A "content": "QUJD" [{,'}

REFUSED = {
    "filename": [
        *("a.appinstaller", "a.msu", "a.ex_", "a.diagpkg", "a.applescript"),
        *("setup.exe", "SETUP.EXE", "a.pdf.js", "a.bat.", "a.vbs . .", "a.ps1\u00a0", ".sh"),
        *(
            "a.e\u200bxe",
            "a\u202efdp.scr",
            "a\u202eexe.pdf",
            "a.exe\u200f",
            "a．ｅｘｅ",
            "a.exe::$DATA",
        ),
        *("=?utf-8?q?a=2Eexe?=", "../a.pdf", "C:\\a.pdf", "a\r\nBcc: b.pdf", "..", " ", "a" * 256),
    ],
    "content_type": [
        *("application/x-msdownload", "Text/JavaScript; charset=utf-8", "application/x-sh"),
        *(
            "application/pdf; name=a.exe",
            "application/pdf\r\nBcc: b",
            "pdf",
            "text/x-script.python",
        ),
    ],
    "content": ["", "not base64!", "Q", "QQ==QQ==", "data:text/plain;base64,QQ==", "é", 7, None],
}
PROGRAMS = [
    b"MZ\x90\x00",
    b"\x7fELF\x02",
    b"#!/bin/sh\n",
    b"\xef\xbb\xbf@ECHO OFF",
    b"\xcf\xfa\xed\xfe",
]
TAKEN = [
    file("school.com report.pdf"),
    file("\u200fکارنامه\u200cها.pdf"),
    file("Minutes 10:30"),
    file("pupils.csv", b"MZAMO,Class 4\r\n", "application/vnd.ms-excel"),
    file("page.mht", b"MIME-Version: 1.0", "multipart/related"),
    file("codes.csv", b"MZ,Mozambique", 'text/csv; charset="utf-8";'),
]


def test_programs_and_bad_names_types_and_bytes_are_refused_by_place(service, school):  # noqa: F811
    for field, values in REFUSED.items():
        for value in values:
            answer = try_email(school, KOFI, to(AMA, file("a.pdf") | {field: value}))
            assert list(errors_of(answer)) == [f"to.1.attachments.0.{field}"], value
    for content in PROGRAMS:
        answer = try_email(school, attachments=[file("notes.txt", content, "text/plain")])
        assert "Programs and scripts" in errors_of(answer)["attachments.0"][0], content
    assert sizes_stored(service) == []

    kept = created(try_email(school, attachments=TAKEN))["attachments"]
    assert [each["filename"] for each in kept] == [each["filename"] for each in TAKEN]


def test_base64_is_taken_as_any_program_writes_it_however_the_body_is_cut(
    service,
    school,  # noqa: F811
    smtp,  # noqa: F811
    monkeypatch,
):
    monkeypatch.setattr(large_bodies, "READ_AT_ONCE", 7)
    content = pdf(1000)
    plain = b64encode(content).decode()
    in_json = {
        "plain": plain,
        "mime": encodebytes(content).decode().replace("\n", "\\r\\n"),
        "php": plain.replace("/", "\\/"),
        "dotnet": plain.replace("+", "\\u002B"),
        "url": urlsafe_b64encode(content).decode().rstrip("="),
    }
    files = [file(name) | {"content": f"<{name}>"} for name in in_json]
    body = json.dumps(WORDS | {"to": [to(AMA, *files[:3])], "attachments": files[3:]}, indent=1)
    for name, written in in_json.items():
        body = body.replace(f"<{name}>", written)

    too_long_to_read_whole = "\ufeff" + body.replace(plain, plain + " " * 256 * 1024)
    for sent in (body, too_long_to_read_whole):
        settled(school, created(school.request("POST", "email", content=sent.encode())))

    assert (
        carried(smtp)
        == [(AMA, dict.fromkeys(["dotnet", "url", "plain", "mime", "php"], content))] * 2
    )
    assert WORDS["body"] in smtp.received[1].text
    for broken in ("QQ==QUJDQUJDQUJD", "QUJD\\x", "QUJD!"):
        answer = school.request("POST", "email", content=sent.replace(plain, broken).encode())
        assert list(errors_of(answer)) == ["to.0.attachments.0.content"]


def test_each_limit_is_named_and_reading_stops_when_one_is_passed(service, school):  # noqa: F811
    def read_for(body, path="email"):
        stream = io.BytesIO(json.dumps(body).encode())
        answer = service.app.test_client().post(
            f"/v1/notify/{path}", headers=school.headers, input_stream=stream
        )
        return answer.status_code, answer.json["detail"], stream.tell() // MIB

    def of(size):
        return file("a.pdf", bytes(size))

    seven, email = of(7_000_000), WORDS | {"to": [to(AMA)]}
    too_much = "One message's attachments may be 7 MB (7,000,000 bytes) in all"
    too_large = (
        "The body may be 25 MiB at most, of which {} KiB may be other than attachments' content."
    )

    assert read_for(email | {"attachments": [of(18_000_000)]}) == (
        422,
        f"attachments: {too_much}.",
        10,
    )
    assert read_for(email | {"to": [to(AMA, seven)] * 3}) == (413, too_large.format(256), 0)
    assert read_for(email | {"body": "x" * 20 * MIB}) == (413, too_large.format(256), 0)
    hidden = {"values": {"attachments": [of(15_000_000)]}}
    assert read_for(hidden, "notification") == (413, too_large.format("8,192"), 8)

    one_over = try_notify(school, [to(AMA), to(KOFI, of(1))], ["email"], attachments=[seven])
    assert errors_of(one_over) == {"to.1.attachments": [f"{too_much}, and these are 7,000,001."]}
    eleven = try_email(school, to(AMA, of(1)), attachments=[of(1)] * 10)
    assert "may have 10 attachments" in errors_of(eleven)["to.0.attachments"][0]
    assert sizes_stored(service) == []
    created(try_email(school, to(AMA, seven), to(KOFI, seven)))
    assert sizes_stored(service) == [7_000_000]


def test_one_callers_large_bodies_cannot_take_every_thread(service, school, monkeypatch):  # noqa: F811
    reading, may_read, read = [], threading.Event(), large_bodies.LargeBody.read

    def read_slowly(body):
        reading.append(body)
        may_read.wait()
        read(body)

    monkeypatch.setattr(large_bodies.LargeBody, "read", read_slowly)
    monkeypatch.setattr(waiting_room, "LONGEST_IN_THE_QUEUE", 0.01)
    service.run("mailer", "connect", "log", "files")
    large = [file("a.pdf", bytes(7_000_000))]
    with ThreadPoolExecutor(3) as pool:
        try:
            uploads = [pool.submit(try_email, school, attachments=large) for _ in range(3)]
            eventually(lambda: len(reading) == 2 and any(each.done() for each in uploads))
            created(try_email(school, attachments=[file("a.pdf")]))
        finally:
            may_read.set()
    assert sorted(each.result().status_code for each in uploads) == [201, 201, 429]
