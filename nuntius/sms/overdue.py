"""Ending what has waited too long, so that nothing stays queued for ever."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, select, true, update

from nuntius import clock, settings
from nuntius.database import db, run, transaction
from nuntius.outbox import tasks
from nuntius.outbox.tasks import Task
from nuntius.sms import providers, queue, states
from nuntius.sms.accepting import CANCELLED
from nuntius.sms.bulk import bulk_sends
from nuntius.sms.bulk.batches import Batch
from nuntius.sms.last_checks import TOO_LATE
from nuntius.sms.providers import Provider

OUT_OF_REACH = ("unreachable", "The provider could not be reached for an hour.")
WAITED_AN_HOUR = ("too_late", "It was still waiting an hour after it was due.")


def end_overdue() -> int:
    """Returns how many texts were failed, and so given back."""
    return _end_single_texts() + sum(
        _end_bulk_send(batch_id, *why) for batch_id, why in _bulk_sends_to_end()
    )


@transaction()
def _end_single_texts() -> int:
    now = clock.now()  # once, so that nothing can run out between being held and being looked for
    sending = providers.in_role("sending", providers.connected())
    if sending and sending.paused:
        _hold(true(), now)
    elif suspended := settings.suspended_clients():
        _hold(Task.organisation_id.in_(suspended), now)
    why = OUT_OF_REACH if sending and sending.resting_since else WAITED_AN_HOUR
    changes = [
        *states.failures(_withdraw_expired(queue.CODE, now), TOO_LATE.reason, TOO_LATE.detail),
        *states.failures(_withdraw_expired(queue.SINGLE, now), *why),
    ]
    if sending and _out_of_reach_for(sending) >= queue.LONGEST_WAIT:
        # A crowd may wait long for its turn, so waiting alone does not condemn it.
        changes += states.failures(_withdraw_expired(queue.CROWD, now), *OUT_OF_REACH)
    states.apply(changes)
    return len(changes)


def _hold(which: ColumnElement[bool], now: datetime) -> None:
    """Time spent held by staff does not count: a text keeps at least half its hour."""
    running_out = update(Task).where(
        Task.lane == queue.LANE,
        Task.claim_token.is_(None),
        Task.priority.in_([queue.SINGLE, queue.CROWD]),
        Task.expires_at < now + queue.LONGEST_WAIT / 2,
        which,
    )
    run(running_out.values(expires_at=now + queue.LONGEST_WAIT))


def _withdraw_expired(priority: int, now: datetime) -> Sequence[str]:
    expired = select(Task.id).where(
        Task.lane == queue.LANE,
        Task.claim_token.is_(None),
        Task.priority == priority,
        Task.expires_at <= now,
    )
    some = expired.limit(5000).with_for_update(skip_locked=True)
    return tasks.withdraw(queue.LANE, Task.id.in_(run(some).scalars().all()))


def _bulk_sends_to_end() -> list[tuple[int, tuple[str, str]]]:
    """Those cancelled while a text was in flight that then came back, and those cut off."""
    unfinished = db.session.scalars(select(Batch).where(Batch.finished_at.is_(None))).all()
    sending = providers.in_role("sending", providers.connected())
    suspended = settings.suspended_clients()
    return [
        (batch.id, CANCELLED if batch.cancelled_at else OUT_OF_REACH)
        for batch in unfinished
        if batch.cancelled_at
        or (sending and batch.organisation_id not in suspended and _cut_off(batch, sending))
    ]


def _cut_off(batch: Batch, provider: Provider) -> bool:
    return _out_of_reach_for(provider, batch.moved_at) >= queue.LONGEST_WAIT


def _out_of_reach_for(provider: Provider, since: datetime | None = None) -> timedelta:
    """Judged by the last failed try, so that time when Nuntius was down condemns nothing."""
    if provider.paused or provider.resting_since is None or provider.last_error_at is None:
        return timedelta(0)
    return provider.last_error_at - max(provider.resting_since, since or provider.resting_since)


@transaction()
def _end_bulk_send(batch_id: int, reason: str, detail: str) -> int:
    waiting = bulk_sends.withdraw_waiting(batch_id)
    states.apply(states.failures(waiting, reason, detail))
    return len(waiting)
