"""What a notification's values may be: any JSON, in which some objects stand for a moment."""

import json
from datetime import date, datetime, time
from functools import lru_cache
from typing import Annotated, Any, Literal, NamedTuple, get_args

from pydantic import AfterValidator, Field, TypeAdapter

from .fields import TimeZone

Style = Literal["date", "time", "datetime"]

MOST_CHARACTERS = 32_000
DEEPEST = 12

_STYLES: dict[str, Style] = {f"${style}": style for style in get_args(Style)}
_YEARS = range(1900, 3000)
_time_zone: TypeAdapter[str] = TypeAdapter(TimeZone)


class GivenMoment(NamedTuple):
    style: Style
    at: datetime
    timezone: str | None


def moment_in(value: object) -> GivenMoment | None:
    """None unless it is an object with a key such as `$date`. Raises if that cannot be read."""
    if not (isinstance(value, dict) and (key := next(filter(value.__contains__, _STYLES), None))):
        return None
    if value.keys() - {key, "timezone"} or not value.get("timezone", True):
        raise ValueError
    return _moment(key, str(value[key]), value.get("timezone"))


@lru_cache(maxsize=1024)  # a notification's recipients share the same few moments
def _moment(key: str, typed: str, timezone: str | None) -> GivenMoment:
    if timezone is not None:
        _time_zone.validate_python(timezone)
    return GivenMoment(_STYLES[key], _time_in(key, typed), timezone)


def _time_in(key: str, typed: str) -> datetime:
    if key == "$date" and len(typed) == len("2027-03-29"):
        return datetime.combine(date.fromisoformat(typed), time())
    at = datetime.fromisoformat(typed)
    if at.tzinfo is None or at.year not in _YEARS:
        raise ValueError
    return at


def _moments_are_readable(values: dict[str, Any]) -> dict[str, Any]:
    for name, value in values.items():
        try:
            moment_in(value)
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
