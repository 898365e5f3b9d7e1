"""Wording with `{token}` places: plain substitution, in one pass, and no template language."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

BLANK = "••••••"
LONGEST_DETAIL = 500

_PLACE = re.compile(r"\{([A-Za-z_][A-Za-z0-9_]*)\}")
_SECRET_PLACE = "\x00"  # no wording or value may hold one
_WORD_WITH_A_LINK = re.compile(r"(?<!\S)(\S*?)(https?://[^\s<>\"“”]+)(\S*)", re.IGNORECASE)
_CLOSERS = {")": "(", "]": "["}


@dataclass(frozen=True)
class Finished:
    """Filled-in wording, with its secret values held apart."""

    skeleton: str
    secrets: tuple[str, ...] = field(default=(), repr=False)

    @property
    def real(self) -> str:
        first, *rest = self.skeleton.split(_SECRET_PLACE)
        return first + "".join(
            secret + after for secret, after in zip(self.secrets, rest, strict=True)
        )

    @property
    def blanked(self) -> str:
        return self.skeleton.replace(_SECRET_PLACE, BLANK)

    def with_links_replaced(self, replace: Callable[[str], str]) -> "Finished":
        """A link that touches a secret is left as it is."""

        def swap(word: re.Match[str]) -> str:
            if _SECRET_PLACE in word[0]:
                return word[0]
            link = _without_closing_punctuation(word[2])
            return word[1] + replace(link) + word[2][len(link) :] + word[3]

        return Finished(_WORD_WITH_A_LINK.sub(swap, self.skeleton), self.secrets)


class Wording:
    def __init__(self, text: str, secret_tokens: Collection[str] = ()) -> None:
        pieces = _PLACE.split(text)
        self._literals, self.places = pieces[::2], pieces[1::2]
        self._secret_tokens = secret_tokens
        self.tokens = list(dict.fromkeys(self.places))

    def length_with(self, values: Mapping[str, str]) -> int:
        return sum(map(len, self._literals)) + sum(len(values[token]) for token in self.places)

    def fill(self, values: Mapping[str, str]) -> Finished:
        pieces, secrets = [self._literals[0]], []
        for token, literal in zip(self.places, self._literals[1:], strict=True):
            if token in self._secret_tokens:
                secrets.append(values[token])
                pieces += [_SECRET_PLACE, literal]
            else:
                pieces += [values[token], literal]
        return Finished("".join(pieces), tuple(secrets))


def fit_to_keep(said: str, secrets: Collection[str] = ()) -> str:
    """What a provider said, which may be of any length and may quote the message."""
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        said = said.replace(secret, BLANK)
    return said[:LONGEST_DETAIL]


def _without_closing_punctuation(link: str) -> str:
    """The full stop or bracket after a link belongs to the sentence."""
    unopened = {closer: link.count(closer) - link.count(it) for closer, it in _CLOSERS.items()}
    end = len(link)
    while (last := link[end - 1]) in ".,;:!?'’" or unopened.get(last, 0) > 0:
        if last in unopened:
            unopened[last] -= 1
        end -= 1
    return link[:end]
