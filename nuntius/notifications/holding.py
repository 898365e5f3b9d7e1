"""Notifications in a restored backup.

One that is scheduled may have been cancelled since, so it is held. Any other may have gone.
"""

from datetime import datetime

from sqlalchemy import ColumnElement, Select, and_, exists, select, update

from nuntius import clock
from nuntius.database import run
from nuntius.notifications import states
from nuntius.notifications.records import IS_TO_BEGIN, Delivery, Notification
from nuntius.outbox import parking
from nuntius.outbox.tasks import IS_LIVE, Task

_ITS_ROW = and_(Task.lane == states.LANE, Task.subject == Notification.public_id + states.SCHEDULED)


def was_due_by(moment: datetime) -> ColumnElement[bool]:
    """A condition on outbox rows: the notification was due by `moment`, even if it is held."""
    return exists().where(_ITS_ROW, Notification.scheduled_for <= moment)


def hold_the_unclaimed() -> None:
    parking.park(states.LANE, IS_LIVE, Task.subject.endswith(states.SCHEDULED))


def doubt_those_not_begun() -> None:
    """Mark deliveries that may have gone since the backup, so none is sent or called cancelled."""
    is_to_come = exists().where(
        Notification.id == Delivery.notification_id, Notification.scheduled_for > clock.now()
    )
    doubted = update(Delivery).where(Delivery.in_reserve | IS_TO_BEGIN, ~is_to_come)
    run(doubted.values(may_have_gone=True))


def notifications(organisation_id: int | None) -> Select[Notification]:
    """The held notifications of one organisation, or with None of all."""
    held = select(Notification).join(Task, _ITS_ROW).where(parking.IS_PARKED)
    held = held.where(Notification.scheduled_for.is_not(None))
    return held.where(Notification.organisation_id == organisation_id) if organisation_id else held


def let_go(held: Select[Notification]) -> None:
    parking.let_each_go(
        states.LANE, held.with_only_columns(Task.subject, Notification.scheduled_for)
    )
