"""An entry of `muted`: a channel, an event, or `event:channel`. A `*` stands for any characters."""

import re
from collections.abc import Collection
from typing import Annotated

from pydantic import AfterValidator, StringConstraints

from nuntius.notifications import channels

_LONGEST_EVENT = 64
_EVENT = re.compile(rf"[A-Za-z0-9*][A-Za-z0-9_.*-]{{0,{_LONGEST_EVENT - 1}}}")


def _able_to_match(typed: str) -> str:
    event, colon, channel = (part.strip() for part in typed.partition(":"))
    if not colon and event in channels.every():
        return event
    if colon and not (event and channel):
        raise ValueError("It needs an event before the colon and a channel after, as in absent:sms")
    if not _EVENT.fullmatch(event):
        raise ValueError(
            f"An event is up to {_LONGEST_EVENT} letters, digits, dots, hyphens and underscores,"
            " and starts with a letter or a digit"
        )
    if not colon:
        return event
    for spelling in (channel, channel.lower()):
        if any(_matches(spelling, name) for name in channels.every()):
            return entry(event, spelling)
    raise ValueError(channels.no_such())


Mute = Annotated[str, StringConstraints(max_length=130), AfterValidator(_able_to_match)]


def entry(event: str, channel: str) -> str:
    return f"{event}:{channel}"


def halves(entry: str) -> tuple[str, str]:
    """The event and the channel, which is empty if the entry has no colon."""
    event, _, channel = entry.partition(":")
    return event, channel


def is_muted(muted: Collection[str], event: str, channel: str) -> bool:
    return channel in muted or any(
        _matches(events, event) and (not on or _matches(on, channel))
        for events, on in map(halves, muted)
    )


def _matches(pattern: str, name: str) -> bool:
    """One pass, since `fnmatch` compiles each pattern."""
    if "*" not in pattern:
        return pattern == name
    first, *middle, last = pattern.split("*")
    at, end = len(first), len(name) - len(last)
    if at > end or not name.startswith(first) or not name.endswith(last):
        return False
    for part in filter(None, middle):
        if (found := name.find(part, at, end)) < 0:
            return False
        at = found + len(part)
    return True
