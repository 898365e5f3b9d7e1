"""The pages' languages. Each is one file in `words/`, named for its tag."""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from importlib.resources import files

from markupsafe import Markup, escape

from nuntius.client.checks.values import Style
from nuntius.content import locales

USUAL = "en"  # it also fills any gap in another language

_BETWEEN_WORDS = re.compile(r"[_.-]+|(?<=[a-z])(?=[A-Z])")


@dataclass(frozen=True)
class Language:
    tag: str
    dates_as: str | None

    def say(self, key: str, /, **values: object) -> Markup:
        return escape(self._find(key) or every()[USUAL][key]).format(**values)

    def event(self, name: str) -> str:
        """A product's own event has only its name, so `fee_reminder` reads as "Fee reminder"."""
        words = _BETWEEN_WORDS.sub(" ", name).split()
        plain = " ".join(it.lower() if it.istitle() else it for it in words)
        return self._find(f"events.{name}") or plain[:1].upper() + plain[1:]

    def written(self, moment: datetime, style: Style) -> str:
        return locales.written(moment, style, self.dates_as)

    def _find(self, key: str) -> str | None:
        return every()[self.tag].get(key)


def choose(locale: str | None, accepted: Iterable[tuple[str, float]]) -> Language:
    """The recipient's language if we have it, or else the first of their browser's that we have."""
    if tag := _nearest(locale):
        return Language(tag, dates_as=locale)
    asked = (_nearest(name) for name, quality in accepted if quality > 0)
    tag = next(filter(None, asked), USUAL)
    # Most phones ask for American English, whose dates would differ from the message's.
    return Language(tag, dates_as=None if tag == USUAL else tag)


@cache
def every() -> dict[str, dict[str, str]]:
    """By tag, each sentence under a key such as `answer.confirm`."""
    return {
        file.name.removesuffix(".toml"): {
            f"{section}.{key}": sentence
            for section, sentences in tomllib.loads(file.read_text("utf-8")).items()
            for key, sentence in sentences.items()
        }
        for file in (files("nuntius.unsubscribe") / "words").iterdir()
        if file.name.endswith(".toml")
    }


def _nearest(locale: str | None) -> str | None:
    ours = {tag.lower(): tag for tag in every()}
    wanted = locales.fallbacks(locale and locale[:35].lower().replace("_", "-"))
    return next((ours[tag] for tag in wanted if tag in ours), None)
