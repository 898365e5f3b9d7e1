"""The channels there are: five of our own, and those that other packages register."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from nuntius.client.checks.notifications import no_such_channel
from nuntius.errors import NotFound
from nuntius.providers.channels.contract import ChannelDriver, Contact
from nuntius.providers.channels.registry import DRIVERS


@dataclass(frozen=True)
class Channel:
    name: str
    label: str
    contact: Contact
    takes: tuple[str, ...]  # the parts of `Words` that it uses
    driver: type[ChannelDriver] | None = None  # none for those that Nuntius carries itself


def _driven(name: str) -> Channel:
    driver = DRIVERS[name]
    return Channel(name, driver.label, driver.contact, driver.takes, driver)


@cache
def every() -> Mapping[str, Channel]:
    found = [
        Channel("email", "E-mail", "email", ("subject", "body", "format")),
        Channel("sms", "Text", "phone", ("body",)),
        _driven("whatsapp"),
        _driven("slack"),
        Channel("inbox", "Inbox", "id", ("subject", "body")),
    ]
    ours = [channel.name for channel in found]
    found += [_driven(name) for name in DRIVERS.added if name not in ours]
    return {channel.name: channel for channel in found}


def no_such() -> str:
    return no_such_channel(every())


def find(name: str) -> Channel:
    if name not in every():
        raise NotFound(DRIVERS.why_missing(name) if name in DRIVERS.broken else no_such())
    return every()[name]
