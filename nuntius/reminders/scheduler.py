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

from sqlalchemy import (
    Boolean,
    ColumnElement,
    PrimaryKeyConstraint,
    UnaryExpression,
    bindparam,
    case,
    exists,
    func,
    literal_column,
    select,
    union_all,
    update,
)
from sqlalchemy.orm import Mapped, aliased, selectinload

from nuntius import callers, clock
from nuntius.database import Base, Prepared, among, db, insert_many, run, transaction, upsert
from nuntius.identity.organisations import Subscription
from nuntius.notifications import rules
from nuntius.notifications.owners import EVERY_ORGANISATION, Owned, Owner
from nuntius.notifications.people import Person
from nuntius.notifications.queueing import Order
from nuntius.notifications.rules import StoredRule
from nuntius.outbox.timed import Timed
from nuntius.reminders import appointments, holding, last_check, notifying, plans
from nuntius.reminders.appointments import Appointment, QueuedReminder
from nuntius.reminders.bookings import REMINDER
from nuntius.reminders.plans import Reminder

# Appointments in a transaction. On SQLite, a code or the provider's next slot waits behind it.
AT_ONCE = {"sqlite": 20, "postgresql": 100}
REST = 4  # times as long as that transaction took, for the lanes that send what it queued
LOOK_AGAIN_IN = timedelta(seconds=3)  # at a reminder that waits for an earlier try to end


class PlannedRule(Owned, Base):
    """The version of a reminder rule that the appointments' `look_at` takes account of."""

    __tablename__ = "appointment_rules_planned"
    __table_args__ = (PrimaryKeyConstraint("organisation_id", "product_id", "channel"),)

    channel: Mapped[str]
    changed_at: Mapped[datetime]


_ANY_DUE = Prepared(
    select(Appointment.look_at)
    .where(Appointment.look_at <= bindparam("now"))
    .order_by(Appointment.look_at)
    .limit(1)
)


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

_Own = aliased(StoredRule)
_RULES = select(StoredRule.product_id, StoredRule.channel, StoredRule.changed_at).filter_by(
    event=REMINDER
)
_IS_REPLACED = exists().where(
    _Own.organisation_id == Subscription.organisation_id,
    _Own.product_id == StoredRule.product_id,
    _Own.event == REMINDER,
    _Own.channel == StoredRule.channel,
)
_IN_FORCE = union_all(
    _RULES.add_columns(StoredRule.organisation_id).where(
        StoredRule.organisation_id != EVERY_ORGANISATION
    ),
    _RULES.add_columns(Subscription.organisation_id)
    .join(Subscription, Subscription.product_id == StoredRule.product_id)
    .where(StoredRule.organisation_id == EVERY_ORGANISATION, ~_IS_REPLACED),
).subquery()
_IS_PLANNED = exists().where(*(PlannedRule.__table__.c[it.name] == it for it in _IN_FORCE.c))
_WITH_NEW_RULES = Prepared(
    select(_IN_FORCE.c.organisation_id, _IN_FORCE.c.product_id).where(~_IS_PLANNED).distinct()
)


@transaction()
def _replan(owner: Owner) -> None:
    """The update waits for any look that is using the old offsets, and then overrules it."""
    in_force = sorted(rules.of_event(owner, REMINDER).values())
    for rule in in_force:
        key, version = {**owner.columns, "channel": rule.channel}, {"changed_at": rule.changed_at}
        new = upsert(PlannedRule).values(**key, **version)
        run(new.on_conflict_do_update(index_elements=list(key), set_=version))
    longest = max((offset for rule in in_force for offset in rule.offsets), default=0)
    theirs = update(Appointment).filter_by(**owner.columns).where(holding.IS_NOT_HELD)
    run(theirs.where(Appointment.starts_at > clock.now()).values(look_at=_before_start(longest)))


def _before_start(minutes: int) -> ColumnElement[datetime]:
    if db.engine.dialect.name == "sqlite":
        return func.datetime(Appointment.starts_at, f"-{minutes} minutes")
    # In minutes, since a day of PostgreSQL's is 23 or 25 hours long when the clocks change.
    return Appointment.starts_at - literal_column("interval '1 minute'") * minutes


def _lock_some(order: UnaryExpression[datetime | None]) -> Sequence[Appointment]:
    due = select(Appointment).where(Appointment.look_at <= clock.now())
    first = due.order_by(order).limit(AT_ONCE[db.engine.dialect.name])
    locked = first.with_for_update(key_share=True, skip_locked=True)
    whole = locked.options(*map(selectinload, (Appointment.attendees, Appointment.organisation)))
    return db.session.scalars(whole.execution_options(populate_existing=True)).all()


_LOOKED_AT = (
    update(Appointment)
    .where(among(Appointment.id, "ids"))
    .values(
        look_at=bindparam("look_at"),
        marked_reminded=case(
            (bindparam("reminded", type_=Boolean), None), else_=Appointment.marked_reminded
        ),
    )
)


def _look_at(found: Sequence[Appointment]) -> int:
    now, queued = clock.now(), appointments.reminders_of(*found)
    offsets_of = cache(plans.offsets_of)
    # Without a subscription, the product can no longer say that an appointment is off.
    subscribed = {owner for owner in {it.owner for it in found} if owner.is_subscribed}
    due: list[tuple[Appointment, Reminder]] = []
    alike = defaultdict(list)
    for appointment in found:
        owner = appointment.owner
        planned = plans.plan(appointment, offsets_of(owner), queued[appointment.id], now)
        its = [(appointment, it) for it in planned if it.goes_now and owner in subscribed]
        looks = [it.due_at for it in planned if it.fate == "upcoming"]
        looks += [now + LOOK_AGAIN_IN for it in planned if it.must_wait]
        look_at = min(looks, default=None)
        alike[look_at, bool(its)].append(appointment.id)
        due += its
    looked_at = [
        {"look_at": look_at, "reminded": reminded, "ids": ids}
        for (look_at, reminded), ids in alike.items()
    ]
    if looked_at:
        run(_LOOKED_AT, looked_at)
    if due:
        _queue(due, now)
    return len(due)


def _queue(due: Sequence[tuple[Appointment, Reminder]], now: datetime) -> None:
    acting = cache(callers.acting_later)
    stored = notifying.stored_customers([appointment for appointment, _ in due])
    orders = [
        (acting(it.server_id, it.organisation_id), it, _order(it, stored.get(it.id), reminder))
        for it, reminder in due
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
        for (appointment, reminder), public_id in zip(due, notifying.queue(orders), strict=True)
    ]
    insert_many(QueuedReminder, rows)


def _order(appointment: Appointment, stored: Person | None, reminder: Reminder) -> Order:
    fingerprint = last_check.fingerprint_of_reminder(appointment, reminder)
    on_it = notifying.those_on(appointment, reminder.channel)
    to = [each for each in on_it if reminder.is_for(each.position)]
    return notifying.order_for(appointment, stored, REMINDER, fingerprint, to, [reminder.channel])
