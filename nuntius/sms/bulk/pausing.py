"""Pausing and resuming a bulk send.

The send's record says whether it is paused. Its outbox rows are parked to match, so that no
dispatcher looks at them and none of them expires.
"""

from sqlalchemy import select

from nuntius import clock
from nuntius.database import db, run, transaction
from nuntius.errors import Conflict
from nuntius.identity import audit
from nuntius.outbox import parking
from nuntius.outbox.tasks import Task
from nuntius.sms import queue
from nuntius.sms.bulk import batches
from nuntius.sms.bulk.batches import Batch

BY_STAFF = "Staff paused it."


@transaction()
def pause(batch: Batch, actor: str | None = None, reason: str | None = None) -> Batch:
    """Texts already claimed run their course. With no `actor`, its own server is asking.

    Any other pause has a reason, which is a sentence, and only staff can lift it.
    """
    batch = _locked(batch.id)
    if batch.cancelled_at or batch.finished_at:
        raise Conflict(f"It is too late to pause: the send is {batch.state}.")
    reason = reason or batch.pause_reason or (BY_STAFF if actor else None)
    if actor and reason != batch.pause_reason:
        audit.record(actor, "batch.paused", batch.public_id, after={"reason": reason})
    batch.pause_reason = reason
    if batch.paused_at is None:
        batch.paused_at = clock.now()
        _match_rows_to(batch)
        batches.announce("notify.batch_paused", batch)
    return batch


@transaction()
def resume(batch: Batch, actor: str | None = None) -> Batch:
    """It goes on at once, or at its scheduled time if that is still to come."""
    batch = _locked(batch.id)
    if batch.cancelled_at:
        raise Conflict("The send was cancelled, so it cannot be resumed.")
    if batch.paused_at is None:
        return batch
    if batch.pause_reason and not actor:
        raise Conflict(f"Only staff can resume this send. {batch.pause_reason}")
    batch.paused_at = batch.pause_reason = None
    _match_rows_to(batch)
    batches.announce("notify.batch_resumed", batch)
    if actor:
        audit.record(actor, "batch.resumed", batch.public_id, after={"texts": batch.queued})
    return batch


def catch_stragglers() -> None:
    """Park or release the rows that a pause or resume missed, such as those then in flight."""
    is_paused = select(Batch.id).where(Batch.finished_at.is_(None), Batch.paused_at.is_not(None))
    paused = set(run(is_paused).scalars())
    for batch_id, is_parked in parking.groups_in(queue.LANE):
        if is_parked != (batch_id in paused):
            with transaction():
                _match_rows_to(_locked(batch_id))


def _locked(batch_id: int) -> Batch:
    return db.session.get_one(
        Batch, batch_id, with_for_update={"key_share": True}, populate_existing=True
    )


def _match_rows_to(batch: Batch) -> None:
    if batch.paused_at:
        parking.park(queue.LANE, Task.group_id == batch.id)
    else:
        run_at = max(batch.due_at, clock.now())
        parking.let_go(queue.LANE, batch.id, run_at, expires_at=run_at + queue.LONGEST_WAIT)
