"""What a text or a bulk send may ask for. The models also describe it in OpenAPI."""

import json
from collections.abc import Callable, Collection, Mapping
from typing import Annotated, NamedTuple

from pydantic import (
    Field,
    ValidationError,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    WrapValidator,
)

from . import segments
from .fields import (
    MOST_RECIPIENTS,
    Code,
    Input,
    Line,
    MessageKind,
    Moment,
    NumbersAsText,
    OwnReference,
    PhoneNumber,
    Words,
)
from .problems import MOST_PROBLEMS_LISTED, Invalid, refuse_any
from .wording import Finished, TextWording

MOST_CHARACTERS = 10_000  # far past ten segments; stops a long value being repeated without end
MOST_PLACES = 100
FAR_TOO_LONG = f"The text is far longer than {segments.MAX_SEGMENTS} segments."

Values = Annotated[dict[str, Annotated[Words, NumbersAsText]], Field(max_length=100)]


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


class Misshapen(Recipient):
    """Stands in for a row that could not be read. Its `to` is the whole row, written out."""

    problems: tuple[tuple[str, str], ...]  # by place within the row

    def refusal(self, place: str, tokens: Collection[str]) -> Invalid:
        """It is stored, so it repeats no name that the caller chose, which could be a person's."""
        known = {*Recipient.model_fields, *(f"values.{token}" for token in tokens)}

        def placed(field: str, cause: str) -> tuple[str, str]:
            if field in known:
                return f"{place}.{field}", cause
            if field.startswith("values."):
                return f"{place}.values", cause
            return place, "It must be an object with only to, values and reference."

        return Invalid(*dict.fromkeys(placed(*problem) for problem in self.problems))


def _or_misshapen(row: object, read: ValidatorFunctionWrapHandler, info: ValidationInfo) -> object:
    try:
        return read(row)
    except ValidationError as error:
        if not info.data.get("skip_invalid"):
            raise
        problems = Invalid.from_pydantic(error, whole="").problems
        # A repeat is known by its fields, which may come in any order.
        return Misshapen.model_construct(to=json.dumps(row, sort_keys=True), problems=problems)


class BatchRequest(WordingRequest):
    reference: OwnReference | None = None
    # It comes before `recipients`, whose check reads it.
    skip_invalid: bool = Field(False, description="Leave out bad recipients, and send to the rest.")
    recipients: Annotated[
        list[Annotated[Recipient, WrapValidator(_or_misshapen)]],
        Field(min_length=1, max_length=MOST_RECIPIENTS),
    ]
    dry_run: bool = Field(False, description="Keep nothing, and answer with the cost.")


class Skipped(NamedTuple):
    """One bad place in a recipient that was left out. It holds nothing of a person's."""

    position: int
    place: str
    cause: str


def take_each(
    request: BatchRequest, tokens: Collection[str], take: Callable[[Recipient, str], object]
) -> list[Skipped]:
    """`take` is given each recipient and the start of its places, and refuses a bad one."""
    skipped: list[Skipped] = []
    taken = 0
    for position, each in enumerate(request.recipients):
        try:
            if isinstance(each, Misshapen):
                raise each.refusal(f"recipients.{position}", tokens)
            take(each, f"recipients.{position}.")
            taken += 1
        except Invalid as error:
            skipped += [Skipped(position, *problem) for problem in error.problems]
        if len(skipped) >= MOST_PROBLEMS_LISTED and not request.skip_invalid:
            break
    if not (taken and request.skip_invalid):
        refuse_any((each.place, each.cause) for each in skipped)
    return skipped


def require_title(request: WordingRequest) -> None:
    if request.text is not None and request.template is None and request.title is None:
        raise Invalid(("title", "Give your own wording a title, as a label for the log."))


def require_one_wording(request: WordingRequest, *, fill_text: bool) -> None:
    if (request.template is None) == (request.text is None):
        raise Invalid(("template", "Give either template or text, and not both."))
    if request.text is not None and request.values and not fill_text:
        raise Invalid(("values", "A single text is sent as written, so it takes no values."))


def require_few_places(wording: TextWording, place: str) -> None:
    if len(wording.places) > MOST_PLACES:
        raise Invalid((place, f"Wording may have {MOST_PLACES} places at most."))


def filled(wording: TextWording, values: Mapping[str, str], place: str, whole: str) -> Finished:
    """`place` starts the place of a missing value, and `whole` is the place of the text itself."""
    refuse_any(
        (f"{place}values.{token}", f"The wording needs a value for {token}.")
        for token in wording.tokens
        if token not in values
    )
    if wording.length_with(values) > MOST_CHARACTERS:
        raise Invalid((whole, FAR_TOO_LONG))
    return wording.fill(values)


def require_words(finished: Finished, place: str) -> None:
    if not finished.real.strip():
        raise Invalid((place, "The text is empty."))


def segments_of(finished: Finished, place: str) -> int:
    count = segments.measure(finished.real).segments
    if count > segments.MAX_SEGMENTS:
        raise Invalid((place, too_long(count)))
    return count


def too_long(count: int) -> str:
    return f"The text takes {count} segments, and {segments.MAX_SEGMENTS} is the most."
