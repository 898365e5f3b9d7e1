"""The types of field that several kinds of request have."""

import math
import re
from datetime import datetime
from functools import cache
from typing import Annotated, Any, Literal, TypeVar
from zoneinfo import available_timezones

from pydantic import (
    AfterValidator,
    AwareDatetime,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
)

from .problems import CODE_PATTERN, Invalid

MOST_RECIPIENTS = 10_000

_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
_LINE_BREAK_OR_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_TAG = re.compile(r"([a-z]{2,3})(?:-([a-z]{4}))?(?:-([a-z]{2}|[0-9]{3}))?")
_time_zones = cache(available_timezones)  # it opens hundreds of files


class Input(BaseModel):
    """An unknown field is an error, so that a misspelt one never passes for one left out."""

    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)


InputT = TypeVar("InputT", bound=BaseModel)


def checked(model: type[InputT], /, **values: Any) -> InputT:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise Invalid.from_pydantic(error, whole="input") from None


def idempotency_key(header: str) -> str:
    key = header[1:-1] if len(header) > 1 and header[0] == header[-1] == '"' else header
    if not (0 < len(key) <= 255 and key.isascii() and key.isprintable()):
        raise Invalid(("Idempotency-Key", "A key is 1 to 255 printable ASCII characters."))
    return key


def _without_nul(value: str) -> str:
    if "\x00" in value:
        raise ValueError("It holds a NUL character, which cannot be stored or sent")
    return value


def _one_line(value: str) -> str:
    if _CONTROL.search(value):
        raise ValueError("It must be one line, with no control characters")
    return value


def fit_for_a_header(value: str) -> str:
    if _LINE_BREAK_OR_CONTROL.search(value):
        raise ValueError("It must be one line, with no control characters")
    return value.strip()


def _time_zone(value: str) -> str:
    if value not in _time_zones():
        raise ValueError("It must be a time zone name, such as Africa/Accra")
    return value


def _language_tag(typed: str) -> str:
    tag = _TAG.fullmatch(typed.strip().lower().replace("_", "-"))
    if tag is None:
        raise ValueError("It must be a language tag, such as fr or fr-CA")
    language, script, region = tag.groups(default="")
    return "-".join(filter(None, (language, script.title(), region.upper())))


def _iso_8601(typed: object) -> object:
    """Pydantic alone reads "2027" as seconds since 1970, which would send at once."""
    if isinstance(typed, datetime):
        return typed
    try:
        return datetime.fromisoformat(typed if isinstance(typed, str) else "")
    except ValueError:
        raise ValueError("It must be a time such as 2027-01-15T08:00:00Z") from None


def _number_as_text(given: object) -> object:
    is_number = type(given) is int or (type(given) is float and math.isfinite(given))
    return str(given) if is_number else given


NumbersAsText = BeforeValidator(_number_as_text)
Words = Annotated[str, StringConstraints(max_length=10_000), AfterValidator(_without_nul)]
Line = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=200),
    AfterValidator(_one_line),
]
Reference = Annotated[
    str, StringConstraints(min_length=1, max_length=255), AfterValidator(_one_line)
]
Code = Annotated[str, StringConstraints(pattern=CODE_PATTERN)]
TimeZone = Annotated[str, AfterValidator(_time_zone)]
Tag = Annotated[str, AfterValidator(_language_tag)]
MessageKind = Literal["transactional", "announcement"]
Moment = Annotated[AwareDatetime, BeforeValidator(_iso_8601)]
PhoneNumber = Annotated[
    str,
    NumbersAsText,
    Field(max_length=100, description="E.164, or a national form of the organisation's country."),
]
OwnReference = Annotated[
    Reference, NumbersAsText, Field(description="Your own. It comes back in reads and webhooks.")
]
