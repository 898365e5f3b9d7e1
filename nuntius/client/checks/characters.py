"""Evening out characters that people cannot tell apart, or cannot see at all."""

import re
import unicodedata
from functools import lru_cache

_LOOKALIKES = {
    "'": "´ʼ‘’‚‛′‹›",
    '"': "“”„‟″«»",
    "-": "\N{MINUS SIGN}•",
    "...": "…",
    "/": "⁄∕",
    "Δ": "\N{INCREMENT}",
    " ": "\t",
    "\n": "\u0085\u2028\u2029",
}
_PLAIN = {fancy: plain for plain, group in _LOOKALIKES.items() for fancy in group}
_PLAIN_BY_CATEGORY = {"Zs": " ", "Pd": "-", "Cf": ""}  # spaces, dashes and invisible marks
_NOT_ASCII = re.compile(r"[^\x20-\x7e\n]")
_BACKTICK_IN_A_WORD = re.compile(r"(?<=[A-Za-z])`(?=[A-Za-z])")
# A cent sign stands for the cedi only after "GH".
_CEDI = re.compile(r"\bGH[SC]? ?[₵¢]|₵", re.IGNORECASE)


def trimmed(text: str) -> str:
    """Without the spaces and invisible marks that pasting leaves around it."""
    if text.isascii():
        return text.strip()
    unseen = (each for each in set(text) if each.isspace() or unicodedata.category(each) == "Cf")
    return text.strip("".join(unseen))


def canonical(text: str) -> str:
    """One spelling for each accented letter, and for the end of a line."""
    return unicodedata.normalize("NFC", text.replace("\r\n", "\n"))


def with_plain_lookalikes(text: str) -> str:
    """Swap typography for plain characters that read the same. No letter becomes another."""
    text = _NOT_ASCII.sub(lambda found: _plain(found[0]), text)
    return _CEDI.sub("GHS", _BACKTICK_IN_A_WORD.sub("'", text))


@lru_cache(maxsize=1024)
def _plain(character: str) -> str:
    if character in _PLAIN:
        return _PLAIN[character]
    category = unicodedata.category(character)
    if category in _PLAIN_BY_CATEGORY:
        return _PLAIN_BY_CATEGORY[category]
    # Wide and bold forms, and ligatures. Not fractions or powers: 1½ is not 11/2.
    form = unicodedata.decomposition(character).partition(" ")[0]
    if form in {"<wide>", "<font>"} or (form == "<compat>" and category in {"Ll", "Lu"}):
        decomposed = unicodedata.normalize("NFKC", character)
        return decomposed if decomposed.isascii() else character
    return character
