"""How much of its month's quota an account has used."""

import calendar
from collections import Counter
from collections.abc import Iterable
from datetime import date, datetime, timedelta

from sqlalchemy import bindparam, func, select
from sqlalchemy.orm import Mapped, mapped_column

from nuntius import clock
from nuntius.database import Base, Prepared
from nuntius.database.sums import Sums
from nuntius.dispatch.accounts import ProviderAccount


class AccountUse(Base):
    """Messages that an account took or may have taken. By day, as the month's start can change."""

    __tablename__ = "account_use"

    account_id: Mapped[int] = mapped_column(primary_key=True)  # may be removed with calls open
    day: Mapped[date] = mapped_column(primary_key=True)
    messages: Mapped[int]


_USED = Prepared(
    select(func.sum(AccountUse.messages)).where(
        AccountUse.account_id == bindparam("account_id"), AccountUse.day >= bindparam("since")
    )
)
_SUMS = Sums(AccountUse)


def used_this_month(account: ProviderAccount) -> int:
    today, starts_on = clock.day_of(clock.now()), account.month_starts_on or 1
    since = _day_in_month_of(today, starts_on)
    if since > today:
        since = _day_in_month_of(today.replace(day=1) - timedelta(days=1), starts_on)
    [(used,)] = _USED.run({"account_id": account.id, "since": since})
    return int(used or 0)


def left(account: ProviderAccount) -> int | None:
    """None if it has no quota."""
    if account.monthly_quota is None:
        return None
    return max(0, account.monthly_quota - used_this_month(account))


def count(account: ProviderAccount, handed_at: Iterable[datetime], each: int = 1) -> None:
    """Count messages at hand-over, so open calls cannot exceed a quota. `each=-1` undoes it."""
    if account.month_starts_on:
        by_day = Counter(map(clock.day_of, handed_at))
        _SUMS.add({(account.id, day): {"messages": by_day[day] * each} for day in by_day})


def _day_in_month_of(day: date, number: int) -> date:
    return day.replace(day=min(number, calendar.monthrange(day.year, day.month)[1]))
