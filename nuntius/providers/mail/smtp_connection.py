"""An SMTP connection that is encrypted, verified and signed in. Use it within a deadline."""

import re
import smtplib
import socket
import ssl
from base64 import b64encode
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import httpx

from nuntius.providers import safe_http, sockets
from nuntius.providers.mail.contract import Letter, Surroundings
from nuntius.providers.mail.smtp_settings import SmtpSettings

CONNECT_TIMEOUT = 5.0  # for each of the host's addresses
MOST_REPLY_BYTES = 16 * 1024

_HIDDEN = b"[hidden]"  # a server may repeat what it was sent
# Every line of a reply but its last has a dash after the code.
_WHOLE_REPLY = re.compile(rb"(?:...-.*\n)*+(?P<last>.*)\n")


class TooLarge(smtplib.SMTPException):
    """The message is past the size that the server says it takes."""


class Connection(smtplib.SMTP):
    """Raises OSError, which smtplib's own errors are too, and NotPublic.

    It does its own reading and writing, because smtplib would wait for a reply of any length,
    for as long as its bytes kept coming.
    """

    sock: socket.socket

    def __init__(
        self,
        settings: SmtpSettings,
        surroundings: Surroundings,
        tls: ssl.SSLContext | None,
        token: str | None,
    ) -> None:
        super().__init__(local_hostname=surroundings.own_host)
        self._unread = b""
        # Connect to the IP addresses that were checked: the name might resolve differently again.
        target = httpx.URL(scheme="smtp", host=settings.host, port=settings.port_in_use)
        addresses = safe_http.resolve(target, allow_private=not surroundings.public_only)
        self.sock = sockets.connect(addresses, settings.port_in_use, CONNECT_TIMEOUT)
        try:
            self._open_session(settings, tls)
            if settings.username and token:
                self._offer_token(settings.username, token)
            elif settings.username and settings.password:
                self._offer_password(settings.username, settings.password, is_encrypted=bool(tls))
        except BaseException:
            self.close()
            raise

    def command(self, line: str, *expected: int) -> None:
        _expect(self.docmd(line), *expected)

    def begin_letter(self, letter: Letter, size: int) -> None:
        """Returns once the server has taken the sender. Call `finish_envelope` next.

        A server that knows sizes is told this one, so that it can refuse before the upload. One
        that offers PIPELINING is given the whole envelope now, which saves two round trips.
        """
        most = self.esmtp_features.get("size")
        if most and most.isdecimal() and 0 < float(most) < size:  # 0 means no limit
            raise TooLarge(
                f"It is {size:,} bytes as sent, and the server takes {float(most):,.0f}."
            )
        sender = f"MAIL FROM:<{letter.sender.address}>" + ("" if most is None else f" SIZE={size}")
        rest = [_recipient_of(letter), "DATA"] if self.has_extn("pipelining") else []
        self._send_commands(sender, *rest)
        _expect(self.getreply(), 250)

    def finish_envelope(self, letter: Letter) -> None:
        """Returns once the server has taken the recipient and has asked for the content."""
        for command, expected in ((_recipient_of(letter), (250, 251)), ("DATA", (354,))):
            if not self.has_extn("pipelining"):
                self._send_commands(command)
            _expect(self.getreply(), *expected)

    def take_turn(self, admit: Callable[[], None]) -> None:
        sockets.take_turn(self.sock, admit)

    def send(self, data: Any) -> None:
        sockets.send(self.sock, data.encode("ascii") if isinstance(data, str) else data)

    def getreply(self) -> tuple[int, bytes]:
        while not (reply := _WHOLE_REPLY.match(self._unread)):
            if len(self._unread) >= MOST_REPLY_BYTES:
                raise smtplib.SMTPException("its reply is too long")
            if not (piece := sockets.receive(self.sock, MOST_REPLY_BYTES - len(self._unread))):
                raise smtplib.SMTPServerDisconnected("it closed the connection")
            self._unread += piece
        self._unread = self._unread[reply.end() :]
        if not (code := reply["last"][:3]).isdigit():
            raise smtplib.SMTPException("its reply is not SMTP")
        return int(code), b"\n".join(line[4:].strip() for line in reply[0].splitlines())

    def hang_up(self) -> None:
        """The answer to QUIT changes nothing, so nobody waits for it."""
        with suppress(OSError):
            self.sock.settimeout(0)
            self.sock.send(b"QUIT\r\n")
        self.sock.close()

    def _send_commands(self, *commands: str) -> None:
        if any("\r" in each or "\n" in each for each in commands):
            raise ValueError("A line break would begin another SMTP command.")
        self.send("\r\n".join(commands) + "\r\n")

    def _open_session(self, settings: SmtpSettings, tls: ssl.SSLContext | None) -> None:
        if tls and settings.security == "tls":
            self.sock = sockets.encrypt(self.sock, tls, settings.host)
        _expect(self.getreply(), 220)
        self._greet()
        if tls and settings.security == "starttls":
            if not self.has_extn("starttls"):
                raise smtplib.SMTPNotSupportedError("it does not offer STARTTLS")
            self.command("STARTTLS", 220)
            self.sock = sockets.encrypt(self.sock, tls, settings.host)
            self._unread = b""  # anyone on the way could have written what came before TLS
            self._greet()

    def _offer_password(self, username: str, password: str, *, is_encrypted: bool) -> None:
        """Sign in by one mechanism. `login` would try each, and every failure nears a lock-out."""
        mechanisms = {"PLAIN": self.auth_plain, "LOGIN": self.auth_login}
        hashed = {"CRAM-MD5": self.auth_cram_md5}
        preferred = mechanisms | hashed if is_encrypted else hashed | mechanisms
        name = next(filter(self._offers, preferred), None)
        if name is None:
            raise smtplib.SMTPNotSupportedError("it does not offer to sign in by password")
        self.user, self.password = username, password
        self.auth(name, preferred[name])

    def _offer_token(self, username: str, token: str) -> None:
        if not self._offers("XOAUTH2"):
            raise smtplib.SMTPNotSupportedError("it does not offer to sign in by OAuth")
        self.command("AUTH XOAUTH2", 334)  # a token is too long to go in the command itself
        offered = b64encode(f"user={username}\x01auth=Bearer {token}\x01\x01".encode())
        code, words = self.docmd(offered.decode())
        if code == 334:  # a refusal may begin as a challenge, to be answered with an empty line
            code, words = self.docmd("")
        _expect((code, words.replace(offered, _HIDDEN).replace(token.encode(), _HIDDEN)), 235)

    def _offers(self, mechanism: str) -> bool:
        return mechanism in self.esmtp_features.get("auth", "").upper().split()

    def _greet(self) -> None:
        reply = self.ehlo()
        _expect(self.helo() if reply[0] >= 500 else reply, 250)  # old servers know only HELO


def _recipient_of(letter: Letter) -> str:
    return f"RCPT TO:<{letter.to.address}>"


def _expect(reply: tuple[int, bytes], *codes: int) -> None:
    if reply[0] not in codes:
        raise smtplib.SMTPResponseException(*reply)
