"""What every channel driver takes and gives."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Literal, Protocol

import httpx

from nuntius.client.checks.notifications import Format
from nuntius.client.checks.wording import Wording
from nuntius.providers import http_answers

# Part of this contract too, so that a channel driver needs no other.
from nuntius.providers.contract import Accepted as Accepted
from nuntius.providers.contract import Answer as Answer
from nuntius.providers.contract import NoRoute as NoRoute
from nuntius.providers.contract import NotTaken as NotTaken
from nuntius.providers.contract import Refused as Refused
from nuntius.providers.contract import Unknown as Unknown
from nuntius.providers.contract import Unreachable as Unreachable
from nuntius.providers.mail.contract import DriverSettings as DriverSettings
from nuntius.providers.mail.contract import Tested as Tested
from nuntius.providers.safe_http import NotPublic

Contact = Literal["id", "email", "phone", "slack"]

IN_PLACE_OF_NOTHING = "-"  # where a blank value would have the whole message refused


@dataclass(frozen=True)
class Words:
    """What is said on one channel, with `{token}` places. A channel uses the parts it knows."""

    body: str = ""
    subject: str = ""
    format: Format = "text"
    blocks: list[Any] | None = None
    template: str = ""
    language: str = ""
    parameters: list[str] | None = None
    components: list[Any] | None = None

    @cached_property
    def places(self) -> list[str]:
        parts = _strings_in(
            [self.subject, self.body, self.blocks, self.parameters, self.components]
        )
        return [place for part in parts for place in Wording(part).places]

    @cached_property
    def tokens(self) -> list[str]:
        return list(dict.fromkeys(self.places))


def _strings_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings_in(each)


@dataclass(frozen=True, repr=False)
class Note:
    """One notification for one person on one channel."""

    uid: str  # the same on every try
    event: str
    to: str
    words: Words
    values: Mapping[str, str]  # one for each of the tokens

    def filled(self, part: str, escape: Callable[[str], str] = str) -> str:
        wording = Wording(part)
        escaped = {
            token: escape(self.values[token]) for token in self.values.keys() & wording.places
        }
        return wording.fill(escaped).skeleton


class ChannelDriver(Protocol):
    """One instance is called from many threads at once."""

    label: ClassVar[str]
    contact: ClassVar[Contact]  # which of a person's details it writes to
    # The organisation's account. A field whose name ends in `url` must be a public address.
    settings: ClassVar[type[DriverSettings]]
    takes: ClassVar[tuple[str, ...]]  # the parts of `Words` that it uses
    per_second: ClassVar[float]
    paced_by_address: ClassVar[bool]  # or else the pace is the whole account's

    def __init__(self, settings: Any, *, allow_private: bool) -> None: ...

    def send(self, note: Note) -> Answer:
        """Make one attempt. Every failure is an answer, not an exception."""

    def test(self) -> Tested:
        """Try the account."""


def no_answer(error: httpx.HTTPError | NotPublic) -> Answer:
    """For an error from `safe_http`, when the address called is the recipient's own."""
    if isinstance(error, NotPublic):
        return Refused(str(error))
    return http_answers.no_answer("The provider", error)
