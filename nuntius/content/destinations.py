"""A destination is a prefix such as +23324, a country such as GH, or `any`."""

from collections.abc import Mapping
from functools import cache
from typing import Generic, TypeVar

import phonenumbers

from nuntius.content.numbers import country_name, digits_of, is_country

ANY = "any"

_MOST_CHARACTERS = 100
_MOST_DIGITS = 15  # in E.164

ValueT = TypeVar("ValueT")


class ByDestination(Generic[ValueT]):
    """The longest prefix wins, then the country, then `any`."""

    def __init__(self, values: Mapping[str, ValueT]) -> None:
        self.values = values
        self._lengths = sorted({len(it) for it in values if is_prefix(it)}, reverse=True)

    def closest(self, number: str, country: str) -> ValueT | None:
        values = self.values
        for length in self._lengths:
            if (prefix := number[:length]) in values:
                return values[prefix]
        return values[country] if country in values else values.get(ANY)


def is_prefix(destination: str) -> bool:
    return destination.startswith("+")


def read(typed: str) -> str:
    """A country may be given by its English name too. Raises ValueError."""
    words = " ".join(typed[:_MOST_CHARACTERS].split())
    if words.lower() == ANY:
        return ANY
    if dialled := digits_of(words):
        return _prefix(dialled)
    if is_country(words.upper()):
        return words.upper()
    if code := _codes_by_name().get(_folded(words)):
        return code
    raise ValueError("It must be a prefix such as +23324, a country such as GH, or any.")


def in_words(destination: str) -> str:
    if destination == ANY:
        return "Any number"
    if is_prefix(destination):
        return f"Numbers starting {destination}"
    return f"{country_name(destination)} ({destination})"


def closest_first(destination: str) -> tuple[bool, bool, str]:
    """A key that sorts prefixes, then countries, then `any`."""
    return destination == ANY, not is_prefix(destination), in_words(destination)


def countries_under(prefix: str) -> tuple[str, ...]:
    """Those that share its country code."""
    return phonenumbers.region_codes_for_country_code(int(_country_code(prefix[1:]) or 0))


def _prefix(dialled: str) -> str:
    # Without its plus, Ghana's 020 could not be told from Egypt's +20.
    if not dialled.startswith(("+", "00")):
        raise ValueError("Start a prefix with + and the country code, as in +23324.")
    digits = dialled[1:] if dialled.startswith("+") else dialled[2:]
    if (code := _country_code(digits)) is None:
        raise ValueError("A prefix must start with a whole country code, such as +233.")
    if len(digits) > _MOST_DIGITS:
        raise ValueError(f"A prefix has {_MOST_DIGITS} digits at most.")
    national = digits.removeprefix(code)
    region = phonenumbers.region_code_for_country_code(int(code))
    if phonenumbers.ndd_prefix_for_region(region, True) == "0":  # as in +233 (0)24
        national = national.removeprefix("0")
    return f"+{code}{national}"


def _country_code(digits: str) -> str | None:
    starts = (digits[:length] for length in (1, 2, 3) if digits[:1] not in ("", "0"))
    return next((it for it in starts if int(it) in phonenumbers.COUNTRY_CODE_TO_REGION_CODE), None)


@cache
def _codes_by_name() -> dict[str, str]:
    return {_folded(country_name(code)): code for code in phonenumbers.SUPPORTED_REGIONS}


def _folded(name: str) -> str:
    return name.casefold().replace("’", "'").replace("&", "and")
