"""Scheduled texts in a restored backup may have been cancelled since, so they wait for a person.

A test's texts reach nobody, and are not held.
"""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import ColumnElement, Select, and_, bindparam, exists, select, update

from nuntius import clock
from nuntius.database import db, run, transaction
from nuntius.identity import twins
from nuntius.outbox import parking, tasks
from nuntius.outbox.tasks import Task
from nuntius.sms import queue, states
from nuntius.sms.bulk import pausing
from nuntius.sms.bulk.batches import Batch
from nuntius.sms.messages import Message

REASON = "The database was restored from a backup, and this may have been cancelled since."
AT_ONCE = 500

_NO_SEND = 0  # the group of a single text's row
_IS_HELD = and_(Task.lane == queue.LANE, Task.group_id == _NO_SEND, parking.IS_PARKED)
_IS_OPEN = and_(Batch.finished_at.is_(None), Batch.cancelled_at.is_(None))


def was_due_by(moment: datetime) -> ColumnElement[bool]:
    """Of outbox rows, paused and held ones included."""
    is_due = exists().where(Message.public_id == Task.subject, Message.due_at <= moment)
    return and_(Task.lane == queue.LANE, is_due)


def hold_the_unclaimed(now: datetime, actor: str) -> None:
    """A send that is paused already keeps its own reason, so letting these go leaves it paused."""
    parking.park(queue.LANE, _NO_SEND, tasks.IS_LIVE)
    scheduled = select(Batch).where(_IS_OPEN, Batch.paused_at.is_(None), Batch.due_at > now)
    scheduled = scheduled.where(twins.is_live(Batch.organisation_id))
    for batch in db.session.scalars(scheduled.order_by(Batch.id)).all():
        pausing.pause(batch, actor, REASON)
    db.session.flush()


def texts(organisation_id: int | None) -> Select[Message]:
    """With None, every organisation's."""
    held = select(Message).join(Task, Task.subject == Message.public_id).where(_IS_HELD)
    return held.where(Message.organisation_id == organisation_id) if organisation_id else held


def sends(organisation_id: int | None) -> Select[Batch]:
    held = select(Batch).where(_IS_OPEN, Batch.pause_reason == REASON)
    return held.where(Batch.organisation_id == organisation_id) if organisation_id else held


def let_texts_go(held: Select[Message]) -> int:
    """Each goes at its time, or at once if that has passed."""
    done = 0
    while some := _some_of(held):
        now = clock.now()
        times = {public_id: max(due_at, now) for public_id, due_at in some}
        rows = [
            {"text": public_id, **tasks.due_at(at, now), "expires_at": at + queue.LONGEST_WAIT}
            for public_id, at in times.items()
        ]
        with transaction():
            run(update(Task).where(_IS_HELD, Task.subject == bindparam("text")), rows)
        done += len(some)
    return done


def cancel_texts(held: Select[Message]) -> int:
    done = 0
    while some := [public_id for public_id, _ in _some_of(held)]:
        with transaction():
            withdrawn = tasks.withdraw(queue.LANE, _IS_HELD, Task.subject.in_(some))
            states.apply(states.failures(withdrawn, *queue.CANCELLED))
        done += len(withdrawn)
    return done


def _some_of(held: Select[Message]) -> Sequence[tuple[str, datetime]]:
    some = held.with_only_columns(Message.public_id, Message.due_at, maintain_column_froms=True)
    return [(public_id, at) for public_id, at in run(some.order_by(Message.id).limit(AT_ONCE))]
