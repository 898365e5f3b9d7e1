"""What a caller asks for. These models validate requests and describe them in OpenAPI."""

from datetime import datetime
from typing import Annotated

from pydantic import AwareDatetime, BeforeValidator, Field

from nuntius.fields import Code, Input, Line, MessageKind, NumbersAsText, Reference, Words

MOST_RECIPIENTS = 10_000


def _iso_8601(typed: object) -> object:
    """Pydantic alone reads "2027" as seconds since 1970, which would send at once."""
    if isinstance(typed, datetime):
        return typed
    try:
        return datetime.fromisoformat(typed if isinstance(typed, str) else "")
    except ValueError:
        raise ValueError("It must be a time such as 2027-01-15T08:00:00Z") from None


Moment = Annotated[AwareDatetime, BeforeValidator(_iso_8601)]
PhoneNumber = Annotated[
    str,
    NumbersAsText,
    Field(max_length=100, description="E.164, or a national form of the organisation's country."),
]
Values = Annotated[dict[str, Annotated[Words, NumbersAsText]], Field(max_length=100)]
OwnReference = Annotated[
    Reference, NumbersAsText, Field(description="Your own. It comes back in reads and webhooks.")
]


class WordingRequest(Input):
    template: Code | None = Field(None, description="Give either this or `text`.")
    values: Values = Field(default_factory=dict, description="One for each `{token}`.")
    text: Words | None = Field(None, description="Needs the finished-text permission to send.")
    title: Line | None = Field(None, description="A label for the log. Required with `text`.")
    send_at: Moment | None = Field(None, description="ISO 8601, with an offset.")
    kind: MessageKind = Field("transactional", description="People can opt out of either kind.")
    urgent: bool = Field(False, description="It does not wait for quiet hours to end.")
    replies: bool = Field(False, description="It goes from a number that can be replied to.")


class QuoteRequest(WordingRequest):
    to: PhoneNumber | None = None
    reference: OwnReference | None = None


class TextRequest(WordingRequest):
    to: PhoneNumber
    reference: OwnReference | None = None


class Recipient(Input):
    to: PhoneNumber
    values: Values = Field(default_factory=dict, description="These win over the shared ones.")
    reference: OwnReference | None = None


class BatchRequest(WordingRequest):
    recipients: Annotated[list[Recipient], Field(min_length=1, max_length=MOST_RECIPIENTS)]
    dry_run: bool = Field(False, description="Keep nothing, and answer with the cost.")
