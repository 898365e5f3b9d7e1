"""When something may be sent."""

from datetime import datetime, timedelta
from typing import Annotated

from pydantic import Field

from .fields import Moment
from .problems import Invalid

FURTHEST_PAST = timedelta(hours=1)
FURTHEST_AHEAD = timedelta(days=36_500)

SendAt = Annotated[Moment | None, Field(description="ISO 8601, with an offset. Left out, now.")]


def due_at(send_at: datetime | None, now: datetime) -> datetime:
    if send_at is None:
        return now
    if send_at < now - FURTHEST_PAST:
        raise Invalid(("send_at", "That is more than an hour ago. Leave it out to send now."))
    if send_at > now + FURTHEST_AHEAD:
        raise Invalid(("send_at", "That is more than a hundred years ahead."))
    return max(now, send_at)
