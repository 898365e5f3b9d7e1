"""How many segments a text costs, by 3GPP TS 23.038, and how it might cost fewer."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Literal

MAX_SEGMENTS = 10

_GSM_BASIC = (
    "@£$¥èéùìòÇ\nØø\rÅåΔ_ΦΓΛΩΠΨΣΘΞÆæßÉ !\"#¤%&'()*+,-./0123456789:;<=>?"
    "¡ABCDEFGHIJKLMNOPQRSTUVWXYZÄÖÑÜ§¿abcdefghijklmnopqrstuvwxyzäöñüà"
)
_GSM_EXTENSION = "\f^{}\\[~]|€"

_OUTSIDE_GSM = re.compile(f"[^{re.escape(_GSM_BASIC + _GSM_EXTENSION)}]")
_TWO_SEPTETS = re.compile(f"[{re.escape(_GSM_EXTENSION)}]")
_TWO_UTF16_UNITS = re.compile("[\U00010000-\U0010ffff]")

_LOOKALIKES = {
    "'": "`´‘’‚‛′‹›",
    '"': "“”„‟″«»",
    "-": "\u2010\u2011\u2012\u2013\u2014\u2015\u2212•",  # hyphens, dashes, minus, bullet
    "...": "…",
    "/": "⁄∕",
    " ": "\t\u00a0\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B))),
    "\n": "\u0085\u2028\u2029",
    # The soft hyphen, zero-width spaces and direction marks.
    "": "\u00ad\u200b\u2060\ufeff\u200e\u200f\u202a\u202b\u202c\u202d\u202e",
}
_TO_PLAIN = {ord(fancy): plain for plain, group in _LOOKALIKES.items() for fancy in group}
# After an emoji or a letter of another script, a joiner changes what is shown.
_IDLE_JOINERS = re.compile("(?<![^\x00-\x7f])[\u200c\u200d]+")
_DECOMPOSED_LETTER = re.compile("[A-Za-z][\u0300-\u036f]+")
# A cent sign stands for the cedi only after "GH".
_CEDI = re.compile(r"\bGH[SC]? ?[₵¢]|₵", re.IGNORECASE)


@dataclass(frozen=True)
class Measure:
    encoding: Literal["gsm7", "ucs2"]
    segments: int
    forced_by: tuple[str, ...]  # the distinct characters that forced ucs2, in order of appearance


def measure(text: str) -> Measure:
    """Count the text exactly as given, even past MAX_SEGMENTS."""
    if forced_by := tuple(dict.fromkeys(_OUTSIDE_GSM.findall(text))):
        return Measure("ucs2", _count(text, _TWO_UTF16_UNITS, alone=70, per_part=67), forced_by)
    return Measure("gsm7", _count(text, _TWO_SEPTETS, alone=160, per_part=153), ())


def with_plain_lookalikes(text: str) -> str:
    """Swap typography for GSM characters that read the same. No letter becomes another."""
    text = _IDLE_JOINERS.sub("", text.translate(_TO_PLAIN))
    text = _DECOMPOSED_LETTER.sub(_composed_if_gsm, text)
    return _CEDI.sub("GHS", text)


def _count(text: str, two_units: re.Pattern[str], *, alone: int, per_part: int) -> int:
    pair_starts = {pair.start() + earlier for earlier, pair in enumerate(two_units.finditer(text))}
    units = len(text) + len(pair_starts)
    if units <= alone:
        return 1
    parts = packed = 0
    while packed < units:
        parts += 1
        packed += per_part
        if packed - 1 in pair_starts:  # a pair is never split, so it opens the next part
            packed -= 1
    return parts


def _composed_if_gsm(letter: re.Match[str]) -> str:
    composed = unicodedata.normalize("NFC", letter[0])
    return letter[0] if _OUTSIDE_GSM.search(composed) else composed
