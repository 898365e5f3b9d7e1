"""What every mail driver takes and gives. A provider's own words stop at its driver."""

from base64 import b64encode, encodebytes
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Protocol

from pydantic import StringConstraints

from nuntius.content.addresses import Mailbox

# Part of this contract too, so that a mail driver needs no other.
from nuntius.providers.contract import Accepted as Accepted
from nuntius.providers.contract import Answer as Answer
from nuntius.providers.contract import NoRoute as NoRoute
from nuntius.providers.contract import NotTaken as NotTaken
from nuntius.providers.contract import Refused as Refused
from nuntius.providers.contract import Unknown as Unknown
from nuntius.providers.contract import Unreachable as Unreachable
from nuntius.providers.settings import DriverSettings as DriverSettings

RECORD_HEADER = "X-Nuntius-Email"

# A whole number of base64 lines. Encoding a file at once would take five times the memory.
_ENCODED_AT_ONCE = 57 * 1024

Credential = Annotated[str, StringConstraints(pattern=r"^[ -~]{1,1000}$")]


@dataclass(frozen=True)
class Surroundings:
    data_dir: Path
    own_host: str  # the name that Nuntius greets a server with
    public_only: bool = False


@dataclass(frozen=True, repr=False)
class Attachment:
    """Letters that carry the same file share one of these, so it is encoded only once."""

    filename: str  # in any script, on one line
    content_type: str  # ASCII, with any parameters, such as `text/calendar; method=REQUEST`
    content: bytes
    is_invitation: bool = False  # a small calendar file, for the mail program to act on

    @cached_property
    def as_base64(self) -> bytes:
        return b64encode(self.content)

    @cached_property
    def as_base64_lines(self) -> bytes:
        """As MIME carries it, with CRLF after each line."""
        starts = range(0, len(self.content), _ENCODED_AT_ONCE)
        parts = (encodebytes(self.content[at : at + _ENCODED_AT_ONCE]) for at in starts)
        return b"".join(part.replace(b"\n", b"\r\n") for part in parts)


@dataclass(frozen=True, repr=False)
class Letter:
    """One e-mail for one person."""

    key: str  # the same on every try
    email: str  # the public ID of its record
    sender: Mailbox
    to: Mailbox
    subject: str
    html: str
    text: str
    reply_to: str | None = None
    unsubscribe_url: str | None = None
    configuration_set: str | None = None
    attachments: Sequence[Attachment] = ()  # only for a driver that `carries_attachments`

    @property
    def own_headers(self) -> Mapping[str, str]:
        headers = {RECORD_HEADER: self.email, "Auto-Submitted": "auto-generated"}
        if self.unsubscribe_url:
            headers["List-Unsubscribe"] = f"<{self.unsubscribe_url}>"
            headers["List-Unsubscribe-Post"] = "List-Unsubscribe=One-Click"
        return headers


@dataclass(frozen=True)
class Tested:
    works: bool
    said: str


def unpaced() -> None:
    """The default `admit`, which never waits."""


class MailDriver(Protocol):
    """One instance is called from many threads at once.

    A driver that sends a letter's attachments says so with `carries_attachments = True`. Any other
    is never given a letter that needs one.
    """

    settings: ClassVar[type[DriverSettings]]
    knows_repeats: ClassVar[bool]  # a letter given twice under one key goes once
    usual_pace: ClassVar[int | None]

    def __init__(self, settings: Any, surroundings: Surroundings) -> None: ...

    def send(self, letter: Letter, admit: Callable[[], None] = unpaced) -> Answer:
        """Make one attempt. Every failure is an answer, not an exception.

        `admit` keeps the pace. It is called once connected, or letters that had waited for their
        connections would leave together.
        """

    def test(self) -> Tested:
        """Connect and sign in, and send nothing."""


# Neither of the last two counts against the address. `not_delivered` is the message's fault or the
# account's, and an `unexplained_bounce` may be only an out-of-office reply.
Outcome = Literal[
    "reached", "hard_bounce", "soft_bounce", "complaint", "not_delivered", "unexplained_bounce"
]


@dataclass(frozen=True)
class Report:
    """What a provider says has become of a letter."""

    outcome: Outcome
    provider_id: str
    address: str = field(repr=False)  # after forwarding, not the one that it was sent to
    email: str | None = None  # our own header, if it came back
    diagnostic: str | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Event:
    """One verified callback."""

    id: str  # the same on every retry
    word: str  # the provider's name for it
    reports: tuple[Report, ...] = ()
