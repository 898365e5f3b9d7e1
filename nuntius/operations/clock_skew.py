"""Repairs deadlines that a host with a fast clock stored too far ahead.

Each deadline is cut to its full length from now, and no shorter, so a live holder loses nothing.
"""

from datetime import datetime, timedelta

from sqlalchemy import select, update
from sqlalchemy.orm import InstrumentedAttribute

from nuntius import clock, rate_limits
from nuntius.database import db, run, transaction
from nuntius.dispatch import health
from nuntius.dispatch.accounts import ProviderAccount
from nuntius.identity import sessions
from nuntius.identity.passwords import LINK_LIFETIME, PasswordLink
from nuntius.outbox import leases
from nuntius.outbox.tasks import Task
from nuntius.payments import settling
from nuntius.payments.records import Payment
from nuntius.sms.messages import Message
from nuntius.sms.pumping import counters
from nuntius.sms.reports import look_ups

AT_ONCE = 2000

_Deadline = InstrumentedAttribute[datetime] | InstrumentedAttribute[datetime | None]
_LENGTHS: list[tuple[_Deadline, timedelta]] = [
    (leases.LeaseRow.expires_at, leases.TERM),
    (ProviderAccount.resting_until, timedelta(seconds=health.RESTS[-1])),
    (rate_limits.RateWindow.ends_at, rate_limits.WINDOW),
    (counters.CodeCount.ends_at, counters.HOUR),
    (Message.look_up_at, look_ups.GIVE_UP_AFTER / 4),
    (Payment.ask_at, settling.LONGEST_WAIT),
    (sessions.Session.expires_at, sessions.LIFETIME),
    (PasswordLink.expires_at, max(LINK_LIFETIME.values())),
]


def pull_back() -> None:
    for column, length in _LENGTHS:
        furthest = clock.now() + length
        is_too_far = column > furthest + clock.MAY_DIFFER_BY
        if run(select(column).where(is_too_far).limit(1)).first():
            with transaction():
                run(update(column.class_).where(is_too_far).values({column: furthest}))
    while _pull_back_waiting_rows():
        pass


def _pull_back_waiting_rows() -> bool:
    """A row records when its wait began, which shows how far ahead the clock was."""
    now = clock.now()
    too_far = select(Task).where(
        Task.timed_at > now + clock.MAY_DIFFER_BY, Task.claim_token.is_(None)
    )
    if not run(too_far.limit(1)).first():
        return False
    with transaction():
        rows = db.session.scalars(too_far.limit(AT_ONCE).with_for_update(skip_locked=True)).all()
        for row in rows:
            # Quiet hours were read on that clock too, so a held row is checked again at once.
            was_held = row.held_under is not None
            ahead = (row.run_at if was_held else row.timed_at or now) - now
            row.timed_at, row.run_at = now, row.run_at - ahead
            row.held_under = row.held_from = None
            # Its expiry may have been set earlier, by a clock that was right.
            if row.expires_at and (was_held or not (row.attempts or row.deferrals)):
                row.expires_at -= ahead
    return len(rows) == AT_ONCE
