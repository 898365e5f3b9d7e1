"""What an e-mail may ask for."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, HttpUrl, StringConstraints, ValidationError

from .attachments import WithAttachments
from .fields import Input, Line, MessageKind, Reference, fit_for_a_header
from .timing import SendAt

MOST_ADDRESSEES = 50

_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")


def _readable(value: str) -> str:
    if _CONTROL.search(value):
        raise ValueError("It holds a control character other than a tab or a line break")
    return value


def _not_blank(value: str) -> str:
    if not value.strip():
        raise ValueError("It is empty")
    return value


def _web_link(value: str) -> str:
    try:
        if " " not in value and value.isprintable() and re.match("https?://", value, re.I):
            HttpUrl(value)
            return value
    except ValidationError:
        pass
    raise ValueError("It must be a whole URL, such as https://school.example/term")


def _https(value: str) -> str:
    if not value.lower().startswith("https://"):
        raise ValueError("It must start with https://")
    return value


HeaderLine = Annotated[str, StringConstraints(max_length=255), AfterValidator(fit_for_a_header)]
Subject = Annotated[HeaderLine, AfterValidator(_not_blank)]
Body = Annotated[
    str, StringConstraints(max_length=20_000), AfterValidator(_readable), AfterValidator(_not_blank)
]
WebLink = Annotated[str, StringConstraints(max_length=2000), AfterValidator(_web_link)]


class Action(Input):
    """The one button under the words."""

    label: Line
    url: WebLink = Field(repr=False)


class HttpsAction(Action):
    url: Annotated[WebLink, AfterValidator(_https)] = Field(repr=False, description="An https URL.")


class AddresseeFields(WithAttachments):
    """Every field but the address, which the server checks more closely than the fake can."""

    name: HeaderLine | None = None


class EmailFields(WithAttachments):
    """Every field but those that hold an address."""

    subject: Subject
    kind: MessageKind = Field(description="An announcement can be unsubscribed from.")
    body: Body = Field(
        description="A paragraph a line, with Markdown's bold, italic, code and links."
        " `{preferences_url}` becomes each recipient's link to their own choices."
    )
    format: Literal["markdown"] | None = Field(
        None, description="`markdown` adds headings, lists and tables to the body."
    )
    action: HttpsAction | None = None
    reference: Reference | None = None
    send_at: SendAt = None
