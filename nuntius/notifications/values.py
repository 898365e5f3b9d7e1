"""A notification's values: any JSON for an inbox, and written out as text for wording."""

import json
import re
from collections.abc import Mapping
from datetime import date, datetime, time
from functools import lru_cache
from typing import Annotated, Any, NamedTuple, get_args
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, Field, TypeAdapter

from nuntius.content import locales
from nuntius.content.locales import Style
from nuntius.fields import TimeZone

MOST_CHARACTERS = 32_000
DEEPEST = 12

_STYLES: dict[str, Style] = {f"${style}": style for style in get_args(Style)}
_YEARS = range(1900, 3000)
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")
_time_zone: TypeAdapter[str] = TypeAdapter(TimeZone)


class Reader(NamedTuple):
    locale: str | None
    timezone: str


def moment(style: Style, at: datetime, timezone: str | None = None) -> dict[str, str]:
    """A value that is written in each recipient's locale, and in this zone or else theirs."""
    return {f"${style}": at.isoformat()} | ({"timezone": timezone} if timezone else {})


def as_text(value: object, reader: Reader) -> str | None:
    """None for what wording cannot hold: null, a list, or an object that is not a moment."""
    if isinstance(value, str):
        return printable(value)
    if isinstance(value, int | float):
        return json.dumps(value)
    if isinstance(value, dict) and (key := next(filter(value.__contains__, _STYLES), None)):
        if value.keys() - {key, "timezone"} or not value.get("timezone", True):
            raise ValueError
        return _written(key, str(value[key]), value.get("timezone"), reader)
    return None


@lru_cache(maxsize=256)  # a crowd shares its long values
def printable(text: str) -> str:
    return _CONTROL.sub("", text)


def with_moments_written(values: Mapping[str, Any], reader: Reader) -> dict[str, Any]:
    return {
        name: (isinstance(value, dict) and as_text(value, reader)) or value
        for name, value in values.items()
    }


@lru_cache(maxsize=1024)  # a crowd is told of the same few moments
def _written(key: str, typed: str, timezone: str | None, reader: Reader) -> str:
    if timezone is not None:
        _time_zone.validate_python(timezone)
    at, zone = _moment_in(key, typed), ZoneInfo(timezone or reader.timezone)
    return locales.written(at.astimezone(zone) if at.tzinfo else at, _STYLES[key], reader.locale)


def _moment_in(key: str, typed: str) -> datetime:
    if key == "$date" and len(typed) == len("2027-03-29"):
        return datetime.combine(date.fromisoformat(typed), time())
    at = datetime.fromisoformat(typed)
    if at.tzinfo is None or at.year not in _YEARS:
        raise ValueError
    return at


def _moments_are_readable(values: dict[str, Any]) -> dict[str, Any]:
    for name, value in values.items():
        try:
            if isinstance(value, dict):
                as_text(value, Reader(None, "UTC"))
        except (ValueError, KeyError, TypeError, OSError):
            example = '{"$date": "2027-03-29T09:00:00Z", "timezone": "Europe/London"}'
            raise ValueError(f"{name[:64]!r} must be a moment such as {example}") from None
    return values


def within_limits(value: Any) -> Any:
    if _depth(value) > DEEPEST:
        raise ValueError(f"It may be nested {DEEPEST} deep at most")
    try:
        length = len(json.dumps(value, ensure_ascii=False, allow_nan=False))
    except ValueError:
        raise ValueError("It holds NaN or Infinity, which JSON does not have") from None
    if length > MOST_CHARACTERS:
        raise ValueError(f"It may be {MOST_CHARACTERS:,} characters of JSON at most")
    return value


def _depth(value: object) -> int:
    if not isinstance(value, list | dict):
        return 0
    return 1 + max(map(_depth, value.values() if isinstance(value, dict) else value), default=0)


JsonObject = Annotated[dict[str, Any], AfterValidator(within_limits)]
Values = Annotated[JsonObject, Field(max_length=100), AfterValidator(_moments_are_readable)]
