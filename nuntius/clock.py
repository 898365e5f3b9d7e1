"""Times are UTC. Days and months are those of the Service's time zone."""

from calendar import monthrange
from datetime import UTC, date, datetime, timedelta

from nuntius.config import config

MAY_DIFFER_BY = timedelta(seconds=1)  # between hosts whose clocks are right


def now() -> datetime:
    return datetime.now(UTC)


def day_of(moment: datetime) -> date:
    return moment.astimezone(config().timezone).date()


def month_of(when: datetime | date) -> str:
    return (day_of(when) if isinstance(when, datetime) else when).isoformat()[:7]


def days_of(month: str) -> tuple[date, date]:
    """The month's first and last days."""
    first = date.fromisoformat(f"{month}-01")
    return first, first.replace(day=monthrange(first.year, first.month)[1])
