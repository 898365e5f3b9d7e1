"""Any SMTP server, Amazon SES included.

Each command is given by hand: `sendmail` raises the same error for a drop before the message and
a drop after its final dot, and only the first may be tried again.
"""

import binascii
import re
import smtplib
import ssl
import time
import weakref
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import ClassVar

import httpx

from nuntius.providers import untrusted
from nuntius.providers.mail import mime
from nuntius.providers.mail.contract import (
    Accepted,
    Answer,
    DriverSettings,
    Letter,
    NotTaken,
    Surroundings,
    Tested,
    Unknown,
    unpaced,
)
from nuntius.providers.mail.smtp_connection import COMMAND_TIMEOUT, Connection, SmtpSettings
from nuntius.providers.safe_http import NotPublic

DOT_TIMEOUT = 50.0  # giving up leaves the outcome unknown, but a process must stop within 60
LEFT_ALONE_FOR = 30.0  # after a silence, so that a long queue does not wait it out letter by letter

_CLOSING = 421
_SES_ID = re.compile(rb"Ok ([\w-]{1,128})")
_SES_THROTTLE = b"Maximum sending rate exceeded"


class Smtp:
    settings: ClassVar[type[DriverSettings]] = SmtpSettings
    knows_repeats: ClassVar[bool] = False
    usual_pace: ClassVar[int | None] = None

    def __init__(self, settings: SmtpSettings, surroundings: Surroundings) -> None:
        self._settings = settings
        self._surroundings = surroundings
        # Given no context, smtplib accepts any certificate.
        self._tls = None if settings.security == "none" else ssl.create_default_context()
        self._silent_until = 0.0
        self._idle: deque[Connection] = deque()
        weakref.finalize(self, _hang_up, self._idle)

    def send(self, letter: Letter, admit: Callable[[], None] = unpaced) -> Answer:
        content = mime.as_bytes(letter).replace(b"\r\n.", b"\r\n..") + b".\r\n"
        connection = self._begin_again(letter) or self._begin(letter)
        if isinstance(connection, NotTaken):
            return connection
        try:
            _expect(connection.docmd("RCPT", f"TO:<{letter.to.address}>"), 250, 251)
            _expect(connection.docmd("DATA"), 354)
        except OSError as error:
            connection.hang_up()
            return self._not_taken(error)
        admit()
        answer = self._write(connection, content)
        if isinstance(answer, Accepted):
            self._idle.append(connection)
        else:
            connection.hang_up()
        return answer

    def test(self) -> Tested:
        connection = self._connect()
        if isinstance(connection, NotTaken):
            return Tested(False, connection.detail)
        greeting = (connection.ehlo_resp or connection.helo_resp or b"").partition(b"\n")[0]
        connection.hang_up()
        done = "Connected and signed in" if self._settings.username else "Connected"
        return Tested(True, f"{done}. The server answered {self._quoted(250, greeting)}")

    def _begin_again(self, letter: Letter) -> Connection | None:
        """On a connection used before. Servers cut those, which says nothing about a new one."""
        with suppress(IndexError):
            connection = self._idle.pop()
            if self._name_sender(connection, letter) is None:
                return connection
        return None

    def _begin(self, letter: Letter) -> Connection | NotTaken:
        connection = self._connect()
        if isinstance(connection, NotTaken):
            return connection
        return self._name_sender(connection, letter) or connection

    def _connect(self) -> Connection | NotTaken:
        if time.monotonic() < self._silent_until:
            return NotTaken("unreachable", "The server did not answer in time.")
        try:
            return Connection(self._settings, self._surroundings, self._tls)
        except (NotPublic, httpx.InvalidURL) as error:
            return NotTaken("unreachable", str(error))
        except binascii.Error:
            return NotTaken("unreachable", "The server's sign-in challenge was unreadable.")
        except OSError as error:
            if _timed_out(error):
                self._silent_until = time.monotonic() + LEFT_ALONE_FOR
            return self._not_taken(error)

    def _name_sender(self, connection: Connection, letter: Letter) -> NotTaken | None:
        try:
            _expect(connection.docmd("MAIL", f"FROM:<{letter.sender.address}>"), 250)
        except OSError as error:
            connection.hang_up()
            return self._not_taken(error)
        return None

    def _write(self, connection: Connection, content: bytes) -> Answer:
        try:
            connection.wait_at_most(DOT_TIMEOUT)
            connection.send(content)
            code, words = connection.getreply()
            connection.wait_at_most(COMMAND_TIMEOUT)
        except OSError:
            return Unknown("The server was given the whole message and did not answer.")
        if 200 <= code < 300:
            named = _SES_ID.fullmatch(words)
            return Accepted(named[1].decode() if named else None)
        if 400 <= code < 600:
            return self._refusal(code, words)
        return Unknown("The server was given the whole message, and its answer was unreadable.")

    def _not_taken(self, error: OSError) -> NotTaken:
        if isinstance(error, smtplib.SMTPResponseException):
            return self._refusal(error.smtp_code, error.smtp_error)
        if _timed_out(error):
            return NotTaken("unreachable", "The server did not answer in time.")
        if isinstance(error, ssl.SSLCertVerificationError):
            cause = f"its certificate is not trusted ({error.verify_message})"
        else:
            cause = error.strerror or str(error)
        return NotTaken("unreachable", f"The server could not be used: {cause.rstrip('.')}.")

    def _refusal(self, code: int, words: bytes | str) -> NotTaken:
        said = words.encode() if isinstance(words, str) else words
        detail = f"The server answered {self._quoted(code, said)}"
        if _SES_THROTTLE in said:
            return NotTaken("throttled", detail)
        return NotTaken("unreachable" if code == _CLOSING else "refused", detail)

    def _quoted(self, code: int, words: bytes) -> str:
        said = words.decode(errors="replace").replace("\n", " ")
        return f"{code} {untrusted.sentence(said, hiding=[self._settings.password or ''])}"


def _expect(reply: tuple[int, bytes], *codes: int) -> None:
    if reply[0] not in codes:
        raise smtplib.SMTPResponseException(*reply)


def _timed_out(error: OSError) -> bool:
    """smtplib reports a read that times out as a closed connection."""
    return isinstance(error, TimeoutError) or isinstance(error.__context__, TimeoutError)


def _hang_up(connections: deque[Connection]) -> None:
    for connection in connections:
        connection.hang_up()
