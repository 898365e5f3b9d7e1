"""A reminder carries a fingerprint, which is held against its appointment at each hand-over."""

import json
from collections.abc import Collection
from datetime import datetime
from typing import cast

from nuntius import clock
from nuntius.database import Direct
from nuntius.database.direct import as_time
from nuntius.notifications.owners import Owner
from nuntius.notifications.topics import WhyOutdated
from nuntius.reminders import plans
from nuntius.reminders.appointments import Appointment
from nuntius.reminders.bookings import REMINDER, Booking
from nuntius.reminders.plans import WHY_NOT, Reminder

_WITH_OFFSETS = f"""
    SELECT a.own_id, r.channel, CAST(r.offsets AS TEXT), a.status, a.starts_at, a.ends_at, a.moves
    FROM {{}} a
    LEFT JOIN notification_rules r
        ON r.organisation_id = a.organisation_id AND r.product_id = a.product_id
        AND r.event = '{REMINDER}'
"""
_OWNED = (
    "SELECT * FROM appointments"
    " WHERE organisation_id = :organisation_id AND product_id = :product_id"
)
# Asked for an equal ID, PostgreSQL reads all of an owner's appointments until it has analysed them.
# Only the right index serves a range in order.
_AS_THEY_STAND = Direct(
    _WITH_OFFSETS.format(f"({_OWNED} AND own_id IN :ids)"),
    on_postgresql=_WITH_OFFSETS.format(
        "unnest(CAST(:ids AS TEXT[])) wanted,"
        f" LATERAL ({_OWNED} AND own_id BETWEEN wanted AND wanted ORDER BY own_id LIMIT 1)"
    ),
)


def fingerprint_of(appointment: Appointment, reminder: Reminder) -> str:
    time = _time_of(appointment.booking, appointment.moves)
    return f"{time} {reminder.channel} {reminder.offset}"


def _time_of(booking: Booking, moves: int) -> str:
    """With the count of its moves, so that moving it back revives nothing that was waiting."""
    return f"{booking.fingerprint}#{moves}"


def check_for(owner: Owner, own_ids: Collection[str]) -> WhyOutdated:
    found = _AS_THEY_STAND.run({**owner.columns, "ids": list(own_ids)})
    offsets_of = {channel: offsets for _, channel, offsets, *_ in found}
    standing = {own_id: appointment for own_id, _, _, *appointment in found}

    def why_outdated(own_id: str, fingerprint: str) -> str | None:
        time, channel, offset = fingerprint.split()
        status, starts_at, ends_at, moves = standing[own_id]
        booking = Booking(status, cast(datetime, as_time(starts_at)), as_time(ends_at))
        if _time_of(booking, moves) != time:
            return WHY_NOT["moved"]
        offsets = json.loads(offsets_of.get(channel, "[]"))
        reason = plans.why_too_late(booking, int(offset), offsets, clock.now())
        return reason and WHY_NOT[reason]

    return why_outdated
