"""The channels there are: five of our own, and those that other packages register."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points

from nuntius.errors import NotFound
from nuntius.providers.channels.contract import ChannelDriver, Contact
from nuntius.providers.channels.slack import Slack
from nuntius.providers.channels.whatsapp import WhatsApp

ENTRY_POINT_GROUP = "nuntius.channels"


@dataclass(frozen=True)
class Channel:
    name: str
    label: str
    contact: Contact
    takes: tuple[str, ...]  # the parts of `Words` that it uses
    driver: type[ChannelDriver] | None = None  # none for those that Nuntius carries itself


def _driven(name: str, driver: type[ChannelDriver]) -> Channel:
    return Channel(name, driver.label, driver.contact, driver.takes, driver)


@cache  # reading entry points opens a file for every installed package
def every() -> Mapping[str, Channel]:
    found = [
        Channel("email", "E-mail", "email", ("subject", "body", "format")),
        Channel("sms", "Text", "phone", ("body",)),
        _driven("whatsapp", WhatsApp),
        _driven("slack", Slack),
        Channel("inbox", "Inbox", "id", ("subject", "body")),
    ]
    ours = [channel.name for channel in found]
    added = entry_points(group=ENTRY_POINT_GROUP)
    found += [_driven(each.name, each.load()) for each in added if each.name not in ours]
    return {channel.name: channel for channel in found}


def no_such() -> str:
    return f"There is no such channel. There are: {', '.join(every())}."


def find(name: str) -> Channel:
    if name not in every():
        raise NotFound(no_such())
    return every()[name]
