from unittest.mock import ANY

import pytest
from sqlalchemy.exc import IntegrityError

from tests.support.mail import AMA, KOFI, outcomes, read, send, settled, try_email
from tests.support.marks import on_sqlite
from tests.support.product import errors_of
from tests.support.waiting import eventually, together

ACTION = {"label": "See the calendar", "url": "https://school.example/term?a=1&b=2"}


def test_each_recipient_gets_one_message_of_their_own(service, school, smtp, receiver):
    school.listen(receiver, "notify.email_finished")
    to = [{"email": " Ama@Example.com", "name": "Owusu, Ama"}, KOFI, AMA]

    email = send(school, *to, action=ACTION, reply_to="head@school.example", reference="term-2")

    waiting = {
        "state": "queued",
        "waiting_for": "turn",
        "mailer": None,
        "reason": None,
        "detail": None,
        "at": ANY,
        "attachments": [],
    }
    assert email["public_id"].startswith("pem_")
    assert email["status"] == "queued"
    assert email["recipients"] == [{"email": AMA, **waiting}, {"email": KOFI, **waiting}]
    assert read(school, email) == email
    assert outcomes(school, email) == [("sent", "first", None)] * 2
    to_ama, to_kofi = sorted(smtp.received, key=lambda each: each.to)
    assert (to_ama.sender, to_ama.to, to_kofi.to) == (
        "no-reply@notify.school.example",
        [AMA],
        [KOFI],
    )
    assert KOFI.encode() not in to_ama.raw
    headers = to_ama.message
    assert headers["From"] == "Odumase Hill School <no-reply@notify.school.example>"
    assert headers["To"] == '"Owusu, Ama" <ama@example.com>'
    assert headers["Reply-To"] == "head@school.example"
    assert headers["X-SES-CONFIGURATION-SET"] == "school"
    assert headers["X-Nuntius-Email"] == email["public_id"]
    assert "List-Unsubscribe" not in headers
    assert "Term starts on <strong>Monday</strong>." in to_ama.html
    assert 'href="https://school.example/term?a=1&amp;b=2"' in to_ama.html
    assert to_ama.text == (
        f"Dear parent,\n\nTerm starts on Monday.\n\nSee the calendar: {ACTION['url']}\n\n"
        "-- \nSent by Odumase Hill School\n"
    )
    assert school.every("email", reference="term-2") == [read(school, email)]
    assert [day["recipients"] for day in school.get("usage/email")["days"]] == [2]
    [event] = eventually(lambda: receiver.received)
    others = dict.fromkeys(["queued", "failed", "unknown", "blocked", "bounced", "complained"], 0)
    assert event.json["data"] == {
        "organisation": school.organisation,
        "email": email["public_id"],
        "status": "sent",
        "reference": "term-2",
        "counts": {"total": 2, "sent": 2, **others},
    }


@on_sqlite
def test_markup_in_a_name_a_subject_or_a_body_stays_text(service, school, smtp):
    markup = '<img src=x onerror="a()"> {{ 7 * 7 }}'
    client = service.add_client(name=markup)
    action = {"label": markup, "url": 'https://school.example/"><b>'}

    settled(client, send(client, subject=markup, body=markup, action=action))

    [got] = smtp.received
    assert "<img" not in got.html
    assert "<b>" not in got.html
    assert got.message["Subject"] == markup
    assert got.text.count(markup) == 3


@on_sqlite
def test_bad_input_is_refused_by_its_place_and_nothing_is_kept(service, school):
    cases = [
        ("to", {"to": []}),
        ("to", {"to": [{"email": AMA}] * 51}),
        ("to.1.email", {"to": [{"email": AMA}, {"email": "ama@example"}]}),
        ("to.0.name", {"to": [{"email": AMA, "name": "Ama\r\nBcc: kofi@example.com"}]}),
        ("subject", {"subject": "Hello\n"}),
        ("subject", {"subject": "Hello\u2028Bcc: x"}),
        ("subject", {"subject": " "}),
        ("kind", {"kind": None}),
        ("body", {"body": "\n"}),
        ("body", {"body": "\x01unsubscribe\x01"}),
        ("reply_to", {"reply_to": f"{AMA}\r\nBcc: x"}),
        ("action.url", {"action": ACTION | {"url": "http://school.example"}}),
        ("action.url", {"action": ACTION | {"url": "javascript:alert(1)"}}),
        ("action.url", {"action": ACTION | {"url": "https://"}}),
        ("action.url", {"action": ACTION | {"url": "https://school.example/\nx"}}),
        ("from", {"from": AMA}),
    ]

    for place, fields in cases:
        assert list(errors_of(try_email(school, **fields))) == [place]
    assert school.every("email") == []


def test_it_takes_the_permission_and_an_address_to_send_from(service, school):
    no_domain = service.add_client(product="diary")
    no_product = service.add_server(school.organisation, "--organisation", school.organisation)
    email = send(school)

    for client in (no_domain, no_product):
        assert list(errors_of(try_email(client))) == ["from"]
        assert client.request("GET", f"email/{email['public_id']}").status_code == 404
    service.run("finished-text", school.server, "--off")
    assert try_email(school).status_code == 403


def test_racing_repeats_make_one_email(service, school, smtp):
    answers = together(*[lambda: try_email(school, key="term-2")] * 4)

    [email] = school.every("email")
    assert {(each.status_code, each.json()["public_id"]) for each in answers} == {
        (201, email["public_id"])
    }
    settled(school, email)
    assert smtp.addresses == [AMA]


def test_a_suspension_refuses_new_mail_and_holds_what_is_waiting(service, school, smtp):
    other = service.add_client("Another School")
    waiting = send(school)
    service.set("notify.suspended", "true", school)

    refused = try_email(school)

    assert refused.status_code == 422
    assert (refused.json()["state"], refused.json()["reason"]) == ("failed", "suspended")
    assert outcomes(school, refused.json()) == [("failed", None, "suspended")]
    settled(other, send(other, KOFI))
    assert smtp.addresses == [KOFI]
    service.set("notify.suspended", "false", school)
    assert settled(school, waiting)["status"] == "sent"


def test_the_database_guards_the_words_the_sender_and_the_states(service, school, smtp):
    settled(school, send(school))

    for statement in (
        "UPDATE emails SET html = 'other'",
        "UPDATE emails SET subject = 'other', erased_at = created_at",
        "UPDATE emails SET from_address = 'head@school.example'",
        "UPDATE email_recipients SET address = 'kofi@example.com'",
        "UPDATE email_recipients SET state = 'queued'",
        "DELETE FROM email_recipients",
    ):
        with pytest.raises(IntegrityError):
            service.sql(statement)
    service.sql("UPDATE emails SET subject = '', html = '', text = '', erased_at = created_at")
    service.sql("UPDATE email_recipients SET address = '', name = NULL")
    assert "Monday" not in service.everything_stored()
