"""Opening an SMTP connection that is encrypted, verified and signed in."""

import smtplib
import socket
import ssl
from contextlib import suppress
from typing import Annotated, Literal, Self

import httpx
from pydantic import Field, StringConstraints, model_validator

from nuntius.providers import safe_http
from nuntius.providers.mail.contract import Credential, DriverSettings, Surroundings

CONNECT_TIMEOUT = 10.0
COMMAND_TIMEOUT = 30.0

_USUAL_PORTS = {"starttls": 587, "tls": 465, "none": 25}
_HOST = r"^([A-Za-z0-9_-]{1,63}\.)*[A-Za-z0-9_-]{1,63}$"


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
    """Raises OSError, which smtplib's own errors are too, and NotPublic."""

    def __init__(
        self, settings: SmtpSettings, surroundings: Surroundings, tls: ssl.SSLContext | None
    ) -> None:
        self._public_only = surroundings.public_only
        self._implicit_tls = tls if settings.security == "tls" else None
        super().__init__(
            settings.host, settings.port_in_use, surroundings.own_host, CONNECT_TIMEOUT
        )
        try:
            self.wait_at_most(COMMAND_TIMEOUT)
            if settings.security == "starttls":
                self.starttls(context=tls)
            self.ehlo_or_helo_if_needed()
            if settings.username and settings.password:
                self.login(settings.username, settings.password)
        except BaseException:
            self.close()
            raise

    def wait_at_most(self, seconds: float) -> None:
        if self.sock:
            self.sock.settimeout(seconds)

    def hang_up(self) -> None:
        """The answer to QUIT changes nothing, so nobody waits for it."""
        with suppress(OSError):
            self.wait_at_most(0)
            self.putcmd("quit")
        self.close()

    def _get_socket(self, host: str, port: int, timeout: float) -> socket.socket:
        plain = self._reach(host, port, timeout)
        plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if self._implicit_tls:
            return self._implicit_tls.wrap_socket(plain, server_hostname=host)
        return plain

    def _reach(self, host: str, port: int, timeout: float) -> socket.socket:
        # By the address that was judged: the name might resolve differently a second time.
        target = httpx.URL(scheme="smtp", host=host, port=port)
        *preferred, last = safe_http.resolve(target, allow_private=not self._public_only)
        for address in preferred:
            with suppress(OSError):
                return socket.create_connection((address, port), timeout)
        return socket.create_connection((last, port), timeout)
