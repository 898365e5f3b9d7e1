"""Times are UTC. Days and months are those of the Service's time zone."""

from datetime import UTC, date, datetime

from nuntius.config import config


def now() -> datetime:
    return datetime.now(UTC)


def day_of(moment: datetime) -> date:
    return moment.astimezone(config().timezone).date()


def month_of(moment: datetime) -> str:
    return day_of(moment).isoformat()[:7]
