"""Any SMTP server, Amazon SES included.

Each command is given by hand: `sendmail` raises the same error for a drop before the message and
a drop after its final dot, and only the first may be tried again.
"""

import binascii
import re
import smtplib
import ssl
import threading
import time
import weakref
from base64 import b64encode
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import ClassVar

import httpx

from nuntius.providers import deadline, untrusted
from nuntius.providers.contract import TURN_MISSED, NoAnswer
from nuntius.providers.mail import mime, oauth, smtp_replies
from nuntius.providers.mail.contract import (
    Accepted,
    Answer,
    DriverSettings,
    Letter,
    NoRoute,
    NotTaken,
    Surroundings,
    Tested,
    Unknown,
    Unreachable,
    unpaced,
)
from nuntius.providers.mail.smtp_connection import Connection, TooLarge
from nuntius.providers.mail.smtp_settings import SmtpSettings
from nuntius.providers.safe_http import NotPublic
from nuntius.providers.sockets import TurnMissed

ENVELOPE_TIMEOUT = 15.0  # from connecting until the server asks for the content
REUSE_TIMEOUT = 5.0  # the part of that allowed for an idle connection, which may be dead
UPLOAD_TIMEOUT = 30.0  # for writing attachments
DOT_TIMEOUT = 35.0  # long, because giving up here leaves the outcome unknown
MISSING_SET_SKIPPED_FOR = 600.0
REFUSAL_SHARED_FOR = 1.0  # seconds for which other calls reuse a failed sign-in's answer

# A slowed account opens fewer connections, and each then gets more of the bandwidth.
_UPLOAD_TOO_SLOW = Unreachable("The server did not take the attachments in time.", throttled=True)
# Some servers hang up on a message that is too large, which must not rest the account.
_UPLOAD_CUT_OFF = NotTaken(
    "throttled", "The server hung up during the upload.", recipient_only=True
)
_SES_ID = re.compile(rb"Ok ([\w-]{1,128})")


class Smtp:
    settings: ClassVar[type[DriverSettings]] = SmtpSettings
    knows_repeats: ClassVar[bool] = False
    carries_attachments: ClassVar[bool] = True
    usual_pace: ClassVar[int | None] = None

    def __init__(self, settings: SmtpSettings, surroundings: Surroundings) -> None:
        self._settings = settings
        self._surroundings = surroundings
        self._tls = None if settings.security == "none" else ssl.create_default_context()
        self._secrets = _forms_of_password(settings)
        self._oauth = settings.oauth_client(allow_private=not surroundings.public_only)
        self.per_second = settings.known_pace
        self._missing_sets: dict[str, float] = {}  # each set's name, and when to try it again
        self._idle: deque[Connection] = deque()
        self._first_sign_in = threading.Lock()
        self._has_signed_in = False
        self._refusal: tuple[NotTaken, float] | None = None  # and until when it is shared
        weakref.finalize(self, _hang_up, self._idle)

    def send(self, letter: Letter, admit: Callable[[], None] = unpaced) -> Answer:
        """If SES refuses the e-mail for an unknown configuration set, send it again without one."""
        named = letter.configuration_set
        with deadline.within(deadline.LONGEST_SEND):
            if named and time.monotonic() >= self._missing_sets.get(named, 0):
                answer = self._offer(letter, admit)
                if not smtp_replies.is_for_a_missing_set(answer):
                    return answer
                self._missing_sets[named] = time.monotonic() + MISSING_SET_SKIPPED_FOR
            return self._offer(replace(letter, configuration_set=None), admit)

    def test(self) -> Tested:
        with deadline.within(deadline.LONGEST_QUESTION):
            connection = self._connect(oauth.Tokens)  # a new token, so that the secret is tested
        if isinstance(connection, NotTaken):
            return Tested(False, connection.detail)
        greeting = (connection.helo_resp or connection.ehlo_resp or b"").partition(b"\n")[0]
        connection.hang_up()
        done = "Connected and signed in" if self._settings.username else "Connected"
        return Tested(True, f"{done}. The server answered 250 {self._quoted(greeting)}")

    def _offer(self, letter: Letter, admit: Callable[[], None]) -> Answer:
        words, *attached = mime.in_pieces(letter)
        content = [words.replace(b"\r\n.", b"\r\n.."), *attached]
        connection = self._give_envelope(letter, size=sum(map(len, content)))
        if isinstance(connection, NotTaken):
            return connection
        answer = self._give_content(connection, content, admit)
        if isinstance(answer, Accepted):
            self._idle.append(connection)
        else:
            connection.hang_up()
        return answer

    def _give_envelope(self, letter: Letter, size: int) -> Connection | NotTaken:
        with deadline.within(ENVELOPE_TIMEOUT):
            reused = self._reuse(letter, size)
            connection = reused or self._connect_for_a_letter()
            if isinstance(connection, NotTaken):
                return connection
            try:
                if not reused:
                    connection.begin_letter(letter, size)
                connection.finish_envelope(letter)
            except OSError as error:
                connection.hang_up()
                return self._not_taken(error, about_a_letter=True)
        return connection

    def _reuse(self, letter: Letter, size: int) -> Connection | None:
        """Begin the letter on an idle connection, or return None if a new one is needed.

        Servers close idle connections, so a failure here says nothing about the letter or the
        account.
        """
        try:
            connection = self._idle.pop()
        except IndexError:
            return None
        with suppress(OSError), deadline.within(REUSE_TIMEOUT):
            connection.begin_letter(letter, size)
            return connection
        connection.hang_up()
        return None

    def _connect_for_a_letter(self) -> Connection | NotTaken:
        """Until a sign-in succeeds, only one call tries at a time: many failures lock a mailbox."""
        if self._settings.username and not self._has_signed_in:
            with self._first_sign_in:
                if self._refusal and time.monotonic() < self._refusal[1]:
                    return self._refusal[0]
                if not self._has_signed_in:
                    return self._sign_in()
        return self._sign_in()

    def _sign_in(self) -> Connection | NotTaken:
        answer = self._connect(oauth.shared_tokens)
        self._has_signed_in = not isinstance(answer, NotTaken)
        if isinstance(answer, NotTaken):
            self._refusal = answer, time.monotonic() + REFUSAL_SHARED_FOR
        return answer

    def _connect(self, tokens_of: Callable[[oauth.Client], oauth.Tokens]) -> Connection | NotTaken:
        tokens = tokens_of(self._oauth) if self._oauth else None
        try:
            token = tokens.current() if tokens else None
            return Connection(self._settings, self._surroundings, self._tls, token)
        except (NoAnswer, NotPublic, httpx.InvalidURL) as error:
            return Unreachable(str(error))
        except binascii.Error:
            return Unreachable("The server's sign-in challenge was unreadable.")
        except OSError as error:
            if tokens and getattr(error, "smtp_code", None) in smtp_replies.SIGN_IN_REFUSED:
                tokens.forget()
            return self._not_taken(error, about_a_letter=False)

    def _give_content(
        self, connection: Connection, content: Sequence[bytes], admit: Callable[[], None]
    ) -> Answer:
        """Write the message and read the server's verdict.

        A server discards a message that lacks its final dot, so only a failure during or after the
        last piece leaves the outcome unknown.
        """
        *before_the_end, end = content
        try:
            with deadline.within(UPLOAD_TIMEOUT):
                connection.take_turn(admit)
                for piece in before_the_end:
                    connection.send(piece)
        except TurnMissed:
            return TURN_MISSED
        except TimeoutError:
            return _UPLOAD_TOO_SLOW
        except OSError:
            return _UPLOAD_CUT_OFF
        try:
            with deadline.within(DOT_TIMEOUT):
                connection.send(end + b".\r\n")
                code, words = connection.getreply()
        except OSError:
            return Unknown("The server was given the whole message and did not answer.")
        if 200 <= code < 300:
            named = _SES_ID.fullmatch(words)
            return Accepted(named[1].decode() if named else None)
        if 400 <= code < 600:
            return smtp_replies.refusal(code, self._quoted(words), about_a_letter=True)
        return Unknown("The server was given the whole message, and its answer was unreadable.")

    def _not_taken(self, error: OSError, *, about_a_letter: bool) -> NotTaken:
        if isinstance(error, smtplib.SMTPResponseException):
            words = self._quoted(error.smtp_error)
            return smtp_replies.refusal(error.smtp_code, words, about_a_letter=about_a_letter)
        if isinstance(error, TooLarge):
            return NoRoute(f"This mailer will not carry the e-mail. {error}")
        if isinstance(error, TimeoutError):
            return Unreachable("The server did not answer in time.")
        if isinstance(error, ssl.SSLCertVerificationError):
            cause = f"its certificate is not trusted ({error.verify_message})"
        else:
            cause = self._quoted(error.strerror or str(error))
        return Unreachable(f"The server could not be used: {cause.rstrip('.')}.")

    def _quoted(self, words: bytes | str) -> str:
        text = words if isinstance(words, str) else words.decode(errors="replace")
        return untrusted.sentence(text.replace("\n", " "), hiding=self._secrets)


def _forms_of_password(settings: SmtpSettings) -> list[str]:
    """As typed, and as AUTH LOGIN and AUTH PLAIN carry it: a server may repeat our command."""
    if not (password := settings.password):
        return []
    carried = (password, f"\0{settings.username}\0{password}")
    return [password, *(b64encode(each.encode()).decode() for each in carried)]


def _hang_up(connections: deque[Connection]) -> None:
    for connection in connections:
        connection.hang_up()
