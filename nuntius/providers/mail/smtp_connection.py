"""An SMTP connection that is encrypted, verified and signed in. Use it within a deadline."""

import re
import smtplib
import socket
import ssl
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Any, Literal, Self

import httpx
from pydantic import Field, StringConstraints, model_validator

from nuntius.providers import safe_http, sockets
from nuntius.providers.mail.contract import Credential, DriverSettings, Surroundings

CONNECT_TIMEOUT = 5.0  # for each of the host's addresses
MOST_REPLY_BYTES = 16 * 1024

_USUAL_PORTS = {"starttls": 587, "tls": 465, "none": 25}
_HOST = r"^([A-Za-z0-9_-]{1,63}\.)*[A-Za-z0-9_-]{1,63}$"
# Every line of a reply but its last has a dash after the code.
_WHOLE_REPLY = re.compile(rb"(?:...-.*\n)*+(?P<last>.*)\n")


class SmtpSettings(DriverSettings):
    host: Annotated[str, StringConstraints(strip_whitespace=True, max_length=253, pattern=_HOST)]
    port: Annotated[int, Field(ge=1, le=65535)] | None = None
    security: Literal["starttls", "tls", "none"] = "starttls"
    username: Credential | None = None
    password: Credential | None = Field(None, repr=False)

    @model_validator(mode="after")
    def _signs_in_whole(self) -> Self:
        if (self.username is None) != (self.password is None):
            raise ValueError("Give both username and password, or neither")
        return self

    @property
    def port_in_use(self) -> int:
        return self.port or _USUAL_PORTS[self.security]


class Connection(smtplib.SMTP):
    """Raises OSError, which smtplib's own errors are too, and NotPublic.

    It does its own reading and writing, because smtplib would wait for a reply of any length,
    for as long as its bytes kept coming.
    """

    sock: socket.socket

    def __init__(
        self, settings: SmtpSettings, surroundings: Surroundings, tls: ssl.SSLContext | None
    ) -> None:
        super().__init__(local_hostname=surroundings.own_host)
        self._unread = b""
        # By the addresses that were judged: the name might resolve differently a second time.
        target = httpx.URL(scheme="smtp", host=settings.host, port=settings.port_in_use)
        addresses = safe_http.resolve(target, allow_private=not surroundings.public_only)
        self.sock = sockets.connect(addresses, settings.port_in_use, CONNECT_TIMEOUT)
        try:
            self._open_session(settings, tls)
        except BaseException:
            self.close()
            raise

    def command(self, line: str, *expected: int) -> None:
        _expect(self.docmd(line), *expected)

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
        if settings.username and settings.password:
            self.login(settings.username, settings.password)

    def _greet(self) -> None:
        reply = self.ehlo()
        _expect(self.helo() if reply[0] >= 500 else reply, 250)  # old servers know only HELO


def _expect(reply: tuple[int, bytes], *codes: int) -> None:
    if reply[0] not in codes:
        raise smtplib.SMTPResponseException(*reply)
