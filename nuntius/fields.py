"""Input types that the API, the commands and the settings share.

Those that a send has are defined with the client, so that its fake can check them too.
"""

import re
from typing import Annotated

from pydantic import (
    AfterValidator,
    BeforeValidator,
)

from nuntius.client.checks.fields import Code as Code
from nuntius.client.checks.fields import Input as Input
from nuntius.client.checks.fields import InputT as InputT
from nuntius.client.checks.fields import Line as Line
from nuntius.client.checks.fields import MessageKind as MessageKind
from nuntius.client.checks.fields import NumbersAsText as NumbersAsText
from nuntius.client.checks.fields import Reference as Reference
from nuntius.client.checks.fields import TimeZone as TimeZone
from nuntius.client.checks.fields import Words as Words
from nuntius.client.checks.fields import checked as checked
from nuntius.content import destinations, money
from nuntius.content.numbers import is_country

LARGEST_COUNT = 1_000_000_000  # fits a 32-bit column

_MOST_DIGITS = 15  # well within a 64-bit column
_WHOLE_NUMBER = re.compile(r"[+-]?([0-9]+|[0-9]{1,3}((,[0-9]{3})+|(\s[0-9]{3})+))")


def whole_number(typed: str) -> int:
    """Parse a number such as 1,000. Refuse 1.000 and 1,5, which could each mean two things."""
    if not _WHOLE_NUMBER.fullmatch(number := typed.strip().replace("\N{MINUS SIGN}", "-")):
        raise ValueError("It must be a whole number, such as 500 or 1,000.")
    if len(digits := re.sub(r"[,\s]", "", number)) > _MOST_DIGITS:
        raise ValueError("It is too large.")
    return int(digits)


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


def _host(value: str) -> str:
    host = value.strip().lower().removesuffix(".")
    if len(host) > 253 or not re.fullmatch(r"[a-z0-9-]+(\.[a-z0-9-]+)*(:[0-9]{1,5})?", host):
        raise ValueError("It must be a host name alone, such as school.example.com")
    return host


Country = Annotated[str, AfterValidator(_country)]
Destination = Annotated[str, AfterValidator(destinations.read)]
CurrencyCode = Annotated[str, AfterValidator(_currency)]
SoldIn = Annotated[money.Currency, BeforeValidator(lambda typed: str(typed).strip().upper())]
Month = Annotated[str, AfterValidator(_month)]
Host = Annotated[str, AfterValidator(_host)]
