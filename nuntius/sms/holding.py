"""Scheduled texts in a restored backup may have been cancelled since, so they wait for a person.

A test's texts reach nobody, and are not held.
"""

from datetime import datetime

from sqlalchemy import ColumnElement, Select, and_, exists, select

from nuntius.database import db, run, transaction
from nuntius.dispatch.scheduling import CANCELLED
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
    """A condition on outbox rows: the text was due by `moment`, even if paused or held."""
    is_due = exists().where(Message.public_id == Task.subject, Message.due_at <= moment)
    return and_(Task.lane == queue.LANE, is_due)


def hold_the_unclaimed(now: datetime, actor: str) -> None:
    """Hold scheduled texts. A send that is already paused is left alone, and so stays paused."""
    parking.park(queue.LANE, Task.group_id == _NO_SEND, tasks.IS_LIVE)
    scheduled = select(Batch).where(_IS_OPEN, Batch.paused_at.is_(None), Batch.due_at > now)
    scheduled = scheduled.where(twins.is_live(Batch.organisation_id))
    for batch in db.session.scalars(scheduled.order_by(Batch.id)).all():
        pausing.pause(batch, actor, REASON)
    db.session.flush()


def texts(organisation_id: int | None) -> Select[Message]:
    """The held single texts of one organisation, or with None of all."""
    held = select(Message).join(Task, Task.subject == Message.public_id).where(_IS_HELD)
    return held.where(Message.organisation_id == organisation_id) if organisation_id else held


def sends(organisation_id: int | None) -> Select[Batch]:
    held = select(Batch).where(_IS_OPEN, Batch.pause_reason == REASON)
    return held.where(Batch.organisation_id == organisation_id) if organisation_id else held


def let_texts_go(held: Select[Message]) -> None:
    timed = held.with_only_columns(Message.public_id, Message.due_at, maintain_column_froms=True)
    parking.let_each_go(queue.LANE, timed, queue.LONGEST_WAIT)


def cancel_texts(held: Select[Message]) -> int:
    named, done = held.with_only_columns(Message.public_id, maintain_column_froms=True), 0
    while some := run(named.order_by(Message.id).limit(AT_ONCE)).scalars().all():
        with transaction():
            withdrawn = tasks.withdraw(queue.LANE, _IS_HELD, Task.subject.in_(some))
            states.apply(states.failures(withdrawn, *CANCELLED))
        done += len(withdrawn)
    return done
