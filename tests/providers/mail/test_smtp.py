import re
from dataclasses import replace

import pytest
import trustme

from nuntius.content.addresses import Mailbox
from nuntius.providers.mail.contract import Accepted, Letter, NotTaken, Surroundings, Unknown
from nuntius.providers.mail.smtp import Smtp
from nuntius.providers.mail.smtp_connection import SmtpSettings
from tests.standins.smtp import DROP, SmtpServer

LETTER = Letter(
    key="rcp_1",
    email="pem_1",
    sender=Mailbox("no-reply@notify.school.example", "Hill School"),
    to=Mailbox("ama@example.com"),
    subject="Your receipt",
    html="<p>Paid.</p>",
    text="Paid.",
)
pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data")


def driver_for(server, **changes):
    return Smtp(SmtpSettings(**server.settings | changes), Surroundings(None, "nuntius.example"))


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
    ("stage", "reply", "expected"),
    [
        ("MAIL", "530 Authentication required", "refused"),
        ("MAIL", DROP, "unreachable"),
        ("RCPT", "550 No such user", "refused"),
        ("RCPT", "421 Too many concurrent SMTP connections", "unreachable"),
        ("RCPT", DROP, "unreachable"),
        ("DOT", "554 Message rejected", "refused"),
        ("DOT", "454 Throttling failure: Maximum sending rate exceeded", "throttled"),
        ("DOT", "454 Throttling failure: Daily message quota exceeded", "refused"),
        ("DOT", DROP, None),
        ("DOT", "Eh?", None),
    ],
)
def test_only_what_certainly_was_not_kept_is_called_not_taken(server, stage, reply, expected):
    server.script(stage, reply)
    driver = driver_for(server)

    answer = driver.send(LETTER)

    if expected:
        assert (type(answer), answer.reason, server.received) == (NotTaken, expected, [])
    else:
        assert (type(answer), answer.ask_again, len(server.received)) == (Unknown, False, 1)
    assert driver.send(LETTER) == Accepted(server.received[-1].id)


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

        assert "535" in refused.detail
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
            assert (type(answer), server.received) == (NotTaken, [])


@pytest.mark.parametrize("length", [30, 50, 500])
def test_the_unsubscribe_address_is_literal_and_on_one_line(server, length):
    url = "https://n.example/u/" + "t" * length

    raw = arrived(server, unsubscribe_url=url).raw

    assert f"\r\nList-Unsubscribe: <{url}>\r\n".encode() in raw
    assert raw.count(b"\r\nList-Unsubscribe-Post: List-Unsubscribe=One-Click\r\n") == 1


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
