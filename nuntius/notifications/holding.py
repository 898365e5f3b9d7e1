"""A scheduled notification in a restored backup may have been cancelled since, so it is held."""

from datetime import datetime

from sqlalchemy import ColumnElement, Select, and_, exists, select

from nuntius.notifications import states
from nuntius.notifications.records import Notification
from nuntius.outbox import parking
from nuntius.outbox.tasks import IS_LIVE, Task

_ITS_ROW = and_(Task.lane == states.LANE, Task.subject == Notification.public_id + states.SCHEDULED)


def was_due_by(moment: datetime) -> ColumnElement[bool]:
    """Of outbox rows, held ones included."""
    return exists().where(_ITS_ROW, Notification.scheduled_for <= moment)


def hold_the_unclaimed() -> None:
    parking.park(states.LANE, IS_LIVE)


def notifications(organisation_id: int | None) -> Select[Notification]:
    """With None, every organisation's."""
    held = select(Notification).join(Task, _ITS_ROW).where(parking.IS_PARKED)
    held = held.where(Notification.scheduled_for.is_not(None))
    return held.where(Notification.organisation_id == organisation_id) if organisation_id else held


def let_go(held: Select[Notification]) -> None:
    parking.let_each_go(
        states.LANE, held.with_only_columns(Task.subject, Notification.scheduled_for)
    )
