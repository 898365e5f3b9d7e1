"""How texts wait in the outbox."""

from datetime import timedelta

from nuntius.reasons import Reason

LANE = "sms"
LONGEST_WAIT = timedelta(hours=1)
CANCELLED: tuple[Reason, str] = ("cancelled", "It was cancelled before it left.")
