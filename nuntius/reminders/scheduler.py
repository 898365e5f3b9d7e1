"""Queues the reminders that have fallen due. Any number of these may run at once.

Each appointment says when it next needs a look, so finding work is one probe of an index. A PUT
asks for a look at once and plans nothing itself, so it cannot race a change of the offsets.
"""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache, partial
from itertools import cycle
from typing import NamedTuple

from sqlalchemy import (
    Boolean,
    Integer,
    UnaryExpression,
    bindparam,
    case,
    select,
    update,
)
from sqlalchemy.orm import selectinload

from nuntius import callers, clock
from nuntius.client.checks.bookings import REMINDER
from nuntius.database import Prepared, among, db, insert_many, transaction
from nuntius.database.faults import isolating_faults
from nuntius.identity import twins
from nuntius.logs import log
from nuntius.notifications.fallback_rules import FallbackRule
from nuntius.notifications.people import Person
from nuntius.notifications.queueing import Order
from nuntius.outbox import set_aside, timed
from nuntius.outbox.timed import Timed
from nuntius.reminders import appointments, last_check, notifying, plans, replanning
from nuntius.reminders.appointments import Appointment, QueuedReminder
from nuntius.reminders.plans import Policy, Reminder

# Appointments in a transaction. On SQLite, a code or the provider's next slot waits behind it.
AT_ONCE = {"sqlite": 80, "postgresql": 200}
REST = 0.5  # times that transaction's processor time, for the lanes that send what it queued
LOOK_AGAIN_IN = timedelta(seconds=3)  # at a reminder that waits for an earlier try to end


class _Due(NamedTuple):
    """What goes as one notification: a reminder, or several that are tried in order."""

    appointment: Appointment
    reminders: Sequence[Reminder]
    fallback: FallbackRule


_DUE = select(Appointment.id).where(Appointment.look_at <= bindparam("now"))
_ANY_DUE = Prepared(_DUE.order_by(Appointment.look_at).limit(1))


def _locking(order: UnaryExpression[datetime | None]) -> list[Prepared]:
    """A query for live appointments and then one for any, so tests wait until no live one
    is due."""
    first = _DUE.order_by(order).limit(bindparam("most", type_=Integer))
    locked = first.with_for_update(key_share=True, skip_locked=True)
    return [Prepared(locked.where(twins.is_live(Appointment.organisation_id))), Prepared(locked)]


# Used alternately, so a reminder that falls due just after thousands does not wait for them.
_BOTH_ENDS = _locking(Appointment.look_at.asc()), _locking(Appointment.look_at.desc())


def queue_due(*, is_restored: bool = False) -> int:
    """Returns how many reminders it queued. See `plans.plan` for `is_restored`."""
    replanning.follow_changes()
    look_at = partial(_look_at, is_restored=is_restored)
    queued, rest, ends = 0, 0.0, cycle(_BOTH_ENDS)
    while _ANY_DUE.run({"now": clock.now()}):
        time.sleep(rest)
        with transaction():
            started, ids = time.thread_time(), _lock_some(next(ends))
            queued += sum(len(it.reminders) for it in isolating_faults(look_at, ids, _put_off))
            timed.keep_to_this_process(_JOB)
        if not ids:  # another scheduler holds all that are due
            break
        rest = REST * (time.thread_time() - started)
    return queued


_JOB = Timed("reminders", timedelta(seconds=1.5), queue_due)
TIMED = [_JOB]


def _lock_some(statements: Sequence[Prepared]) -> list[int]:
    wanted = {"now": clock.now(), "most": AT_ONCE[db.engine.dialect.name]}
    for statement in statements:
        if found := statement.run(wanted):
            return [id_ for (id_,) in found]
    return []


def _put_off(appointment_id: int) -> list[_Due]:
    """Put off a damaged appointment until later, or until its product sends it again."""
    log.exception("appointment_not_planned", appointment=appointment_id)
    look_at = clock.now() + set_aside.TRIED_AGAIN_AFTER
    _LOOKED_AT.run({"ids": [appointment_id], "look_at": look_at, "reminded": False})
    return []


_WHOLE = (
    select(Appointment)
    .where(among(Appointment.id, "ids"))
    .options(selectinload(Appointment.attendees), selectinload(Appointment.organisation))
    .execution_options(populate_existing=True)
)
_LOOKED_AT = Prepared(
    update(Appointment)
    .where(among(Appointment.id, "ids"))
    .values(
        look_at=bindparam("look_at"),
        marked_reminded=case(
            (bindparam("reminded", type_=Boolean), None), else_=Appointment.marked_reminded
        ),
    )
)


def _look_at(ids: Sequence[int], is_restored: bool) -> list[_Due]:
    """Queue what is due of these appointments, and note when each next needs a look."""
    by_id = {it.id: it for it in db.session.scalars(_WHOLE, {"ids": ids})}
    found = [by_id[id_] for id_ in ids]
    now, queued = clock.now(), appointments.reminders_of(*found)
    policy_of, zones = cache(Policy.of), plans.zones_of(found)
    # Without a subscription, the product can no longer say that an appointment is off.
    subscribed = {owner for owner in {it.owner for it in found} if owner.is_subscribed}
    due: list[_Due] = []
    alike = defaultdict(list)
    for appointment in found:
        id_, policy = appointment.id, policy_of(appointment.owner)
        planned = plans.plan(
            appointment, policy, zones[id_], queued[id_], now, is_restored=is_restored
        )
        its = _due_among(planned, appointment, policy) if appointment.owner in subscribed else []
        looks = [it.goes_at for it in planned if it.fate == "upcoming"]
        looks += [now + LOOK_AGAIN_IN for it in planned if it.must_wait]
        look_at = min(looks, default=None)
        alike[look_at, bool(its)].append(id_)
        due += its
    _LOOKED_AT.run_each(
        {"look_at": look_at, "reminded": reminded, "ids": theirs}
        for (look_at, reminded), theirs in alike.items()
    )
    if due:
        _queue(due, now)
    return due


def _due_among(planned: Sequence[Reminder], appointment: Appointment, policy: Policy) -> list[_Due]:
    together = defaultdict(list)
    for it in planned:
        if it.goes_now:
            together[it.offset, policy.fallback.mode == "first" or it.channel].append(it)
    return [_Due(appointment, each, policy.fallback) for each in together.values()]


def _queue(due: Sequence[_Due], now: datetime) -> None:
    acting, found = cache(callers.acting_later), [each.appointment for each in due]
    stored = notifying.stored_customers(found)
    orders = [
        (acting(it.server_id, it.organisation_id), it, _order(each, stored.get(it.id)))
        for it, each in zip(found, due, strict=True)
    ]
    rows = [
        {
            "appointment_id": appointment.id,
            "fingerprint": appointment.booking.fingerprint,
            "channel": reminder.channel,
            "minutes": reminder.offset,
            "moves": appointment.moves,
            "queued_at": now,
            "notification": public_id,
        }
        for (appointment, reminders, _), public_id in zip(due, notifying.queue(orders), strict=True)
        for reminder in reminders
    ]
    insert_many(QueuedReminder, rows)


def _order(due: _Due, stored: Person | None) -> Order:
    appointment, reminders, fallback = due
    to = [
        notifying.told(each, via)
        for each in appointment.attendees
        if (via := [it.channel for it in reminders if it.is_for(each)])
    ]
    fingerprint = last_check.fingerprint_of_reminders(appointment, reminders)
    channels = [it.channel for it in reminders]
    order = notifying.order_for(appointment, stored, REMINDER, fingerprint, to, channels)
    usual_hours = next(filter(None, (it.timing.usual_hours for it in reminders)), None)
    return fallback.applied_to(replace(order, quiet_hours=usual_hours))
