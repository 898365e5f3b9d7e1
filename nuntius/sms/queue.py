"""How texts wait in the outbox."""

from datetime import timedelta

LANE = "sms"
LONGEST_WAIT = timedelta(hours=1)
