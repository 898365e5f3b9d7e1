"""A reminder carries a fingerprint, which is held against its appointment at each hand-over."""

import json
from datetime import datetime
from typing import cast

from nuntius import clock
from nuntius.database import Direct
from nuntius.database.direct import as_time
from nuntius.notifications.owners import Owner
from nuntius.reminders import plans
from nuntius.reminders.appointments import Appointment
from nuntius.reminders.bookings import REMINDER, Booking
from nuntius.reminders.plans import WHY_NOT, Reminder

_AS_IT_STANDS = Direct(f"""
    SELECT a.status, a.starts_at, a.ends_at, a.moves, CAST(r.offsets AS TEXT)
    FROM appointments a
    LEFT JOIN notification_rules r
        ON r.organisation_id = a.organisation_id AND r.product_id = a.product_id
        AND r.event = '{REMINDER}' AND r.channel = :channel
    WHERE a.organisation_id = :organisation_id AND a.product_id = :product_id AND a.own_id = :own_id
""")


def fingerprint_of(appointment: Appointment, reminder: Reminder) -> str:
    time = _time_of(appointment.booking, appointment.moves)
    return f"{time} {reminder.channel} {reminder.offset}"


def _time_of(booking: Booking, moves: int) -> str:
    """With the count of its moves, so that moving it back revives nothing that was waiting."""
    return f"{booking.fingerprint}#{moves}"


def why_outdated(owner: Owner, own_id: str, fingerprint: str) -> str | None:
    time, channel, offset = fingerprint.split()
    found = _AS_IT_STANDS.run({**owner.columns, "own_id": own_id, "channel": channel})
    [(status, starts_at, ends_at, moves, offsets)] = found
    booking = Booking(status, cast(datetime, as_time(starts_at)), as_time(ends_at))
    if _time_of(booking, moves) != time:
        return WHY_NOT["moved"]
    reason = plans.why_too_late(booking, int(offset), json.loads(offsets or "[]"), clock.now())
    return reason and WHY_NOT[reason]
