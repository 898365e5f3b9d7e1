"""Cancelling an e-mail, for those of its recipients who are still waiting."""

from collections.abc import Sequence

from sqlalchemy import update

from nuntius import clock
from nuntius.database import run, transaction
from nuntius.dispatch.scheduling import CANCELLED
from nuntius.errors import Conflict
from nuntius.mail import routes, states
from nuntius.mail.emails import Email
from nuntius.mail.states import Change
from nuntius.outbox import tasks
from nuntius.outbox.tasks import Task


def withdraw(recipients: Sequence[str]) -> Sequence[str]:
    """Remove the outbox rows of those who have certainly not been sent it, and return their IDs."""
    return tasks.withdraw(routes.LANE, Task.subject.in_(recipients), Task.doubted_at.is_(None))


def cancel(email: Email) -> None:
    """A second call succeeds too. Raises Conflict if no recipient was still waiting."""
    if not cancel_if_waiting(email) and email.cancelled_at is None:
        raise Conflict("It is too late to cancel: the e-mail is no longer waiting.")


@transaction()
def cancel_if_waiting(email: Email) -> bool:
    if withdrawn := withdraw([each.public_id for each in email.recipients]):
        states.apply([Change(each, "failed", *CANCELLED) for each in withdrawn])
        run(
            update(Email).filter_by(id=email.id, cancelled_at=None).values(cancelled_at=clock.now())
        )
    return bool(withdrawn)
