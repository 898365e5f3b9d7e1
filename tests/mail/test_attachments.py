"""Attachments on an e-mail and on a notification's, from the API to the mailer."""

import threading
from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor
from email import message_from_bytes
from email.header import decode_header, make_header
from typing import ClassVar

from sqlalchemy.exc import OperationalError, ProgrammingError

from nuntius.dispatch.fairness import MOST_LARGE
from nuntius.mail.attachments import files, sending
from nuntius.providers.mail.contract import Accepted, DriverSettings
from tests.standins.resend import LOST, Resend
from tests.support import notifications
from tests.support.attachments import PDF, carried, file, pdf, sizes_stored, to
from tests.support.mail import (
    AMA,
    KOFI,
    addresses,
    as_options,
    connect,
    outcomes,
    send,
    settled,
    try_email,
)
from tests.support.marks import on_sqlite
from tests.support.product import errors_of
from tests.support.staff import signed_in, words_of
from tests.support.waiting import eventually

LETTER, ESI, YAW, ABA = pdf(1_200_000), pdf(300, 1), pdf(400, 2), pdf(500, 3)
NAME = "<b>Ɛsi & تقرير.pdf"


def test_each_parent_gets_the_shared_file_and_their_own_childrens_alone(service, school, smtp):
    esi, yaw, aba = file(NAME, ESI), file("card.pdf", YAW), file("card.pdf", ABA)
    parents = [to(AMA, esi), to(AMA.upper(), yaw), to(AMA, esi), to(KOFI, aba), to("x@example.com")]
    shared = {"attachments": [file("letter.pdf", LETTER)]}
    expected = [
        (address, {"letter.pdf": LETTER} | own)
        for address, own in [
            (AMA, {NAME: ESI}),
            (AMA, {"card.pdf": YAW}),
            (KOFI, {"card.pdf": ABA}),
            ("x@example.com", {}),
        ]
    ]

    email = settled(school, send(school, *parents, **shared))
    assert carried(smtp) == sorted(expected, key=repr)
    smtp.received.clear()
    told = notifications.notify(school, parents, ["email", "inbox"], **shared)
    told = notifications.finished(school, told)
    assert carried(smtp) == sorted(expected, key=repr)

    assert sizes_stored(service) == [300, 400, 500, 1_200_000]
    assert "%PDF-1.7" not in service.everything_stored()
    letter = {"filename": "letter.pdf", "content_type": PDF, "size": 1_200_000}
    assert email["attachments"] == told["attachments"] == [letter]
    by_email = [each for each in told["deliveries"] if each["channel"] == "email"]
    for each in (email["recipients"], by_email):
        assert [[it["size"] for it in own["attachments"]] for own in each] == [
            *([300], [400], [500], [])
        ]
    admin = signed_in(service)
    for page in (f"email/{email['public_id']}", f"notification/{told['public_id']}"):
        answer = admin.get(page)
        assert f"{NAME} 300 bytes, application/pdf" in words_of(answer)
        assert "letter.pdf 1.2 MB, application/pdf" in words_of(answer)
        assert "<b>Ɛsi" not in answer.text


def test_calls_that_race_store_one_whole_file(service, school, smtp):
    with ThreadPoolExecutor(4) as threads:
        keys = ["once", "once", "again", "more"]
        sent = threads.map(lambda key: send(school, attachments=[file("a", LETTER)], key=key), keys)
        emails = {email["public_id"]: email for email in sent}

    assert [settled(school, email)["status"] for email in emails.values()] == ["sent"] * 3
    assert carried(smtp) == [(AMA, {"a": LETTER})] * 3
    assert sizes_stored(service) == [len(LETTER)]


@on_sqlite
def test_a_repeat_is_known_by_its_bytes_and_no_other_owner_shares_a_file(service, school, smtp):
    wrapped = file("a.pdf", ESI)
    on_one_line = wrapped | {"content": wrapped["content"].replace("\n", "")}
    first = send(school, attachments=[wrapped], key="once")

    assert send(school, attachments=[on_one_line], key="once")["public_id"] == first["public_id"]
    other_bytes = try_email(school, attachments=[file("a.pdf", YAW)], key="once")
    assert list(errors_of(other_bytes)) == ["Idempotency-Key"]
    other = service.add_client("Another School")
    assert settled(other, send(other, attachments=[wrapped]))["status"] == "sent"
    assert sizes_stored(service) == [300] * 2


@on_sqlite
def test_a_server_that_may_send_only_templates_attaches_nothing(service, school, smtp):
    notifications.put(school, "wording/order_shipped/email", subject="Shipped", body="It has.")
    service.run("finished-text", school.server, "--off")
    asked = {"via": ["email"], "content": {}}

    assert notifications.try_notify(school, [to(AMA)], **asked).status_code == 201
    assert notifications.try_notify(school, [to(AMA, file("a.pdf"))], **asked).status_code == 403


@on_sqlite
def test_resend_is_asked_again_with_the_same_bytes(service, school):
    with Resend() as resend:
        connect(service, resend)
        resend.script(LOST)
        invitation = file("a.ics", b"BEGIN:VCALENDAR", "Text/Calendar;method=REQUEST")

        email = send(school, to(AMA, invitation), attachments=[file(f'"{NAME}', LETTER)])

        assert outcomes(school, email) == [("sent", "first", None)]
        [sent] = resend.sent.values()
    assert len(resend.requests) == 2
    assert [each | {"content": b64decode(each["content"])} for each in sent["attachments"]] == [
        {"filename": f'"{NAME}', "content_type": PDF, "content": LETTER},
        invitation
        | {"content_type": "text/calendar; method=REQUEST", "content": b"BEGIN:VCALENDAR"},
    ]


class Pigeon:
    """A driver from before there were attachments."""

    settings, knows_repeats, usual_pace = DriverSettings, False, None
    flown: ClassVar[list] = []

    def __init__(self, *_):
        pass

    def send(self, letter, admit):
        self.flown.append(letter.to.address)
        return Accepted()


@on_sqlite
def test_a_driver_that_knows_no_attachments_is_never_given_them(service, school, spare, install):
    install("nuntius.mail_drivers", pigeon=f"{__name__}:Pigeon")
    service.run("mailer", "connect", "pigeon", "loft")
    parents = to(AMA, file("a.pdf", ESI)), KOFI

    alone = settled(school, send(school, *parents))["recipients"]
    connect(service, spare, "second")
    with_another = outcomes(school, send(school, *parents))

    assert [each["state"] for each in alone] == ["failed", "sent"]
    assert "cannot carry attachments" in alone[0]["detail"]
    assert with_another == [("sent", "second", None), ("sent", "loft", None)]
    assert (Pigeon.flown, carried(spare)) == ([KOFI, KOFI], [(AMA, {"a.pdf": ESI})])


@on_sqlite
def test_large_messages_go_a_few_at_once_hold_up_no_other_and_are_read_once(
    service, school, smtp, monkeypatch
):
    loads, load = [], files.load

    def load_after_an_outage(*which):
        loads.append(which)
        if len(loads) == 1:
            raise OperationalError("SELECT", {}, OSError("The database has gone."))
        return load(*which)

    monkeypatch.setattr(files, "load", load_after_an_outage)
    smtp.hold()
    crowd = send(school, *addresses(8), attachments=[file("letter.pdf", LETTER)])
    service.start_sending()
    eventually(lambda: len(smtp.received) == MOST_LARGE)

    send(school, AMA, attachments=[file("a.pdf", ESI)])
    eventually(lambda: AMA in smtp.addresses)
    assert len(smtp.received) == MOST_LARGE + 1

    smtp.release()
    assert settled(school, crowd)["status"] == "sent"
    assert smtp.addresses == [AMA, *addresses(8)]
    assert len(loads) == 3


@on_sqlite
def test_the_log_driver_writes_them_into_its_file(service, school):
    service.run("mailer", "connect", "log", "files")

    settled(school, send(school, attachments=[file("a.pdf", ESI)]))

    [written] = (service.data_dir / "mail").iterdir()
    assert file("a.pdf", ESI)["content"] in written.read_text()


@on_sqlite
def test_a_read_that_fails_or_hangs_only_delays_its_email(service, school, smtp, monkeypatch):
    loads, load, answers = [], files.load, threading.Event()

    def load_after_trouble(*which):
        loads.append(which)
        if len(loads) == 1:
            raise ProgrammingError("SELECT", {}, OSError("The table is being restored."))
        answers.wait()
        return load(*which)

    monkeypatch.setattr(files, "load", load_after_trouble)
    monkeypatch.setattr(sending, "LONGEST_WAIT", 0.05)
    email = send(school, *(to(it, file("a.pdf", it.encode())) for it in addresses(4)))
    try:
        service.start_sending()
        waiting = "SELECT 1 FROM email_recipients WHERE reason = 'throttled'"
        eventually(lambda: len(service.sql(waiting)) == 4 and len(loads) > 1)
        assert outcomes(school, send(school, KOFI)) == [("sent", "first", None)]
        assert len(loads) == 2  # so the others took no connection
    finally:
        answers.set()

    assert outcomes(school, email) == [("sent", "first", None)] * 4
    assert carried(smtp)[1:] == [(it, {"a.pdf": it.encode()}) for it in addresses(4)]


@on_sqlite
def test_own_accounts_share_a_few_places_for_large_messages(service, school, spare, monkeypatch):
    monkeypatch.setattr(sending, "_room_for_own_accounts", threading.Semaphore(2))
    monkeypatch.setattr(sending, "LONGEST_WAIT", 0.2)
    schools = [school, service.add_client("Second School"), service.add_client("Third School")]
    for each in schools:
        service.run(
            "own-smtp", "set", each.organisation, *as_options(spare.settings), "--from", AMA
        )
    spare.hold()
    large = [send(each, attachments=[file("letter.pdf", LETTER)]) for each in schools]
    service.start_sending()
    eventually(lambda: service.sql("SELECT 1 FROM email_recipients WHERE reason = 'throttled'"))

    send(school, KOFI, attachments=[file("a.pdf", ESI)])
    eventually(lambda: len(spare.received) == 3)
    assert spare.addresses == [AMA, AMA, KOFI]

    spare.release()
    assert [settled(*each)["status"] for each in zip(schools, large, strict=True)] == ["sent"] * 3
    assert spare.addresses == [AMA, AMA, AMA, KOFI]


AS_GIVEN = {
    "Ɛsi Ɔpɔku.pdf": ESI,
    "Re\u0301sume\u0301 de l’e\u0301le\u0300ve.pdf": YAW,
    "تقرير الفصل الأول.pdf": ABA,
    'The "best"; a=b, 100%25 *\'.txt': b"one\rtwo\nthree\r\n.\r\n--=_attached--\r\n\x00\xff",
    "ɔ👩🏾‍🏫" * 50 + ".pdf": ESI,
    "Term  1.csv": "a,ɛ\n".encode("utf-16"),
    "a" * 251 + ".pdf": YAW,
    "Saved.eml": b"From: a@example.com\nSubject: \xc6\x90\n\nFrom here\n.",
}


@on_sqlite
def test_names_and_bytes_arrive_as_they_were_given(service, school, smtp):
    types = {"eml": "message/rfc822", "txt": "text/plain", "csv": "text/csv", "pdf": PDF}
    given = [file(name, content, types[name[-3:]]) for name, content in AS_GIVEN.items()]

    settled(school, send(school, attachments=given))

    [letter] = smtp.received
    assert letter.attachments == AS_GIVEN
    assert max(map(len, letter.raw.splitlines())) < 200
    # Some readers, such as Outlook over IMAP, know a name only from the content type.
    _, *parts = message_from_bytes(letter.raw).get_payload()
    names = [str(make_header(decode_header(part.get_param("name")))) for part in parts]
    assert names == list(AS_GIVEN)

    service.run("mailer", "remove", "first")
    with Resend() as resend:
        connect(service, resend, "second")
        settled(school, send(school, attachments=given))
        [sent] = resend.sent.values()
    assert {it["filename"]: b64decode(it["content"]) for it in sent["attachments"]} == AS_GIVEN
