"""A notification's values: any JSON for an inbox, and written out as text for wording."""

import json
import re
from collections.abc import Mapping
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from nuntius.client.checks.values import GivenMoment, Style, moment_in
from nuntius.content import locales

_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")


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
    if found := moment_in(value):
        return _written(found, reader)
    return None


@lru_cache(maxsize=256)  # a notification's recipients share its long values
def printable(text: str) -> str:
    return _CONTROL.sub("", text)


def with_moments_written(values: Mapping[str, Any], reader: Reader) -> dict[str, Any]:
    return {
        name: (isinstance(value, dict) and as_text(value, reader)) or value
        for name, value in values.items()
    }


@lru_cache(maxsize=1024)  # a notification's recipients share the same few moments
def _written(given: GivenMoment, reader: Reader) -> str:
    at, zone = given.at, ZoneInfo(given.timezone or reader.timezone)
    return locales.written(at.astimezone(zone) if at.tzinfo else at, given.style, reader.locale)
