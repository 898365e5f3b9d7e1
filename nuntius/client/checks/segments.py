"""A text's segments, by 3GPP TS 23.038: how many it costs, and what each holds."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

MAX_SEGMENTS = 10

_GSM_BASIC = (
    "@£$¥èéùìòÇ\nØø\rÅåΔ_ΦΓΛΩΠΨΣΘΞÆæßÉ !\"#¤%&'()*+,-./0123456789:;<=>?"
    "¡ABCDEFGHIJKLMNOPQRSTUVWXYZÄÖÑÜ§¿abcdefghijklmnopqrstuvwxyzäöñüà"
)
_GSM_EXTENSION = "\f^{}\\[~]|€"
_ESCAPE = "\x1b"  # it is not a character, but says that the next code is in the extension
_CODES = {
    **{it: chr(n + (n >= ord(_ESCAPE))) for n, it in enumerate(_GSM_BASIC)},
    **{it: _ESCAPE + code for it, code in zip(_GSM_EXTENSION, "\n\x14()/<=>@e", strict=True)},
}
_TO_CODES = str.maketrans(_CODES)
_CHARACTERS = {code: character for character, code in _CODES.items()}
_ONE_CODE = re.compile(f"{_ESCAPE}?.", re.DOTALL)

_OUTSIDE_GSM = re.compile(f"[^{re.escape(_GSM_BASIC + _GSM_EXTENSION)}]")
_TWO_SEPTETS = re.compile(f"[{re.escape(_GSM_EXTENSION)}]")
_TWO_UTF16_UNITS = re.compile("[\U00010000-\U0010ffff]")


@dataclass(frozen=True)
class Measure:
    encoding: Literal["gsm7", "ucs2"]
    segments: int
    forced_by: tuple[str, ...]  # the distinct characters that forced ucs2, in order of appearance


def measure(text: str) -> Measure:
    """Count the text exactly as given, even past MAX_SEGMENTS."""
    forced_by = tuple(dict.fromkeys(_OUTSIDE_GSM.findall(text)))
    return Measure("ucs2" if forced_by else "gsm7", len(_ends(text, not forced_by)), forced_by)


def split(text: str) -> list[str]:
    """Split a text into the same segments that `measure` counts."""
    return [text[start:end] for start, end in pairwise([0, *_ends(text, fits_gsm(text))])]


def fits_gsm(text: str) -> bool:
    return not _OUTSIDE_GSM.search(text)


def to_gsm(text: str) -> bytes:
    """An octet for each septet, unpacked. The text must fit."""
    return text.translate(_TO_CODES).encode("ascii")


def from_gsm(octets: bytes) -> str:
    """As a phone does, it reads a code that the extension lacks from the basic table."""
    codes = _ONE_CODE.findall(octets.decode("latin-1"))
    return "".join(_CHARACTERS.get(it) or _CHARACTERS.get(it[-1], "\ufffd") for it in codes)


def _ends(text: str, is_gsm: bool) -> list[int]:
    """Where each segment ends, in characters."""
    two_units, alone, per_part = (_TWO_SEPTETS, 160, 153) if is_gsm else (_TWO_UTF16_UNITS, 70, 67)
    pair_starts = [pair.start() + earlier for earlier, pair in enumerate(two_units.finditer(text))]
    units = len(text) + len(pair_starts)
    if units <= alone:
        return [len(text)]
    ends, packed = [], 0
    while packed < units:
        packed = min(packed + per_part, units)
        pairs = bisect_left(pair_starts, packed - 1)
        if pair_starts[pairs : pairs + 1] == [packed - 1]:
            packed -= 1  # a pair is never split, so it opens the next part
        ends.append(packed - pairs)
    return ends
