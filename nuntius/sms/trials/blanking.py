"""Making a provider's words fit to pass on. They may quote a number, an account's ID or a key."""

import json
import re
from base64 import b64encode
from collections.abc import Iterable
from typing import Self
from urllib.parse import quote, quote_plus, unquote, urlsplit

from nuntius.client.checks.wording import fit_to_keep
from nuntius.dispatch import credentials
from nuntius.providers.sms.contract import Report
from nuntius.providers.sms.registry import DRIVERS
from nuntius.sms import providers
from nuntius.sms.trials.records import Trial

_HIDDEN = "[hidden]"
_SHORTEST_SETTING = 3  # or a setting such as "1" would be blanked out of every status code

_BETWEEN_DIGITS = r"(?:[\s.,()/_\u200b-\u2015\u2212-]|%20|%2[89]|\+){0,3}"
_PLUS = r"(?:\+|%2B)?\(?"
# Six digits are an error code at some providers, so a number so short is known by its last ones.
_ANY_NUMBER = rf"{_PLUS}\d(?:{_BETWEEN_DIGITS}\d){{6,}}"
# A key or an ID in an encoding that we did not foresee, or most of one.
_ANY_TOKEN = r"(?=[A-Za-z+/_-]{0,200}\d)[A-Za-z0-9+/_-]{20,}=*"


class Blanker:
    def __init__(self, settings: Iterable[str], last_digits: str) -> None:
        spellings = {each for value in settings for each in _spellings(value)}
        known = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
        ours = rf"{_PLUS}(?:\d{_BETWEEN_DIGITS})+{_BETWEEN_DIGITS.join(last_digits)}"
        patterns = filter(None, (known, _ANY_TOKEN, _ANY_NUMBER, ours))
        self._patterns = [re.compile(each, re.IGNORECASE) for each in patterns]

    @classmethod
    def of(cls, trial: Trial) -> Self:
        account = providers.as_they_stand()[trial.account]
        address = urlsplit(account.base_url or "")
        signing_in = (unquote(each) for each in (address.username, address.password) if each)
        fields = DRIVERS[account.driver].fields if account.driver in DRIVERS else ()
        ordinary_words = {choice for field in fields for choice in field.choices}
        settings = set(credentials.readable(account.sealed_settings).values()) - ordinary_words
        return cls([*settings, *signing_in], trial.last_digits)

    def words(self, said: str) -> str:
        for pattern in self._patterns:
            said = pattern.sub(_HIDDEN, said)
        return fit_to_keep(said)

    def status(self, report: Report) -> str:
        code = f", code {report.error_code}" if report.error_code else ""
        return self.words(f"{report.word}{code}")


def _spellings(value: str) -> set[str]:
    if len(value) < _SHORTEST_SETTING:
        return set()
    in_base64 = b64encode(value.encode()).decode().rstrip("=")
    in_json = json.dumps(value)[1:-1]
    escaped = {quote(value, safe=""), quote_plus(value), in_json, in_json.replace("/", "\\/")}
    return {value, in_base64, value.encode().hex(), *escaped}
