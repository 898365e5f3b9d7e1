"""The text drivers by name."""

from nuntius.providers.registry import Registry
from nuntius.providers.sms.arkesel import Arkesel
from nuntius.providers.sms.contract import TextDriver
from nuntius.providers.sms.log import Log
from nuntius.providers.sms.sailup import Sailup
from nuntius.providers.sms.twilio import Twilio

DRIVERS: Registry[TextDriver] = Registry(
    "driver",
    "nuntius.text_drivers",
    {"arkesel": Arkesel, "log": Log, "sailup": Sailup, "twilio": Twilio},
)
