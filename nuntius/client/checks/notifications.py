"""What a notification may ask for."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    AliasChoices,
    BeforeValidator,
    Field,
    StringConstraints,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
)

from ..choices import Audience as Audience
from ..choices import Format as Format
from ..choices import Mode as Mode
from .attachments import WithAttachments
from .emails import Body, Subject
from .fields import (
    Code,
    Input,
    Line,
    MessageKind,
    NumbersAsText,
    OwnReference,
    PhoneNumber,
    Reference,
    Tag,
    TimeZone,
)
from .problems import Invalid, refuse_any
from .timing import SendAt
from .values import JsonObject, Values, within_limits

MOST_CHANNELS = 20
LONGEST_FALLBACK = 7 * 24 * 60  # minutes
ONLY_IN_MODE_FIRST = "It means something only when the mode is first."


def _fit_for_a_path(own_id: str) -> str:
    if "/" in own_id or own_id in (".", ".."):
        raise ValueError("It goes in a path, so it cannot hold a slash or be only dots")
    return own_id


def _blank_as_none(typed: object) -> object:
    return None if isinstance(typed, str) and not typed.strip() else typed


class BadContact(str):
    """A contact as it was typed, which cannot be used."""

    cause: str


def _or_bad_contact(typed: object, check: ValidatorFunctionWrapHandler) -> object:
    try:
        return check(typed)
    except ValidationError as error:
        if not isinstance(typed, str):
            raise
        bad = BadContact(typed)
        bad.cause = Invalid.from_pydantic(error, whole="").problems[0][1]
        return bad


def _string_as_body(given: object) -> object:
    return {"body": given} if isinstance(given, str) else given


OrBlank = BeforeValidator(_blank_as_none)
OrBad = WrapValidator(_or_bad_contact)
FallbackAfter = Annotated[
    int,
    Field(
        ge=1,
        le=LONGEST_FALLBACK,
        description="Minutes to wait for a text or WhatsApp message to be reported delivered,"
        " or after an `unknown`, before the next channel begins.",
    ),
]
OwnId = Annotated[Reference, AfterValidator(_fit_for_a_path), NumbersAsText]
WebAddress = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^[!-~]{1,2000}$")]
TokenName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z_][A-Za-z0-9_]{0,63}$")]
Blocks = Annotated[list[dict[str, Any]], Field(max_length=50), AfterValidator(within_limits)]
Components = Annotated[list[dict[str, Any]], Field(max_length=20), AfterValidator(within_limits)]
Language = Annotated[str, StringConstraints(pattern=r"^[a-z]{2,3}([_-][A-Z]{2,3})?$")]
Parameters = Annotated[list[Annotated[Body, NumbersAsText]], Field(max_length=50)]
Content = Annotated[JsonObject, BeforeValidator(_string_as_body)]
CorrelationId = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_.:-]{1,100}$")]


class DetailFields(Input):
    """Every field but the address, which the server checks more closely than the fake can."""

    name: Annotated[Line | None, OrBlank] = None
    phone: Annotated[PhoneNumber | None, OrBad, OrBlank] = None
    slack: Annotated[WebAddress | None, OrBad, OrBlank] = Field(
        None, repr=False, description="An incoming webhook. It is never read back."
    )
    locale: Annotated[Tag | None, OrBlank] = None
    timezone: Annotated[TimeZone | None, OrBlank] = None


class RecipientFields(DetailFields, WithAttachments):
    id: OwnId | None = Field(None, description="Your own user ID. Left out for a stranger.")
    values: Values = Field(default_factory=dict, description="These win over the shared ones.")
    audience: Audience = Field("customer", alias="class")


class WordsRequest(Input):
    """Each channel takes the parts that it uses."""

    subject: Subject | None = Field(None, description="For e-mail and the inbox.")
    body: Body | None = Field(None, validation_alias=AliasChoices("body", "text"))
    format: Format | None = Field(
        None, description="Of an e-mail's body. Left out, it is `html` or `text`, by its tags."
    )
    blocks: Blocks | None = Field(None, description="For Slack, with `body` as their fallback.")
    template: Annotated[str, StringConstraints(pattern=r"^[a-z0-9_]{1,512}$")] | None = Field(
        None, description="The name of an approved WhatsApp template."
    )
    language: Language | None = Field(
        None, description="That template's language, such as `en_GB`."
    )
    tokens: Annotated[list[TokenName], Field(max_length=50)] | None = Field(
        None, description="The values that fill that template, in order."
    )
    parameters: Parameters | None = Field(
        None, description="In place of `tokens`: the words that fill it."
    )
    components: Components | None = Field(
        None, description="Its header, named and button parameters, in Meta's own format."
    )


class NotificationFields(WithAttachments):
    """Every field but those that hold an address or name a channel, which may be a plug-in's."""

    event: Code
    mode: Mode = Field(
        "all", description="`first` tries each person's `via` in order, until a channel succeeds."
    )
    fallback_after: FallbackAfter | None = None
    values: Values = Field(default_factory=dict, description="One for each `{token}`.")
    secret: list[TokenName] = Field(
        default_factory=list,
        max_length=100,
        description="The names of values that only the recipient may see, such as a PIN.",
    )
    kind: MessageKind | None = Field(None, description="Required with e-mail.")
    send_at: SendAt = None
    urgent: bool = Field(False, description="It does not wait for quiet hours to end.")
    content: dict[str, Content] = Field(
        default_factory=dict,
        max_length=20,
        description="Finished wording by channel, in the shape that wording is set in."
        " For `inbox`, any object. It needs the finished-text permission.",
    )
    reference: OwnReference | None = None
    correlation_id: CorrelationId | None = Field(
        None, description="Left out, it is the `X-Correlation-Id` header's, or a new one."
    )


def no_such_channel(channels: Iterable[str]) -> str:
    return f"There is no such channel. There are: {', '.join(channels)}."


def check_channels(request: NotificationFields, vias: Sequence[Sequence[str] | None]) -> None:
    """`vias` has each recipient's own channels, or else the shared ones."""
    if None in vias:
        raise Invalid(("via", "Name the channels, here or for every recipient."))
    if request.kind is None and any(via and "email" in via for via in vias):
        raise Invalid(("kind", "With e-mail, say whether it is transactional or an announcement."))
    if request.fallback_after and request.mode != "first":
        raise Invalid(("fallback_after", ONLY_IN_MODE_FIRST))


def require_known_secrets(request: NotificationFields, to: Iterable[RecipientFields]) -> None:
    """A misspelt name would leave the real secret in the clear."""
    given = set(request.values).union(*(each.values for each in to))
    refuse_any(
        (f"secret.{place}", f"No value is named {name}.")
        for place, name in enumerate(request.secret)
        if name not in given
    )


def problems_with_parts(
    given: Mapping[str, Any], channel: str, label: str, takes: Collection[str]
) -> Iterator[tuple[str, str]]:
    for part in given:
        if {"tokens": "parameters"}.get(part, part) not in takes:
            yield part, f"{label} wording has no {part}."
    if "tokens" in given and "parameters" in given:
        yield "tokens", "Give either tokens or parameters, and not both."
    if "components" in given and "template" not in given:
        yield "components", "They fill a template, so name one."
    if given.keys() & {"tokens", "parameters"} and any(
        str(each.get("type")).lower() == "body" for each in given.get("components", ())
    ):
        yield "components", "The body is filled twice: here, and by tokens or parameters."
    if "template" in given and "body" in given:
        yield "body", "Give either a template or a body, and not both."
    needed = ["language"] if "template" in given else ["body"]
    if channel == "email":
        needed.insert(0, "subject")
    for part in needed:
        if part not in given:
            also = ", or a template" if part == "body" and "template" in takes else ""
            yield part, f"{label} wording needs a {part}{also}."
