"""The text drivers by name."""

from nuntius.providers.registry import Registry
from nuntius.providers.sms.africastalking import AfricasTalking
from nuntius.providers.sms.arkesel import Arkesel
from nuntius.providers.sms.contract import SessionDriver, TextDriver
from nuntius.providers.sms.hubtel import Hubtel
from nuntius.providers.sms.log import Log
from nuntius.providers.sms.mnotify import MNotify
from nuntius.providers.sms.sailup import Sailup
from nuntius.providers.sms.smpp.driver import Smpp
from nuntius.providers.sms.twilio import Twilio

DRIVERS: Registry[TextDriver | SessionDriver] = Registry(
    "driver",
    "nuntius.text_drivers",
    {
        "africastalking": AfricasTalking,
        "arkesel": Arkesel,
        "hubtel": Hubtel,
        "log": Log,
        "mnotify": MNotify,
        "sailup": Sailup,
        "smpp": Smpp,
        "twilio": Twilio,
    },
)
