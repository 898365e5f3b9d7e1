"""The people and channels that a notification or an appointment names."""

from collections.abc import Mapping
from typing import Annotated, Any, NamedTuple

from pydantic import AfterValidator, Field, ValidationInfo

from ..checks.notifications import MOST_CHANNELS, BadContact, DetailFields, OrBad, OrBlank
from ..checks.problems import Invalid
from ..notifications import Recipient
from . import contacts
from .contacts import Address


class Channel(NamedTuple):
    label: str
    contact: str
    takes: tuple[str, ...]


# A test holds these to the server's. Of a plug-in's channel, the fake knows only the name.
BUILT_IN = {
    "email": Channel("E-mail", "email", ("subject", "body", "format")),
    "sms": Channel("Text", "phone", ("body",)),
    "whatsapp": Channel(
        "WhatsApp", "phone", ("template", "language", "parameters", "components", "body")
    ),
    "slack": Channel("Slack", "slack", ("body", "blocks")),
    "inbox": Channel("Inbox", "id", ("subject", "body")),
}


def _known_channel(name: str, info: ValidationInfo) -> str:
    assert info.context is not None
    if sentence := info.context.why_no_channel(name):
        raise ValueError(sentence)
    return name


ChannelName = Annotated[str, AfterValidator(_known_channel)]
Via = Annotated[list[ChannelName], Field(max_length=MOST_CHANNELS)]


class Details(DetailFields):
    email: Annotated[Address | None, OrBad, OrBlank] = None
    via: Via | None = None

    def bad_contacts(self) -> dict[str, str]:
        """Why each contact that was given cannot be used."""
        given = {"email": self.email, "phone": self.phone, "slack": self.slack}
        bad = {name: it.cause for name, it in given.items() if isinstance(it, BadContact)}
        if self.slack and not self.slack.lower().startswith(("http://", "https://")):
            bad.setdefault("slack", "It must be the whole address of an incoming webhook.")
        if self.phone:
            try:
                contacts.number(self.phone)
            except Invalid as error:
                bad.setdefault("phone", error.problems[0][1])
        return bad


def contact_for(channel: str) -> str | None:
    return BUILT_IN[channel].contact if channel in BUILT_IN else None


def recipient_from(given: Mapping[str, Any]) -> Recipient:
    """The reverse of `Recipient.as_json`. An entry has the attachments in a field of its own."""
    fields = {"audience" if name == "class" else name: it for name, it in given.items()}
    return Recipient(**fields | {"attachments": None})
