"""What mode `first` leaves for a later turn, about messages that have not left."""

from collections.abc import Collection, Iterator
from datetime import timedelta

from sqlalchemy import bindparam, select

from nuntius import clock
from nuntius.database import Prepared, among
from nuntius.notifications import driven_channel, dues
from nuntius.notifications.records import Delivery
from nuntius.notifications.states import Change, ended
from nuntius.notifications.stops import NOT_NEEDED
from nuntius.outbox import tasks
from nuntius.outbox.tasks import Task
from nuntius.sms import queue as sms_queue
from nuntius.sms import states as sms_states

_QUEUED = select(Delivery.id, Delivery.channel, Delivery.leg).where(
    among(Delivery.id, "deliveries"), Delivery.state == "queued"
)
_WAITING_IN = Prepared(_QUEUED)
_RUN_OUT = Prepared(_QUEUED.where(Delivery.awaited_until <= bindparam("now")))
_WHILE_SUSPENDED = timedelta(hours=1)  # between looks


def withdraw(delivery_ids: Collection[int]) -> list[Change]:
    """A last check would stop them too, but a held text would keep its credit until the morning.

    Call it before any lock but the outbox's. An e-mail costs nothing, so is left to its check.
    """
    found = _WAITING_IN.run({"deliveries": list(delivery_ids)}) if delivery_ids else []
    changes = []
    texts: list[str] = []
    for id_, channel, leg in found:
        if channel == "sms":
            texts += tasks.withdraw(sms_queue.LANE, Task.subject == leg)
        elif tasks.withdraw(driven_channel.lane_of(channel), Task.subject == str(id_)):
            changes.append(ended(id_, *NOT_NEEDED))
    sms_states.apply(sms_states.failures(texts, *NOT_NEEDED))
    return changes


def still_held(delivery_ids: Collection[int]) -> Iterator[Change]:
    """Time that is held, by quiet hours or a suspension, does not count. They are timed anew."""
    now = clock.now()
    found = _RUN_OUT.run({"deliveries": list(delivery_ids), "now": now}) if delivery_ids else []
    for due in dues.load([id_ for id_, _, _ in found]):
        if due.occasion.sender.settings.suspended:
            yield Change(due.row.id, "queued", held_until=now + _WHILE_SUSPENDED)
        elif hold := due.hold():
            yield Change(due.row.id, "queued", held_until=hold.until)
