"""Daily totals of the texts known to have left. For reports: the limit has its own counter."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from sqlalchemy import ForeignKey, func, select
from sqlalchemy.orm import Mapped, mapped_column

from nuntius import clock
from nuntius.callers import Client
from nuntius.database import Base, db, run
from nuntius.database.sums import Sums
from nuntius.identity.organisations import Organisation
from nuntius.identity.products import NO_PRODUCT


class Usage(Base):
    __tablename__ = "text_usage"

    organisation_id: Mapped[int] = mapped_column(ForeignKey(Organisation.id), primary_key=True)
    day: Mapped[date] = mapped_column(primary_key=True)
    product_id: Mapped[int] = mapped_column(primary_key=True)
    company_paid: Mapped[bool] = mapped_column(primary_key=True)
    texts: Mapped[int]
    segments: Mapped[int]
    credits: Mapped[int] = mapped_column(server_default="0")  # at their prices


class Key(NamedTuple):
    organisation_id: int
    day: date
    product_id: int
    company_paid: bool


_SUMS = Sums(Usage)


def add(amounts: Mapping[Key, Mapping[str, int]]) -> None:
    """A negative amount withdraws."""
    _SUMS.add(amounts)


def by_day(client: Client, month: str) -> list[Usage]:
    query = select(Usage).where(
        Usage.organisation_id == client.id,
        Usage.product_id == (client.product_id or NO_PRODUCT),
        Usage.day.between(*clock.days_of(month)),
    )
    return list(db.session.scalars(query.order_by(Usage.day, Usage.company_paid)))


def client_paid(organisation: Organisation, since: date) -> list[Usage]:
    query = select(Usage).filter_by(organisation_id=organisation.id, company_paid=False)
    return list(db.session.scalars(query.where(Usage.day >= since)))


@dataclass
class Totals:
    texts: int = 0  # client-paid
    segments: int = 0  # of those
    credits: int = 0  # likewise
    codes: int = 0  # company-paid texts


def daily_totals(organisation: Organisation, since: date) -> dict[date, Totals]:
    """Over all its products. A day with nothing is left out."""
    sums = map(func.sum, (Usage.texts, Usage.segments, Usage.credits))
    query = (
        select(Usage.day, Usage.company_paid, *sums)
        .where(Usage.organisation_id == organisation.id, Usage.day >= since)
        .group_by(Usage.day, Usage.company_paid)
    )
    days: dict[date, Totals] = {}
    for day, company_paid, texts, segments, credits in run(query):
        totals = days.setdefault(day, Totals())
        if company_paid:
            totals.codes = int(texts)
        else:
            totals.texts, totals.segments, totals.credits = int(texts), int(segments), int(credits)
    return days


def by_month(days: Mapping[date, Totals]) -> dict[str, Totals]:
    months: dict[str, Totals] = {}
    for day in days:
        totals = months.setdefault(clock.month_of(day), Totals())
        totals.texts += days[day].texts
        totals.segments += days[day].segments
        totals.credits += days[day].credits
        totals.codes += days[day].codes
    return months
