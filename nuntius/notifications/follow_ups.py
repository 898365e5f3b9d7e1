"""What mode `first` leaves for a later turn, about messages that have not left."""

from collections.abc import Collection, Iterator
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from sqlalchemy import bindparam, select

from nuntius import clock
from nuntius.database import Prepared, among, run, transaction
from nuntius.dispatch import routing
from nuntius.notifications import driven_channel, dues, fallback, states
from nuntius.notifications.driven_channel import DrivenChannel
from nuntius.notifications.records import Delivery, Notification
from nuntius.notifications.states import Change
from nuntius.outbox.lines import Line
from nuntius.outbox.tasks import Task
from nuntius.sms import queue as sms_queue
from nuntius.sms.destinations import choosing


class _Unsent(NamedTuple):
    id: int
    channel: str
    leg: str | None
    fallback_after: int


_QUEUED = select(Delivery.id, Delivery.channel, Delivery.leg).where(
    among(Delivery.id, "deliveries"), Delivery.state == "queued"
)
_RUN_OUT = Prepared(
    _QUEUED.add_columns(Notification.fallback_after)
    .join(Notification, Notification.id == Delivery.notification_id)
    .where(Delivery.awaited_until <= bindparam("now"))
)
# A row that is put back goes to the end of its line, so one setback is still a wait for its turn.
_KEEPS_FAILING = (Task.attempts + Task.deferrals > 1) | Task.set_aside_at.is_not(None)
_ROWS = Prepared(
    select(Task.subject, Task.line, _KEEPS_FAILING).where(
        Task.lane == bindparam("lane"), among(Task.subject, "subjects")
    )
)
_TIMED_AHEAD = (
    select(Delivery.id)
    .where(Delivery.awaited_until.is_not(None), Delivery.changed_at > bindparam("latest"))
    .limit(200)
)
_WHILE_SUSPENDED = timedelta(hours=1)  # between looks
_ALL_ALONG = datetime.min.replace(tzinfo=UTC)


def put_off(delivery_ids: Collection[int]) -> Iterator[Change]:
    """Restart the timers of deliveries that ran out of time before they were sent.

    Only trouble uses up the time: not quiet hours, a suspension, or a wait behind other messages.
    """
    now = clock.now()
    found = _RUN_OUT.run({"deliveries": list(delivery_ids), "now": now}) if delivery_ids else []
    unsent = {row[0]: _Unsent(*row) for row in found}
    in_trouble_since = _in_trouble(unsent.values())
    for due in dues.load(unsent):
        if due.occasion.sender.settings.suspended:
            start = now + _WHILE_SUSPENDED
        else:
            start = hold.until if (hold := due.hold()) else in_trouble_since.get(due.row.id, now)
        if now - start < timedelta(minutes=unsent[due.row.id].fallback_after):
            yield Change(due.row.id, "queued", timed_from=start)


def _in_trouble(unsent: Collection[_Unsent]) -> dict[int, datetime]:
    """When each delivery's trouble began. Those that only await their turn are left out."""
    since = {}
    for channel in {it.channel for it in unsent}:
        ids = {it.leg or str(it.id): it.id for it in unsent if it.channel == channel}
        lane = sms_queue.LANE if channel == "sms" else driven_channel.lane_of(channel)
        rows = _ROWS.run({"lane": lane, "subjects": list(ids)})
        routes_of = choosing.accounts_for if channel == "sms" else DrivenChannel(lane).routes
        routes = routes_of(list({Line.of(key) for _, key, _ in rows}))
        for subject, key, keeps_failing in rows:
            account = routing.first_fit(Line.of(key), routes[Line.of(key)])
            if keeps_failing or account is None or account.paused:
                since[ids[subject]] = _ALL_ALONG
            elif account.resting_since:
                since[ids[subject]] = account.resting_since
    return since


def pull_back_timers() -> None:
    """A host whose clock ran fast has set them too far ahead, by as much as `changed_at` shows."""
    while ids := list(run(_TIMED_AHEAD, {"latest": clock.now() + clock.MAY_DIFFER_BY}).scalars()):
        with transaction():
            states.lock(ids)
            fallback.pull_back(ids)
