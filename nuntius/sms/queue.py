"""How texts wait in the outbox."""

from datetime import timedelta

LANE = "sms"
# Priorities. A crowd is the texts of large notifications, and takes turns with bulk sends.
CODE, SINGLE, BULK, CROWD = range(4)

LONGEST_WAIT = timedelta(hours=1)
# Seconds between tries. They add up to a little over LONGEST_WAIT.
WAITS = (2, 5, 15, 30, 60, 120, 300, 600, 900, 900, 900)
MOST_ATTEMPTS = len(WAITS) + 1


def wait_after(failures: int) -> int:
    return WAITS[min(failures, len(WAITS)) - 1]
