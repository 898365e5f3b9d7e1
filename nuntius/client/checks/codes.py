"""The rules that keep anyone from getting free wording out of a company-paid code."""

import re
from collections.abc import Collection, Iterator, Mapping
from datetime import datetime

from .problems import Invalid


def problems(values: Mapping[str, str], hosts: Collection[str]) -> Iterator[tuple[str, str]]:
    for token, value in values.items():
        place = f"values.{token}"[:200]
        if token == "code" and not re.fullmatch(r"[0-9]{4,8}", value):
            yield place, "A code is 4 to 8 digits."
        elif token == "minutes" and not (re.fullmatch(r"[0-9]{1,4}", value) and int(value)):
            yield place, "Minutes are digits, from 1 to 9999."
        elif token == "host" and not (value.isascii() and value.lower() in hosts):
            yield place, "It must be one of this product's live hosts for the organisation."
        elif token not in {"code", "minutes", "host"}:
            yield place, "A company-paid template takes only code, minutes and host."


def require_at_once(send_at: datetime | None) -> None:
    if send_at:
        raise Invalid(("send_at", "A code goes at once or not at all."))
