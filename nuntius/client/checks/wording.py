"""Wording with `{token}` places: plain substitution, in one pass, and no template language."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

from . import characters, segments

BLANK = "••••••"
LONGEST_DETAIL = 500

_PLACE = re.compile(r"\{([A-Za-z_][A-Za-z0-9_]*)\}")
_BRACES = re.compile(r"(\{\{[^{}\n]+\}\}|\{[^{}\n]+\})")
_NAME = re.compile(r"(?=.*[^\W\d])[\w '’./()-]+")
_LONE_BRACE = re.compile(r"[^\s{}]{0,20}[{}]\S{0,20}")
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

    def evened(self) -> "Finished":
        """With plain look-alikes for typography, if the text then fits the cheap GSM alphabet.

        Links and secrets must work character for character, so they are left as they are.
        """
        if segments.fits_gsm(self.skeleton) and "\r" not in self.skeleton:
            return self
        plain = Finished(_outside_links(_plain, self.skeleton), self.secrets)
        if segments.fits_gsm(plain.real):
            return plain
        return Finished(_outside_links(characters.canonical, self.skeleton), self.secrets)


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


class TextWording(Wording):
    """A text's wording, where braces are also taken as people type them.

    Braces around a name, such as `{Parent name}` or `{{amount}}`, are tokens, which need a value.
    Any others, such as `{1}`, are filled if a value has that name, and otherwise stay as they are.
    """

    def __init__(self, text: str, secret_tokens: Collection[str] = ()) -> None:
        super().__init__(text, secret_tokens)
        pieces = _BRACES.split(text)
        self._literals, typed = pieces[::2], pieces[1::2]
        self.places = [each.strip("{}").strip() for each in typed]
        self.as_typed = dict(zip(self.places, typed, strict=True))
        self.tokens = [name for name in self.as_typed if _NAME.fullmatch(name)]

    @property
    def lone_braces(self) -> list[str]:
        """Each with the word that it touches."""
        return [found for literal in self._literals for found in _LONE_BRACE.findall(literal)]

    def length_with(self, values: Mapping[str, str]) -> int:
        return super().length_with({**self.as_typed, **values})

    def fill(self, values: Mapping[str, str]) -> Finished:
        return super().fill({**self.as_typed, **values})


def with_plain_braces(text: str) -> str:
    """`{{ amount }}`, as template languages have it, becomes `{amount}`."""

    def plain(found: re.Match[str]) -> str:
        place = "{" + found[0].strip("{}").strip() + "}"
        return place if _PLACE.fullmatch(place) else found[0]

    return _BRACES.sub(plain, text)


def fit_to_keep(said: str, secrets: Collection[str] = ()) -> str:
    """What a provider said, which may be of any length and may quote the message."""
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        said = said.replace(secret, BLANK)
    return said[:LONGEST_DETAIL]


def _plain(text: str) -> str:
    return characters.with_plain_lookalikes(characters.canonical(text))


def _outside_links(change: Callable[[str], str], text: str) -> str:
    pieces, done = [], 0
    for word in _WORD_WITH_A_LINK.finditer(text):
        link = _without_closing_punctuation(characters.trimmed(word[2]))
        pieces += [change(text[done : word.start(2)]), link]
        done = word.start(2) + len(link)
    return "".join(pieces) + change(text[done:])


def _without_closing_punctuation(link: str) -> str:
    """The full stop or bracket after a link belongs to the sentence."""
    unopened = {closer: link.count(closer) - link.count(it) for closer, it in _CLOSERS.items()}
    end = len(link)
    while (last := link[end - 1]) in ".,;:!?'’" or unopened.get(last, 0) > 0:
        if last in unopened:
            unopened[last] -= 1
        end -= 1
    return link[:end]
