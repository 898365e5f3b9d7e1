"""From what a person typed to one address and its name. The address itself is not checked."""

import re
from dataclasses import dataclass

from .characters import trimmed

LONGEST_NAME = 64

_MOST_CHARACTERS = 500
_SPACES = re.compile(r"[^\S\r\n]+")
_NAMED = re.compile(r"([^<>@]*)<([^<>]*)>")


class BadAddress(ValueError):
    """The message says what is wrong."""


@dataclass(frozen=True)
class Mailbox:
    address: str
    name: str | None = None

    def __str__(self) -> str:
        return f"{self.name} <{self.address}>" if self.name else self.address


def unwrapped(typed: str) -> Mailbox:
    """Takes `ama@example.com`, `Ama <ama@example.com>` or `mailto:ama@example.com`."""
    text, name = trimmed(typed), None
    if not text:
        raise BadAddress("The address is missing.")
    if len(text) > _MOST_CHARACTERS:
        raise BadAddress("The address is too long.")
    if text.count("@") > 1:
        raise BadAddress("This looks like more than one address. Give one address only.")
    if named := _NAMED.fullmatch(text):
        name = _SPACES.sub(" ", trimmed(named[1])).strip(' "')[:LONGEST_NAME] or None
        text = trimmed(named[2])
    if not (text + (name or "")).isprintable():
        raise BadAddress("The address holds a line break or an invisible character.")
    return Mailbox(text.lower().removeprefix("mailto:"), name)
