"""Input types that the API, the commands and the settings share."""

import math
import re
from functools import cache
from typing import Annotated, Any, Literal, TypeVar
from zoneinfo import available_timezones

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    StringConstraints,
    ValidationError,
)

from nuntius.content import destinations, money
from nuntius.content.numbers import is_country
from nuntius.errors import Invalid

LARGEST_COUNT = 1_000_000_000  # fits a 32-bit column

_MOST_DIGITS = 15  # well within a 64-bit column
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
_WHOLE_NUMBER = re.compile(r"[+-]?([0-9]+|[0-9]{1,3}((,[0-9]{3})+|(\s[0-9]{3})+))")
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


def whole_number(typed: str) -> int:
    """As people write it, such as 1,000. Not 1.000 or 1,5, which could each mean two things."""
    if not _WHOLE_NUMBER.fullmatch(number := typed.strip().replace("\N{MINUS SIGN}", "-")):
        raise ValueError("It must be a whole number, such as 500 or 1,000.")
    if len(digits := re.sub(r"[,\s]", "", number)) > _MOST_DIGITS:
        raise ValueError("It is too large.")
    return int(digits)


def _without_nul(value: str) -> str:
    if "\x00" in value:
        raise ValueError("It holds a NUL character, which cannot be stored or sent")
    return value


def _one_line(value: str) -> str:
    if _CONTROL.search(value):
        raise ValueError("It must be one line, with no control characters")
    return value


def _country(value: str) -> str:
    if not is_country(code := value.strip().upper()):
        raise ValueError("It must be a two-letter country code, such as GH")
    return code


def _currency(value: str) -> str:
    if not money.is_currency(code := value.strip().upper()):
        raise ValueError("It must be a three-letter currency code, such as GHS")
    return code


def _month(value: str) -> str:
    found = re.fullmatch(r"(2[0-9]{3})[-/](0?[1-9]|1[0-2])", value.strip())
    if found is None:
        raise ValueError("It must be a year and a month, such as 2027-01")
    return f"{found[1]}-{found[2]:0>2}"


def _time_zone(value: str) -> str:
    if value not in _time_zones():
        raise ValueError("It must be a time zone name, such as Africa/Accra")
    return value


def _host(value: str) -> str:
    host = value.strip().lower().removesuffix(".")
    if len(host) > 253 or not re.fullmatch(r"[a-z0-9-]+(\.[a-z0-9-]+)*(:[0-9]{1,5})?", host):
        raise ValueError("It must be a host name alone, such as school.example.com")
    return host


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
Code = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$")]
Country = Annotated[str, AfterValidator(_country)]
Destination = Annotated[str, AfterValidator(destinations.read)]
CurrencyCode = Annotated[str, AfterValidator(_currency)]
SoldIn = Annotated[money.Currency, BeforeValidator(lambda typed: str(typed).strip().upper())]
Month = Annotated[str, AfterValidator(_month)]
TimeZone = Annotated[str, AfterValidator(_time_zone)]
Host = Annotated[str, AfterValidator(_host)]
MessageKind = Literal["transactional", "announcement"]
