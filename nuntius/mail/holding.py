"""Holding scheduled e-mail after a restore, since it may have been cancelled after the backup."""

from datetime import datetime

from sqlalchemy import ColumnElement, Select, and_, select

from nuntius.mail import routes
from nuntius.mail.emails import Email, Recipient
from nuntius.outbox import parking
from nuntius.outbox.tasks import IS_LIVE, Task

_ITS_ROW = and_(Task.lane == routes.LANE, Task.subject == Recipient.public_id)
_HELD = (
    select(Task.subject, Email.scheduled_for)
    .join_from(Task, Recipient, _ITS_ROW)
    .join(Email)
    .where(parking.IS_PARKED)
)


def was_due_by(moment: datetime) -> ColumnElement[bool]:
    """A condition on outbox rows, held or not: the e-mail was scheduled for `moment` or earlier."""
    return select(Recipient.id).join(Email).where(_ITS_ROW, Email.scheduled_for <= moment).exists()


def hold_the_unclaimed() -> None:
    parking.park(routes.LANE, IS_LIVE)


def emails(organisation_id: int | None) -> Select[Email]:
    """The held e-mails of one organisation, or with None of all."""
    held = select(Email).where(Email.id.in_(_HELD.with_only_columns(Email.id).correlate(None)))
    return held.filter_by(organisation_id=organisation_id) if organisation_id else held


def let_go(held: Select[Email]) -> None:
    theirs = Email.id.in_(held.with_only_columns(Email.id).correlate(None))
    parking.let_each_go(routes.LANE, _HELD.where(theirs), routes.LONGEST_WAIT)
