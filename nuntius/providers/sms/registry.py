"""The text drivers by name."""

from nuntius.providers.registry import Registry
from nuntius.providers.sms.contract import SessionDriver, TextDriver

DRIVERS: Registry[TextDriver | SessionDriver] = Registry(
    "driver",
    "nuntius.text_drivers",
    {
        "africastalking": "sms.africastalking:AfricasTalking",
        "arkesel": "sms.arkesel:Arkesel",
        "hubtel": "sms.hubtel:Hubtel",
        "log": "sms.log:Log",
        "mnotify": "sms.mnotify:MNotify",
        "sailup": "sms.sailup:Sailup",
        "smpp": "sms.smpp.driver:Smpp",
        "twilio": "sms.twilio:Twilio",
    },
)
