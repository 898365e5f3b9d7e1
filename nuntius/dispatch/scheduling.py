"""Sending later, and cancelling what has not left."""

from datetime import datetime

from sqlalchemy.orm import Mapped

from nuntius import clock
from nuntius.client.checks import timing
from nuntius.dispatch.channel import Stop

CANCELLED = Stop("cancelled", "It was cancelled before it left.")


def scheduled_for(send_at: datetime | None) -> datetime | None:
    """None for what is to go at once. Raises Invalid."""
    now = clock.now()
    due_at = timing.due_at(send_at, now)
    return due_at if due_at > now else None


class Schedulable:
    """An e-mail or a notification."""

    created_at: Mapped[datetime]
    scheduled_for: Mapped[datetime | None]
    # Set only if something was withdrawn. A message in flight at that moment is not retried.
    cancelled_at: Mapped[datetime | None]
    finished_at: Mapped[datetime | None]  # none of its messages is queued

    @property
    def send_at(self) -> datetime:
        return self.scheduled_for or self.created_at

    @property
    def is_scheduled(self) -> bool:
        """Its time is still to come."""
        is_ahead = self.scheduled_for is not None and self.scheduled_for > clock.now()
        return is_ahead and self.finished_at is None
