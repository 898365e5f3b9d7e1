"""Queues the reminders that have fallen due. Any number of these may run at once.

Each appointment says when it next needs a look, so finding work is one probe of an index. A PUT
asks for a look at once and plans nothing itself, so it cannot race a change of the offsets.
"""

import time
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import cache
from itertools import cycle

from sqlalchemy import PrimaryKeyConstraint, UnaryExpression, select
from sqlalchemy.orm import Mapped, selectinload

from nuntius import callers, clock
from nuntius.database import Base, Direct, db, insert_many, transaction
from nuntius.notifications import queueing
from nuntius.notifications.owners import Owned, Owner
from nuntius.notifications.people import Person
from nuntius.notifications.queueing import Order
from nuntius.outbox.timed import Timed
from nuntius.reminders import appointments, last_check, notifying, plans
from nuntius.reminders.appointments import Appointment, QueuedReminder
from nuntius.reminders.bookings import REMINDER
from nuntius.reminders.plans import Reminder

# Appointments in a transaction. On SQLite, a code or the provider's next slot waits behind it.
AT_ONCE = {"sqlite": 20, "postgresql": 100}
REST = 4  # times as long as that transaction took, for the lanes that send what it queued


class PlannedRule(Owned, Base):
    """The version of a reminder rule that the appointments' `look_at` takes account of."""

    __tablename__ = "appointment_rules_planned"
    __table_args__ = (PrimaryKeyConstraint("organisation_id", "product_id", "channel"),)

    channel: Mapped[str]
    changed_at: Mapped[datetime]


_ANY_DUE = Direct("SELECT 1 FROM appointments WHERE look_at <= :now ORDER BY look_at LIMIT 1")


def queue_due() -> int:
    """Returns how many reminders it queued."""
    for owner in _WITH_NEW_RULES.run({}):
        _replan(Owner(*owner))
    queued, rest = 0, 0.0
    # From both ends by turns, so that what falls due just after a crowd does not wait for it.
    ends = cycle((Appointment.look_at.asc(), Appointment.look_at.desc()))
    while _ANY_DUE.run({"now": clock.now()}):
        time.sleep(rest)
        with transaction():
            started, found = time.monotonic(), _lock_some(next(ends))
            queued += _look_at(found)
        if not found:  # another scheduler holds all that are due
            break
        rest = REST * (time.monotonic() - started)
    return queued


TIMED = [Timed("reminders", timedelta(seconds=1.5), queue_due)]

_WITH_NEW_RULES = Direct(f"""
    SELECT DISTINCT organisation_id, product_id FROM notification_rules r
    WHERE event = '{REMINDER}' AND NOT EXISTS (
        SELECT 1 FROM appointment_rules_planned p
        WHERE p.organisation_id = r.organisation_id AND p.product_id = r.product_id
            AND p.channel = r.channel AND p.changed_at = r.changed_at
    )
""")
_OWNED = "organisation_id = :organisation_id AND product_id = :product_id"
_NOTE_RULES = Direct(f"""
    INSERT INTO appointment_rules_planned (organisation_id, product_id, channel, changed_at)
    SELECT organisation_id, product_id, channel, changed_at FROM notification_rules
    WHERE {_OWNED} AND event = '{REMINDER}' ORDER BY channel
    ON CONFLICT (organisation_id, product_id, channel)
    DO UPDATE SET changed_at = excluded.changed_at
""")
_LOOK_AGAIN = f"UPDATE appointments SET look_at = {{}} WHERE {_OWNED} AND starts_at > :now"
_LOOK_FROM_LONGEST = Direct(
    _LOOK_AGAIN.format("datetime(starts_at, -:longest || ' minutes')"),
    on_postgresql=_LOOK_AGAIN.format("starts_at - :longest * interval '1 minute'"),
)


@transaction()
def _replan(owner: Owner) -> None:
    """The update waits for any look that is using the old offsets, and then overrules it."""
    _NOTE_RULES.run(owner.columns)
    longest = max((max(each, default=0) for each in plans.offsets_of(owner).values()), default=0)
    _LOOK_FROM_LONGEST.run({**owner.columns, "longest": longest, "now": clock.now()})


def _lock_some(order: UnaryExpression[datetime | None]) -> Sequence[Appointment]:
    due = select(Appointment).where(Appointment.look_at <= clock.now())
    first = due.order_by(order).limit(AT_ONCE[db.engine.dialect.name])
    locked = first.with_for_update(key_share=True, skip_locked=True)
    whole = locked.options(*map(selectinload, (Appointment.attendees, Appointment.organisation)))
    return db.session.scalars(whole.execution_options(populate_existing=True)).all()


_LOOKED_AT = Direct(
    "UPDATE appointments SET look_at = :look_at,"
    " marked_reminded = CASE WHEN :reminded THEN NULL ELSE marked_reminded END WHERE id IN :ids"
)


def _look_at(found: Sequence[Appointment]) -> int:
    now, queued = clock.now(), appointments.reminders_of(*found)
    offsets_of, is_subscribed = cache(plans.offsets_of), cache(plans.is_subscribed)
    due: list[tuple[Appointment, Reminder]] = []
    alike = defaultdict(list)
    for appointment in found:
        owner = appointment.owner
        planned = plans.plan(appointment, offsets_of(owner), queued[appointment.id], now)
        its = [(appointment, it) for it in planned if it.fate == "due" and is_subscribed(owner)]
        look_at = min((it.due_at for it in planned if it.fate == "upcoming"), default=None)
        alike[look_at, bool(its)].append(appointment.id)
        due += its
    _LOOKED_AT.run_each(
        {"look_at": look_at, "reminded": reminded, "ids": ids}
        for (look_at, reminded), ids in alike.items()
    )
    if due:
        _queue(due, now)
    return len(due)


def _queue(due: Sequence[tuple[Appointment, Reminder]], now: datetime) -> None:
    acting = cache(callers.acting_later)
    stored = notifying.stored_customers([appointment for appointment, _ in due])
    orders = [
        (acting(it.server_id, it.organisation_id), _order(it, stored.get(it.id), reminder))
        for it, reminder in due
    ]
    rows = [
        {
            "appointment_id": appointment.id,
            "fingerprint": appointment.booking.fingerprint,
            "channel": reminder.channel,
            "minutes": reminder.offset,
            "queued_at": now,
            "notification": public_id,
        }
        for (appointment, reminder), public_id in zip(due, queueing.queue_many(orders), strict=True)
    ]
    insert_many(QueuedReminder, rows)


def _order(appointment: Appointment, stored: Person | None, reminder: Reminder) -> Order:
    fingerprint = last_check.fingerprint_of(appointment, reminder)
    return notifying.order_for(
        appointment, stored, REMINDER, channel=reminder.channel, fingerprint=fingerprint
    )
