"""The Service's chain of mailers, and how much of its quota each has used."""

import calendar
from collections.abc import Mapping, Sequence
from datetime import date, datetime, timedelta

from sqlalchemy import CheckConstraint, bindparam, func, select
from sqlalchemy.orm import Mapped, mapped_column

from nuntius import clock
from nuntius.database import Base, Direct, Id, db, run
from nuntius.errors import NotFound


class Mailer(Base):
    __tablename__ = "mailers"
    __table_args__ = (
        CheckConstraint("per_second > 0 AND in_flight > 0", name="can_send"),
        CheckConstraint("month_starts_on BETWEEN 1 AND 31", name="month_starts_on"),
        {"sqlite_autoincrement": True},  # its ID names its lane, so none is used twice
    )

    id: Mapped[Id]
    name: Mapped[str] = mapped_column(unique=True)
    driver: Mapped[str]
    position: Mapped[int]
    sealed_settings: Mapped[str]
    settings_changed_at: Mapped[datetime]
    per_second: Mapped[int | None]
    in_flight: Mapped[int]
    monthly_quota: Mapped[int | None]
    month_starts_on: Mapped[int]
    last_error: Mapped[str | None]
    last_error_at: Mapped[datetime | None]

    @property
    def used_this_month(self) -> int:
        return used_since(self.id, self.month_starts_on)


class MailerUse(Base):
    """Letters that a mailer has, or may have. By day, so that the month's first day can change."""

    __tablename__ = "mailer_use"

    mailer_id: Mapped[int] = mapped_column(primary_key=True)  # may be removed with calls open
    day: Mapped[date] = mapped_column(primary_key=True)
    letters: Mapped[int]


_USED = select(func.sum(MailerUse.letters)).where(
    MailerUse.mailer_id == bindparam("mailer"), MailerUse.day >= bindparam("since")
)
_COUNT = Direct(
    "INSERT INTO mailer_use (mailer_id, day, letters) VALUES (:mailer, :day, :n)"
    " ON CONFLICT (mailer_id, day) DO UPDATE SET letters = mailer_use.letters + :n"
)


def in_order() -> Sequence[Mailer]:
    return db.session.scalars(select(Mailer).order_by(Mailer.position, Mailer.id)).all()


def named(name: str) -> Mailer | None:
    return next((mailer for mailer in in_order() if mailer.name == name), None)


def find(name: str) -> Mailer:
    if mailer := named(name):
        return mailer
    raise NotFound(f"There is no mailer {name}.")


def used_since(mailer_id: int, month_starts_on: int) -> int:
    today = clock.day_of(clock.now())
    since = _day_in_month_of(today, month_starts_on)
    if since > today:
        since = _day_in_month_of(today.replace(day=1) - timedelta(days=1), month_starts_on)
    return int(run(_USED, {"mailer": mailer_id, "since": since}).scalar() or 0)


def count(letters: Mapping[tuple[int, date], int]) -> None:
    """By mailer and day. A negative number gives back."""
    for (mailer_id, day), number in sorted(letters.items()):
        _COUNT.run({"mailer": mailer_id, "day": day, "n": number})


def _day_in_month_of(day: date, number: int) -> date:
    return day.replace(day=min(number, calendar.monthrange(day.year, day.month)[1]))
