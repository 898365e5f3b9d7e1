"""Calling off deliveries that have not left. One that a provider may have is never among them."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from sqlalchemy import ColumnElement, func, select, update

from nuntius import clock
from nuntius.database import Prepared, among, run, transaction
from nuntius.dispatch.channel import Stop
from nuntius.dispatch.scheduling import CANCELLED
from nuntius.errors import Conflict
from nuntius.mail import cancelling as mail
from nuntius.mail import emails
from nuntius.mail import states as mail_states
from nuntius.mail.emails import Email
from nuntius.notifications import driven_channel, states
from nuntius.notifications.records import Delivery, Notification
from nuntius.notifications.states import Change, ended
from nuntius.outbox import due, tasks
from nuntius.outbox.tasks import Task
from nuntius.sms import queue as sms_queue
from nuntius.sms import states as sms_states

AT_ONCE = 200  # deliveries, so that no other sender waits long for a lock

_QUEUED = select(Delivery.id).where(among(Delivery.id, "deliveries"), Delivery.state == "queued")
_BEGUN = Prepared(
    _QUEUED.add_columns(Delivery.channel, func.coalesce(emails.Recipient.public_id, Delivery.leg))
    .outerjoin(Email, Email.public_id == Delivery.leg)
    .outerjoin(Email.recipients)
    .where(Delivery.begun)
)
# An inbox item that was made after a backup has been lost with the rest, so is never in doubt.
_CANNOT_HAVE_GONE = ~Delivery.may_have_gone | (Delivery.channel == "inbox")
_NOT_BEGUN = Prepared(_QUEUED.where(~Delivery.begun, _CANNOT_HAVE_GONE))


def cancel(notification: Notification) -> None:
    """A second call succeeds too. Raises Conflict if no delivery was still waiting."""
    cancel_if_waiting(notification)
    if notification.cancelled_at is None:
        raise Conflict("It is too late to cancel: none of its deliveries is still waiting.")


def cancel_if_waiting(notification: Notification) -> bool:
    """Call it outside any transaction. If it is cut short, the last checks stop the rest."""
    id_, is_about_it = notification.id, Task.subject.startswith(f"{notification.public_id} ")
    its_rows = run(select(Task.id).where(Task.lane == states.LANE, is_about_it)).scalars().all()
    queued = select(Delivery.id).filter_by(notification_id=id_, state="queued")
    delivery_ids, is_done = run(queued.order_by(Delivery.id)).scalars().all(), False
    for start in range(0, len(delivery_ids) or 1, AT_ONCE):
        with transaction():
            # This waits for any turn that is beginning its deliveries, and ends a scheduled wait.
            due.make_due(states.LANE, its_rows)
            if _cancel(delivery_ids[start : start + AT_ONCE], CANCELLED):
                first_time = update(Notification).filter_by(id=id_, cancelled_at=None)
                run(first_time.values(cancelled_at=clock.now()))
                is_done = True
    return is_done


@transaction()
def cancel_some(which: ColumnElement[bool], why: Stop) -> None:
    """Cancel a few deliveries now, which their last checks would otherwise stop later."""
    queued = select(Delivery.id, Delivery.notification_id).where(which, Delivery.state == "queued")
    found = run(queued).all()
    _cancel([row.id for row in found], why)
    finished = select(Notification.public_id + states.SCHEDULED).where(
        Notification.id.in_({row.notification_id for row in found}),
        Notification.finished_at.is_not(None),
    )
    spare = select(Task.id).where(Task.lane == states.LANE, Task.subject.in_(finished))
    # Outbox rows are locked before notifications, so one that is locked is left to its holder.
    due.make_due(states.LANE, run(spare.with_for_update(skip_locked=True)).scalars().all())


def _cancel(delivery_ids: Sequence[int], why: Stop) -> bool:
    changes = withdraw(delivery_ids, why)
    states.lock(list(delivery_ids))  # so that none begins between reading and writing
    not_begun = _NOT_BEGUN.run({"deliveries": list(delivery_ids)})
    changes += [ended(id_, *why) for (id_,) in not_begun]
    states.apply(changes)
    return bool(changes)


def withdraw(delivery_ids: Collection[int], why: Stop) -> list[Change]:
    """Take their messages out of their lanes, and give back what the texts cost.

    A last check would stop them too, but a held text would keep its credit until the morning.
    Call it before any lock but the outbox's.
    """
    if not delivery_ids:
        return []
    waiting: defaultdict[str, dict[str, int]] = defaultdict(dict)  # by channel, then by subject
    for id_, channel, subject in _BEGUN.run({"deliveries": list(delivery_ids)}):
        waiting[channel][subject or str(id_)] = id_
    taken = {channel: _take_out(channel, list(waiting[channel])) for channel in sorted(waiting)}
    sms_states.apply(sms_states.failures(taken.get("sms", ()), *why))
    mail_states.apply([mail_states.Change(it, "failed", *why) for it in taken.get("email", ())])
    return [ended(waiting[channel][it], *why) for channel in taken for it in taken[channel]]


def _take_out(channel: str, subjects: Sequence[str]) -> Sequence[str]:
    if channel == "email":
        return mail.withdraw(subjects)
    lane = sms_queue.LANE if channel == "sms" else driven_channel.lane_of(channel)
    return tasks.withdraw(lane, Task.subject.in_(subjects))
