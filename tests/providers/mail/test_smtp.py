import queue
import re
import threading
from dataclasses import replace

import pytest
import trustme

from nuntius.content.addresses import Mailbox
from nuntius.providers.mail import smtp
from nuntius.providers.mail.contract import Accepted, Attachment
from nuntius.providers.mail.smtp import Smtp
from nuntius.providers.mail.smtp_settings import SmtpSettings
from tests.providers.mail.kit import LETTER, SURROUNDINGS
from tests.standins import raw
from tests.standins.raw import RawServer
from tests.standins.smtp import DROP, SmtpServer

pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data")


def driver_for(server, **changes):
    return Smtp(SmtpSettings(**server.settings | changes), SURROUNDINGS)


def sent_to(raw_server, security="none", **login):
    settings = SmtpSettings(host="127.0.0.1", port=raw_server.port, security=security, **login)
    return Smtp(settings, SURROUNDINGS).send(LETTER)


@pytest.fixture
def server():
    with SmtpServer() as server:
        yield server


@pytest.fixture
def authority(tmp_path, monkeypatch):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    return authority


def arrived(server, **changes):
    assert isinstance(driver_for(server).send(replace(LETTER, **changes)), Accepted)
    return server.received[-1]


@pytest.mark.parametrize(
    ("reply", "needs_staff"),
    [
        ("554 5.2.252 SendAsDenied; a@acme.example not allowed to send as b@acme.example", True),
        ("554 5.7.1 Relay access denied", True),
        ("550 5.1.1 No such user", False),
    ],
)
def test_staff_hear_of_a_sender_that_the_server_does_not_allow(reply, needs_staff):
    with RawServer(raw.read_letter, raw.say(f"{reply}\r\n".encode())) as server:
        answer = sent_to(server)
    assert (answer.fault, answer.needs_staff) == ("route", needs_staff)


@pytest.mark.parametrize(
    ("stage", "reply", "fault"),
    [
        ("MAIL", "530 Must sign in first", "account"),
        ("MAIL", "550 5.7.1 Authentication required", "account"),
        ("MAIL", "553 Sender not owned by user", "route"),
        ("MAIL", "450 4.7.1 Too much mail", "pace"),
        ("MAIL", DROP, "account"),
        ("RCPT", "550 No such user", "route"),
        ("RCPT", "421 Too many concurrent SMTP connections", "pace"),
        ("RCPT", "452 4.5.3 Too many recipients", "pace"),
        ("RCPT", "Eh?", "account"),
        ("RCPT", DROP, "account"),
        ("DOT", "554 Message rejected", "route"),
        ("DOT", "554 Access denied: User arn:aws:iam::1:user/a is not authorized", "account"),
        (
            "DOT",
            "554 5.2.0 STOREDRV.Submission.Exception:SubmissionQuotaExceededException",
            "account",
        ),
        ("DOT", "550 5.4.5 Daily user sending limit exceeded.", "account"),
        ("DOT", "432 4.3.2 Concurrent connections limit exceeded", "pace"),
        ("DOT", "451 Temporary service failure", "account"),
        ("DOT", "454 Throttling failure: Maximum sending rate exceeded", "pace"),
        ("DOT", "454 Throttling failure: Daily message quota exceeded", "account"),
    ],
)
@pytest.mark.parametrize("offers_pipelining", [True, False])
def test_a_no_says_whose_fault_it_was(server, stage, reply, fault, offers_pipelining):
    server.offers_pipelining = offers_pipelining
    server.script(stage, reply)
    driver = driver_for(server)

    answer = driver.send(LETTER)

    assert (answer.taken, answer.fault, answer.recipient_only) == ("no", fault, False)
    assert server.received == []
    assert driver.send(LETTER) == Accepted(server.received[-1].id)


@pytest.mark.parametrize(("offer", "at_once"), [(b"PIPELINING", 3), (b"8BITMIME", 1)])
def test_the_envelope_goes_in_one_write_only_if_the_server_offers_pipelining(offer, at_once):
    heard = []
    greet = (raw.say(b"220 Hi\r\n"), raw.read_line, raw.say(b"250-Hi\r\n250 %b\r\n" % offer))
    with RawServer(*greet, lambda peer: heard.extend(peer.rfile.read1().splitlines())) as server:
        answer = sent_to(server)

    envelope = [
        b"MAIL FROM:<no-reply@notify.school.example>",
        b"RCPT TO:<ama@example.com>",
        b"DATA",
    ]
    assert (heard, answer.taken) == (envelope[:at_once], "no")


@pytest.mark.parametrize("replies", [b"550 No\r\n250 OK\r\n", b"250 OK\r\n550 No\r\n"])
def test_no_content_follows_a_refusal_even_if_the_server_then_asks_for_it(replies):
    heard = queue.SimpleQueue()
    said = b"220 Hi\r\n250-Hi\r\n250 PIPELINING\r\n" + replies + b"354 Go on\r\n"
    with RawServer(raw.say(said), lambda peer: heard.put(peer.rfile.read())) as server:
        answer = sent_to(server)

    assert (answer.taken, answer.fault) == ("no", "route")
    assert heard.get(timeout=10).endswith(b"\r\nDATA\r\nQUIT\r\n")


def test_a_full_or_greylisted_mailbox_delays_only_its_own_mail(server):
    server.script("RCPT", "452 4.2.2 Mailbox full", "450 4.2.0 Later", "451 4.7.1 Greylisted")
    for _ in range(3):
        answer = driver_for(server).send(LETTER)
        assert (answer.fault, answer.recipient_only) == ("pace", True)


@pytest.mark.parametrize(
    ("words", "fault"),
    [
        (b"421 Too many connections\r\n", "pace"),
        (b"220 Hello\r\n421-Too many\r\n421 connections\r\n", "pace"),
        (b"554 No service here\r\n", "account"),
        (b"HTTP/1.1 400 Bad Request\r\n", "account"),
    ],
)
def test_a_no_before_any_letter_is_named(words, fault):
    with RawServer(raw.say(words), raw.keep_silent) as server:
        assert sent_to(server).fault == fault


def test_a_server_that_knows_only_helo_takes_mail():
    replies = b"220 Hi\r\n502 What?\r\n250 Hi\r\n250 OK\r\n250 OK\r\n354 Go on\r\n250 OK\r\n"
    with RawServer(raw.say(replies), raw.keep_silent) as server:
        assert sent_to(server) == Accepted()


@pytest.mark.parametrize("piece", [b"x", b"220-Hello\r\n"])
def test_an_endless_greeting_is_not_read_to_its_end(piece):
    with RawServer(raw.flood(piece)) as server:
        answer = sent_to(server)
        assert (answer.fault, "too long" in answer.detail, server.finished) == ("account", True, 0)


@pytest.mark.parametrize(
    ("security", "opening"),
    [
        ("none", b"220 "),
        ("tls", b"\x16\x03\x03\x40\x00"),  # a TLS record of 16 kB is to follow
    ],
)
def test_a_greeting_or_handshake_that_drips_is_given_up(monkeypatch, security, opening):
    monkeypatch.setattr(smtp, "ENVELOPE_TIMEOUT", 0.2)
    with RawServer(raw.say(opening), raw.drip) as server:
        answer = sent_to(server, security)
        assert (answer.fault, "in time" in answer.detail, server.finished) == ("account", True, 0)


def test_a_server_without_starttls_is_given_nothing(server):
    answer = driver_for(server, security="starttls").send(LETTER)
    assert (answer.fault, "STARTTLS" in answer.detail, server.received) == ("account", True, [])


def test_a_server_that_repeats_the_password_is_not_quoted():
    replies = b"220 Hi\r\n250-Hi\r\n250 AUTH PLAIN\r\n535 Not s3cret, nor AGFtYQBzM2NyZXQ=\r\n"
    with RawServer(raw.say(replies), raw.keep_silent) as server:
        answer = sent_to(server, username="ama", password="s3cret")
    assert answer.detail.endswith("535 Not [hidden], nor [hidden]")


def test_a_wrong_password_is_offered_by_one_mechanism_only():
    replies = b"220 Hi\r\n250-Hi\r\n250 AUTH PLAIN LOGIN\r\n535 First\r\n535 Second\r\n"
    with RawServer(raw.say(replies), raw.keep_silent) as server:
        assert sent_to(server, username="ama", password="wrong").detail.endswith("535 First")


def test_a_letter_goes_without_a_configuration_set_that_ses_lacks(server):
    driver = driver_for(server)
    server.script("DOT", "554 Configuration Set does not exist: Configuration set <a> does not.")

    for name in ("a", "a", "b"):
        assert isinstance(driver.send(replace(LETTER, configuration_set=name)), Accepted)

    assert [it.message["X-SES-CONFIGURATION-SET"] for it in server.received] == [None, None, "b"]


def test_a_connection_is_reused_and_replaced_when_it_has_been_cut(server):
    driver = driver_for(server)
    driver.send(LETTER)
    driver.send(LETTER)
    server.script("MAIL", DROP)

    assert isinstance(driver.send(LETTER), Accepted)

    first, second, third = (each.client_port for each in server.received)
    assert first == second != third


def test_starttls_comes_before_the_password(authority):
    with SmtpServer("starttls", authority.issue_cert("127.0.0.1"), ("ama", "s3cret")) as server:
        refused = driver_for(server, password="wrong").send(LETTER)

        assert (refused.fault, "535" in refused.detail) == ("account", True)
        assert arrived(server).encrypted


def test_tls_from_the_first_byte(authority):
    with SmtpServer("tls", authority.issue_cert("127.0.0.1")) as server:
        assert arrived(server).encrypted


@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_a_certificate_for_another_name_or_from_a_stranger_is_refused(authority, security):
    for certificate in (
        authority.issue_cert("other.example"),
        trustme.CA().issue_cert("127.0.0.1"),
    ):
        with SmtpServer(security, certificate) as server:
            answer = driver_for(server).send(LETTER)

            assert "certificate is not trusted" in answer.detail
            assert (answer.fault, server.received) == ("account", [])


@pytest.mark.parametrize("length", [30, 50, 500])
def test_the_unsubscribe_address_is_literal_and_on_one_line(server, length):
    url = "https://n.example/u/" + "t" * length

    wire = arrived(server, unsubscribe_url=url).raw

    assert f"\r\nList-Unsubscribe: <{url}>\r\n".encode() in wire
    assert wire.count(b"\r\nList-Unsubscribe-Post: List-Unsubscribe=One-Click\r\n") == 1


@pytest.mark.parametrize(
    "words", ["=?utf-8?q?a=0D=0AX-Extra:_1?=", "a\r\nX-Extra: 1", "é\u2028X-Extra: 1", "a\n"]
)
def test_no_words_can_add_a_header(server, words):
    got = arrived(server, subject=words, to=Mailbox("ama@example.com", words))

    assert not re.search(rb"^X-Extra", got.raw, re.MULTILINE)
    assert "\n" not in got.message["Subject"] + got.message["To"]
    assert got.message.is_multipart()


@pytest.mark.parametrize("name", ['Owusu, "Ama", \\ kofi@example.com, ' * 4, "Ɛsi, Ɔwusu " * 9])
def test_a_long_name_makes_no_second_address(server, name):
    got = arrived(server, to=Mailbox("ama@example.com", name))

    assert [each.addr_spec for each in got.message["To"].addresses] == got.to == ["ama@example.com"]


def test_any_words_travel_as_short_ascii_lines_and_arrive_whole(server):
    subject, text = "Ɛte sɛn? 🎉 " * 20 + "!", f"{'é' * 2000}\n.\n..dots\n--=_nuntius--\nend \n"

    got = arrived(server, subject=subject, text=text)

    assert got.raw.isascii()
    assert max(map(len, got.raw.split(b"\r\n"))) <= 78
    assert not re.search(rb"(?<!\r)\n", got.raw)
    assert (got.message["Subject"], got.text) == (subject, text)


def test_attachments_arrive_whole_under_names_in_any_script(server):
    names = [
        "Report card.pdf",
        "Ɛsi Ɔwusu – 成績表 تقرير 🎉" * 9 + ".pdf",
        'a"; x=.exe; 100%41.pdf',
    ]
    files = {name: bytes(range(256)) * 3 + b"\r\n.\r\n" + name.encode() for name in names}
    invitation = Attachment("invite.ics", "text/calendar; method=REQUEST", b"BEGIN:VCALENDAR")
    attached = [
        *(Attachment(name, "application/pdf", it) for name, it in files.items()),
        invitation,
    ]

    got = arrived(server, text=".\nPaid.", attachments=attached)

    assert (got.text, got.attachments) == (".\nPaid.", files | {"invite.ics": b"BEGIN:VCALENDAR"})
    assert b"\r\nContent-Type: text/calendar; method=REQUEST;\r\n" in got.raw
    assert got.raw.isascii()
    assert max(map(len, got.raw.split(b"\r\n"))) <= 78
    assert not any(part.defects for part in got.message.walk())


def test_a_letter_past_the_size_that_the_server_takes_is_left_for_another():
    large = replace(LETTER, attachments=[Attachment("a.pdf", "application/pdf", bytes(9000))])
    with SmtpServer(data_size_limit=10_000) as server:
        driver = driver_for(server)
        answers = [driver.send(each) for each in (LETTER, large, LETTER)]

    assert [each.fault for each in answers] == [None, "route", None]
    assert answers[1].detail.endswith("and the server takes 10,000.")


@pytest.mark.parametrize("hangs_up", [False, True])
def test_an_upload_that_ends_before_the_final_dot_was_not_taken(monkeypatch, hangs_up):
    monkeypatch.setattr(smtp, "UPLOAD_TIMEOUT", 10 if hangs_up else 0.2)
    large = replace(LETTER, attachments=[Attachment("a.pdf", "application/pdf", bytes(7_000_000))])
    given_up = threading.Event()
    replies = b"220 Hi\r\n250 Hi\r\n250 OK\r\n250 OK\r\n354 Go on\r\n"
    then = (lambda peer: peer.rfile.read(100_000)) if hangs_up else (lambda _: given_up.wait(10))
    with RawServer(raw.say(replies), then) as server:
        settings = SmtpSettings(host="127.0.0.1", port=server.port, security="none")
        answer = Smtp(settings, SURROUNDINGS).send(large)
        given_up.set()

    assert (answer.taken, answer.fault, answer.recipient_only) == ("no", "pace", hangs_up)
