"""What the fake has caught, and how a test asks about it."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from importlib.metadata import entry_points
from typing import Any, Literal

from ..checks.notifications import no_such_channel
from ..checks.problems import Invalid
from ..choices import Mode
from ..notices import Notice
from ..notifications import Content, Recipient
from . import contacts

Call = Literal["text", "batch", "email", "notification", "appointment"]

# The channels and templates of a new install. A test checks both against the server.
CHANNELS = ("email", "sms", "whatsapp", "slack", "inbox")
CODE_TEMPLATES = {
    f"{purpose}_code": f"{{code}} is your {{name}} {name} code for {{host}}."
    " It expires in {minutes} minutes."
    for purpose, name in [("sign_in", "sign-in"), ("password_reset", "password reset")]
}


@dataclass(frozen=True, kw_only=True)
class Entry:
    """What one call told one person. A field that the call does not have is None, or empty."""

    call: Call
    organisation: str | None
    person: Any  # as the product gave them: its own object, a Recipient, a number or an address
    recipient: Recipient
    via: list[str]
    notice: Notice[Any] | None = None
    event: str | None = None
    template: str | None = None
    kind: str | None = None
    values: Mapping[str, Any] = field(default_factory=dict)
    secret: list[str] = field(default_factory=list)
    content: Mapping[str, Content] = field(default_factory=dict)
    text: str | None = None  # None for a template that the fake has not been given
    subject: str | None = None
    body: str | None = None
    attachments: Mapping[str, bytes] = field(default_factory=dict, repr=False)  # by file name
    mode: Mode | None = None
    fallback_after: int | None = None
    urgent: bool = False
    send_at: datetime | None = None
    reference: str | None = None
    position: int = 0  # among the call's recipients
    request: Mapping[str, Any] = field(repr=False)  # the call's whole JSON body
    record: Any = field(repr=False)  # what the call answered

    def is_for(self, who: object) -> bool:
        """People can share a phone, so compare contacts only if one side is a bare number or
        address."""
        if self.person == who:
            return True
        if isinstance(who, str):
            return bool(
                _contacts_of(Recipient(email=who, phone=who)) & _contacts_of(self.recipient)
            )
        if not hasattr(who, "as_recipient") or self.notice:
            return False
        theirs: Recipient = who.as_recipient()
        if isinstance(self.person, str):
            return bool(_contacts_of(theirs) & _contacts_of(self.recipient))
        return _identity_of(theirs) == _identity_of(self.recipient)


def _contacts_of(recipient: Recipient) -> set[str]:
    found = set()
    with suppress(Invalid):
        found.add(contacts.number(str(recipient.phone or "")))
    with suppress(ValueError):
        found.add(contacts.address(recipient.email or ""))
    return found


def _identity_of(recipient: Recipient) -> object:
    return (recipient.name, _contacts_of(recipient)) if recipient.id is None else str(recipient.id)


class Entries(list[Entry]):
    """An entry for each person and call, in order. Each filter gives another such list."""

    def to(self, who: object) -> "Entries":
        """A person, or a number or address, however it is written."""
        return self._where(lambda each: each.is_for(who))

    def of(self, what: type[Notice[Any]] | str) -> "Entries":
        """A class of notice, or the name of an event or template."""
        if isinstance(what, str):
            return self._where(lambda each: what in (each.event, each.template))
        return self._where(lambda each: isinstance(each.notice, what))

    def on(self, channel: str) -> "Entries":
        return self._where(lambda each: channel in each.via)

    def by(self, organisation: str) -> "Entries":
        return self._where(lambda each: each.organisation == organisation)

    @property
    def people(self) -> list[Any]:
        return [each.person for each in self]

    def _where(self, is_wanted: Callable[[Entry], bool]) -> "Entries":
        return Entries(filter(is_wanted, self))


class Told(Entries):
    """Every entry, and what a test has told the fake about the install."""

    def __init__(self) -> None:
        super().__init__()
        self.channels = list(CHANNELS)
        self.templates = dict(CODE_TEMPLATES)
        self._only: Sequence[type[Notice[Any]]] = ()

    def only(self, notice: type[Notice[Any]], *others: type[Notice[Any]]) -> None:
        """Catch just these classes from now on. Every other notice and call goes to the server."""
        self._only = (notice, *others)

    def why_no_channel(self, name: str) -> str | None:
        """A plug-in that is installed beside the tests counts, as it would on the server."""
        if name in self.channels or entry_points(group="nuntius.channels", name=name):
            return None
        hint = "If a plug-in adds it to your server, add it to told.channels."
        return f"{no_such_channel(self.channels)} {hint}"

    @property
    def is_limited(self) -> bool:
        return bool(self._only)

    def catches(self, notice: Notice[Any]) -> bool:
        return not self._only or isinstance(notice, tuple(self._only))
