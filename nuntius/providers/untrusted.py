"""Values from an answer or a callback, made safe to store. Each may be of any JSON type."""

import json
import re
from collections.abc import Iterable
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

_MOST_ID_CHARACTERS = 128
_MOST_WORD_CHARACTERS = 32
# Generous, because a secret that was cut in half here could not be found and blanked later.
_MOST_DETAIL_CHARACTERS = 4000

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_INTERNATIONAL = re.compile(r"\+?([1-9][0-9]{6,14})")
_AMOUNT = re.compile(r"-?[0-9]{1,18}(\.[0-9]{1,18})?")

JsonObject = dict[str, Any]


def json_object(content: bytes) -> JsonObject:
    """Empty unless the bytes are a JSON object."""
    try:
        return as_object(json.loads(content))
    except (ValueError, RecursionError):
        return {}


def as_object(value: object) -> JsonObject:
    return value if isinstance(value, dict) else {}


def as_list(value: object) -> list[object]:
    """A lone value counts as a list of one."""
    return value if isinstance(value, list) else [value]


def identifier(value: object) -> str | None:
    """An ID is taken whole or not at all: a tidied one might name another text."""
    text = _scalar(value)
    # Even quoted, "." and ".." would move a look-up to another path.
    if text in ("", ".", "..") or len(text) > _MOST_ID_CHARACTERS or not text.isprintable():
        return None
    return text


def word(value: object) -> str:
    """A status or an error code; empty if there is none."""
    return "".join(filter(str.isprintable, _scalar(value)[:_MOST_WORD_CHARACTERS]))


def e164(value: object) -> str | None:
    digits = _INTERNATIONAL.fullmatch(_scalar(value))
    return f"+{digits[1]}" if digits else None


def moment(value: object) -> datetime | None:
    """From ISO 8601. With no offset, it is taken to be in UTC."""
    try:
        found = datetime.fromisoformat(_scalar(value))
        return found.replace(tzinfo=found.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError):
        return None


def amount(value: object) -> Decimal | None:
    text = str(value) if isinstance(value, float) else _scalar(value)
    return Decimal(text) if _AMOUNT.fullmatch(text) else None


def sentence(value: object, *, hiding: Iterable[str]) -> str:
    """An error's words, given as a string, a list of them, or a list for each field.

    They are not escaped or re-spaced, so the caller can still find a secret that they quote.
    """
    groups = value.values() if isinstance(value, dict) else [value]
    text = " ".join(each for group in groups for each in as_list(group) if isinstance(each, str))
    for secret in sorted(filter(None, hiding), key=len, reverse=True):
        text = text.replace(secret, "[hidden]")
    return _UNSTORABLE.sub("\ufffd", text[:_MOST_DETAIL_CHARACTERS])


def _scalar(value: object) -> str:
    return str(value) if type(value) in (str, int) else ""
