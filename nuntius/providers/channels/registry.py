"""The channel drivers, each by its channel's name."""

from nuntius.providers.channels.contract import ChannelDriver
from nuntius.providers.channels.slack import Slack
from nuntius.providers.channels.whatsapp import WhatsApp
from nuntius.providers.registry import Registry

DRIVERS: Registry[ChannelDriver] = Registry(
    "channel", "nuntius.channels", {"whatsapp": WhatsApp, "slack": Slack}
)
