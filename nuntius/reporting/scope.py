"""Which messages a list or a count is about."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo
from typing import Any

from sqlalchemy import (
    BigInteger,
    ColumnElement,
    SQLColumnExpression,
    cast,
    extract,
    func,
    literal_column,
)
from sqlalchemy.orm import InstrumentedAttribute

from nuntius import clock
from nuntius.config import config
from nuntius.database import db
from nuntius.identity import twins

_SLOT = 15 * 60  # seconds; every time zone's midnight falls between two slots


@dataclass(frozen=True)
class Scope:
    """Days are the Service's, and a message belongs to the day that it was accepted."""

    organisation_id: int | None = None
    first_day: date | None = None
    last_day: date | None = None
    term: str | None = None
    batch_id: int | None = None
    reason: str | None = None
    is_test: bool = False  # test keys' messages, in place of the live ones

    @classmethod
    def of_last(cls, days: int) -> "Scope":
        return cls(first_day=today() - timedelta(days=days - 1))

    def whose(self, owner: twins.IdColumn, *, by_index: bool = True) -> ColumnElement[bool]:
        """Without `by_index`, adding 0 to the column keeps the planner off the owner index."""
        owner = owner if by_index else owner + 0
        if not self.organisation_id:
            return twins.is_test(owner) if self.is_test else twins.is_live(owner)
        if self.is_test:
            return twins.is_test(owner) & (
                twins.live_organisation_in(owner) == self.organisation_id
            )
        return owner == self.organisation_id

    def on_its_days(self, accepted: InstrumentedAttribute[Any]) -> list[ColumnElement[bool]]:
        conditions = []
        if self.first_day:
            conditions.append(accepted >= _start_of(self.first_day))
        if self.last_day:
            conditions.append(accepted < _start_of(self.last_day + timedelta(days=1)))
        return conditions


def today() -> date:
    return clock.day_of(clock.now())


def slot_of(moment: SQLColumnExpression[datetime]) -> ColumnElement[Any]:
    """A time's quarter of an hour. SQL groups by this, since SQLite knows no time zones."""
    seconds: ColumnElement[int] = extract("epoch", moment)
    if db.engine.dialect.name == "postgresql":  # which alone gives a fraction
        seconds = cast(func.floor(seconds), BigInteger)
    return seconds.op("/")(literal_column(str(_SLOT))).label("slot")


def day_of_slot(slot: int, zone: tzinfo) -> date:
    return datetime.fromtimestamp(slot * _SLOT, zone).date()


def _start_of(day: date) -> datetime:
    return datetime.combine(day, time(), config().timezone)
