"""Servers on loopback that stand in for the outside world, so tests use real sockets."""

from tests.standins.africastalking import AfricasTalking
from tests.standins.arkesel import Arkesel
from tests.standins.canned import Canned
from tests.standins.hubtel import Hubtel
from tests.standins.mnotify import MNotify
from tests.standins.receiver import Receiver
from tests.standins.sailup import Sailup
from tests.standins.smsc import Smsc
from tests.standins.twilio import Twilio

__all__ = [
    "AfricasTalking",
    "Arkesel",
    "Canned",
    "Hubtel",
    "MNotify",
    "Receiver",
    "Sailup",
    "Smsc",
    "Twilio",
]
