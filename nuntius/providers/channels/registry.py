"""The channel drivers, each by its channel's name."""

from nuntius.providers.channels.contract import ChannelDriver
from nuntius.providers.registry import Registry

DRIVERS: Registry[ChannelDriver] = Registry(
    "channel",
    "nuntius.channels",
    {"whatsapp": "channels.whatsapp:WhatsApp", "slack": "channels.slack:Slack"},
)
