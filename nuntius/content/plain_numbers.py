"""A quick reading of a mobile number in its usual form. The full parser takes ten times as long.

Each pattern is made from the parser's own numbering plan, and matches only what the parser would
read the same way. Whatever it does not match is left to the parser.
"""

import re
from functools import cache

from phonenumbers import COUNTRY_CODE_TO_REGION_CODE, PhoneMetadata

# A number that is also one of these kinds is not a mobile.
_SERVICES = (
    *("premium_rate", "toll_free", "shared_cost", "voip"),
    *("personal_number", "pager", "uan", "voicemail"),
)
_MAIN_COUNTRY = {f"+{code}": regions[0] for code, regions in COUNTRY_CODE_TO_REGION_CODE.items()}


def read(typed: str, country: str | None) -> tuple[str, str] | None:
    """The number in E.164, and its country. A national form is taken as `country`'s."""
    if typed.startswith("+"):
        country = next(filter(None, (_MAIN_COUNTRY.get(typed[:end]) for end in (2, 3, 4))), None)
    if country and (plan := _plan_of(country)):
        calling_code, pattern = plan
        if found := pattern.fullmatch(typed):
            return calling_code + found["national"], country
    return None


@cache
def _plan_of(country: str) -> tuple[str, re.Pattern[str]] | None:
    """None if the country borrows another's calling code, or rewrites numbers as it dials them."""
    plan = PhoneMetadata.metadata_for_region(country)
    if not (plan and plan.mobile and plan.general_desc) or plan.national_prefix_transform_rule:
        return None
    code = plan.country_code
    if _MAIN_COUNTRY[f"+{code}"] != country:
        return None
    services = (getattr(plan, kind) for kind in _SERVICES)
    any_service = "|".join(it.national_number_pattern or "" for it in services if it)
    any_length = "|".join(f".{{{length}}}" for length in plan.mobile.possible_length)
    # In order: the calling code, or nothing that looks like one; the national prefix if it is
    # there; then digits that are this country's, valid, of a mobile's length, and no service's.
    pattern = rf"""
        (?: \+{code} | (?! {plan.international_prefix} | {code} ) )
        (?> (?:{plan.national_prefix_for_parsing or ""})? )
        (?= {plan.leading_digits or ""} )
        (?= (?:{plan.general_desc.national_number_pattern})$ )
        (?= (?:{any_length})$ )
        (?! (?:{any_service})$ )
        (?P<national> {plan.mobile.national_number_pattern} )
    """
    return f"+{code}", re.compile(pattern, re.VERBOSE | re.ASCII)
