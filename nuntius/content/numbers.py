"""From what a person or a spreadsheet typed to E.164. Anything doubtful is refused."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import phonenumbers
from babel import Locale
from phonenumbers import (
    NumberParseException,
    PhoneMetadata,
    PhoneNumber,
    PhoneNumberFormat,
    PhoneNumberType,
    ValidationResult,
)

from nuntius.client.checks.dialling import BadNumber as BadNumber
from nuntius.client.checks.dialling import digits_of as digits_of
from nuntius.client.checks.dialling import to_dial
from nuntius.content import plain_numbers

_PARSE_FAULTS = {
    NumberParseException.TOO_SHORT_AFTER_IDD: "too_short",
    NumberParseException.TOO_SHORT_NSN: "too_short",
    NumberParseException.TOO_LONG: "too_long",
}
_LENGTH_FAULTS = {
    ValidationResult.IS_POSSIBLE_LOCAL_ONLY: "too_short",
    ValidationResult.TOO_SHORT: "too_short",
    ValidationResult.TOO_LONG: "too_long",
}

_MOST_CHARACTERS = 100
_USUAL_NATIONAL_DIGITS = 10
# Some numbering plans, such as North America's, do not tell mobiles from landlines.
_TAKES_TEXTS = (PhoneNumberType.MOBILE, PhoneNumberType.FIXED_LINE_OR_MOBILE)

_E164 = re.compile(r"\+[1-9][0-9]{1,14}")


@dataclass(frozen=True)
class Number:
    e164: str
    country: str  # ISO 3166 region


def is_country(code: str) -> bool:
    """Whether this is an upper-case ISO 3166 region with a numbering plan."""
    return code in phonenumbers.SUPPORTED_REGIONS


def country_name(code: str) -> str:
    return str(Locale("en").territories.get(code, code))


def country_of(e164: str) -> str:
    """Of a number that `normalise` gave. Parsing is slow, and only a shared code needs it."""
    for digits in (1, 2, 3):
        regions = phonenumbers.region_codes_for_country_code(int(e164[1 : 1 + digits]))
        if len(regions) == 1:
            return regions[0]
    return phonenumbers.region_code_for_number(phonenumbers.parse(e164)) or ""


def normalise(typed: str, country: str | None, *, strict: bool = False) -> Number:
    """Read one mobile number, taking a national form as `country`'s. Strict takes E.164 only."""
    if len(typed) > _MOST_CHARACTERS:
        raise BadNumber("too_long")
    if strict and not _E164.fullmatch(typed):
        raise BadNumber("not_e164")
    plain = plain_numbers.read(typed, country)
    number = Number(*plain) if plain else _first_valid(to_dial(typed), country)
    if strict and number.e164 != typed:
        raise BadNumber("not_e164")
    return number


def readings(typed: str, countries: Collection[str]) -> set[str]:
    """Each mobile number that it could be, in E.164, when its country is one of several."""
    found, faults = set(), []
    for country in sorted(countries) or [""]:
        try:
            found.add(normalise(typed, country or None).e164)
        except BadNumber as fault:
            faults.append(fault)
    if not found:
        raise faults[0]
    return found


def ending(number: str) -> str:
    """The last digits, which every way of writing the number shares."""
    return number[-8:]


def _first_valid(dialled: str, country: str | None) -> Number:
    faults = []
    for reading in _readings(dialled, country):
        try:
            parsed = phonenumbers.parse(reading, country)
        except NumberParseException as error:
            faults.append(_PARSE_FAULTS.get(error.error_type, "invalid"))
            continue
        kind = phonenumbers.number_type(parsed)
        if kind == PhoneNumberType.UNKNOWN:
            faults.append(_why_invalid(parsed))
            continue
        region = phonenumbers.region_code_for_number(parsed) or ""
        if kind not in _TAKES_TEXTS or not is_country(region):
            raise BadNumber("not_mobile")
        return Number(phonenumbers.format_number(parsed, PhoneNumberFormat.E164), region)
    raise BadNumber(faults[0] if faults else "needs_country")


def _readings(dialled: str, country: str | None) -> Iterator[str]:
    """What the digits may mean, likeliest first."""
    if dialled.startswith("+"):
        yield dialled
        return
    if country:
        yield dialled
    if dialled.startswith("00"):
        yield "+" + dialled[2:]
    # Restore a lost plus only if there are too many digits for a mistyped national number, since
    # one extra digit can spell a foreign number.
    elif not dialled.startswith("0") and len(dialled) > _most_national_digits(country) + 1:
        yield "+" + dialled


def _most_national_digits(country: str | None) -> int:
    plan = PhoneMetadata.metadata_for_region(country) if country else None
    lengths = plan.mobile.possible_length if plan and plan.mobile else ()
    return max(lengths, default=_USUAL_NATIONAL_DIGITS)


def _why_invalid(parsed: PhoneNumber) -> str:
    length = phonenumbers.is_possible_number_for_type_with_reason(parsed, PhoneNumberType.MOBILE)
    return _LENGTH_FAULTS.get(length, "invalid")
