"""Finds a driver by name: ours first, then those that other packages register."""

from functools import cache
from importlib.metadata import entry_points

from nuntius.providers.sms.arkesel import Arkesel
from nuntius.providers.sms.contract import TextDriver
from nuntius.providers.sms.log import Log
from nuntius.providers.sms.sailup import Sailup
from nuntius.providers.sms.twilio import Twilio

ENTRY_POINT_GROUP = "nuntius.text_drivers"

_BUILT_IN: dict[str, type[TextDriver]] = {
    "arkesel": Arkesel,
    "log": Log,
    "sailup": Sailup,
    "twilio": Twilio,
}


# Both are cached, since reading entry points opens a file for every installed package.
@cache
def driver_names() -> list[str]:
    return sorted(_BUILT_IN.keys() | entry_points(group=ENTRY_POINT_GROUP).names)


@cache
def driver_class(name: str) -> type[TextDriver]:
    """Raises KeyError if there is no such driver."""
    if name in _BUILT_IN:
        return _BUILT_IN[name]
    added: type[TextDriver] = entry_points(group=ENTRY_POINT_GROUP)[name].load()
    return added
