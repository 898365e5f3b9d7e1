"""Wording that is still being written: how it would read, and what it would cost."""

import unicodedata
from collections.abc import Mapping
from typing import NamedTuple

from nuntius.blocklist import preference_links
from nuntius.client.checks import segments
from nuntius.client.checks.texts import MOST_CHARACTERS, MOST_PLACES
from nuntius.client.checks.wording import TextWording

LONGEST_EXAMPLE = 200
MOST_NAMED = 8


class Character(NamedTuple):
    shown: str  # empty for one that cannot be seen
    name: str


class Draft:
    """A token with no example is counted as its own name, which no real value need match."""

    def __init__(self, text: str, examples: Mapping[str, str] | None = None) -> None:
        self._wording = TextWording(_readable(text, MOST_CHARACTERS))
        self.tokens = self._wording.tokens[:MOST_PLACES]
        self.too_many_places = len(self._wording.places) > MOST_PLACES
        usable = {} if self.too_many_places else dict(examples or {})
        if preference_links.TOKEN in self.tokens and not usable.get(preference_links.TOKEN):
            usable[preference_links.TOKEN] = preference_links.example()
        self.examples = {
            token: _readable(usable.get(token, ""), LONGEST_EXAMPLE)
            for token in self._wording.tokens
        }
        values = {token: example or token for token, example in self.examples.items()}
        self.finished = self._wording.fill(values).evened().real
        self.measure = segments.measure(self.finished)
        self.too_long = self.measure.segments > segments.MAX_SEGMENTS

    def pieces(self) -> list[tuple[str, bool]]:
        """The text in order, each piece with whether it stands for a token."""
        fenced = {token: f"\x00{example or token}\x00" for token, example in self.examples.items()}
        pieces = self._wording.fill(fenced).skeleton.split("\x00")
        return [(piece, place % 2 == 1) for place, piece in enumerate(pieces) if piece]

    def costly_characters(self) -> list[Character]:
        return [
            Character(
                each if each.isprintable() else "",
                unicodedata.name(each, f"U+{ord(each):04X}").lower(),
            )
            for each in self.measure.forced_by[:MOST_NAMED]
        ]


def _readable(typed: str, longest: int) -> str:
    return typed[:longest].replace("\x00", "")
