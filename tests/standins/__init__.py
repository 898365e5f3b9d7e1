"""Servers on loopback that stand in for the outside world, so tests use real sockets."""

from tests.standins.arkesel import Arkesel
from tests.standins.canned import Canned
from tests.standins.receiver import Receiver
from tests.standins.sailup import Sailup
from tests.standins.twilio import Twilio

__all__ = ["Arkesel", "Canned", "Receiver", "Sailup", "Twilio"]
