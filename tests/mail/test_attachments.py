"""Attachments on an e-mail and on a notification's, from the API to the mailer."""

from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor
from typing import ClassVar

import pytest
from sqlalchemy.exc import OperationalError

from nuntius.dispatch.fairness import MOST_LARGE
from nuntius.mail.attachments import files
from nuntius.providers.mail.contract import Accepted, DriverSettings
from tests.standins.resend import LOST, Resend
from tests.support import notifications
from tests.support.attachments import PDF, carried, file, pdf, sizes_stored, to
from tests.support.mail import AMA, KOFI, addresses, connect, outcomes, send, settled, try_email
from tests.support.product import errors_of
from tests.support.staff import signed_in, words_of
from tests.support.waiting import eventually

one_database = pytest.mark.parametrize("database", ["sqlite"])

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
    assert "%PDF" not in service.everything_stored()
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


@one_database
def test_a_repeat_is_known_by_its_bytes_and_no_other_owner_shares_a_file(service, school, smtp):
    wrapped = file("a.pdf", ESI)
    on_one_line = wrapped | {"content": wrapped["content"].replace("\n", "")}
    first = send(school, attachments=[wrapped], key="once")

    assert send(school, attachments=[on_one_line], key="once")["public_id"] == first["public_id"]
    other_bytes = try_email(school, attachments=[file("a.pdf", YAW)], key="once")
    assert list(errors_of(other_bytes)) == ["Idempotency-Key"]
    for other in (service.add_client("Another School"), service.with_test_key(school)):
        assert settled(other, send(other, attachments=[wrapped]))["status"] == "sent"
    assert sizes_stored(service) == [300] * 3


@one_database
def test_a_server_that_may_send_only_templates_attaches_nothing(service, school, smtp):
    notifications.put(school, "wording/order_shipped/email", subject="Shipped", body="It has.")
    service.run("finished-text", school.server, "--off")
    asked = {"via": ["email"], "content": {}}

    assert notifications.try_notify(school, [to(AMA)], **asked).status_code == 201
    assert notifications.try_notify(school, [to(AMA, file("a.pdf"))], **asked).status_code == 403


@one_database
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


@one_database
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


@one_database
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


@one_database
def test_the_log_driver_writes_them_into_its_file(service, school):
    service.run("mailer", "connect", "log", "files")

    settled(school, send(school, attachments=[file("a.pdf", ESI)]))

    [written] = (service.data_dir / "mail").iterdir()
    assert file("a.pdf", ESI)["content"] in written.read_text()
