"""Months, which are written as 2027-01 and are those of the Service's time zone."""

from nuntius import clock
from nuntius.reporting.scope import Scope


def current() -> str:
    return clock.month_of(clock.now())


def after(month: str, count: int) -> str:
    """The month `count` months later, or earlier if `count` is negative."""
    year, index = divmod(int(month[:4]) * 12 + int(month[5:]) - 1 + count, 12)
    return f"{year}-{index + 1:02}"


def scope_of(month: str) -> Scope:
    first, last = clock.days_of(month)
    return Scope(first_day=first, last_day=last)
