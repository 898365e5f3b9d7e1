"""Daily totals of the recipients reached. E-mail is counted, and never charged."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date
from typing import NamedTuple

from sqlalchemy import ForeignKey, select
from sqlalchemy.orm import Mapped, mapped_column

from nuntius import clock
from nuntius.callers import Client
from nuntius.database import Base, db, run
from nuntius.database.sums import Sums
from nuntius.identity.organisations import Organisation
from nuntius.identity.products import NO_PRODUCT


class EmailUsage(Base):
    __tablename__ = "email_usage"

    organisation_id: Mapped[int] = mapped_column(ForeignKey(Organisation.id), primary_key=True)
    day: Mapped[date] = mapped_column(primary_key=True)
    product_id: Mapped[int] = mapped_column(primary_key=True)
    recipients: Mapped[int]


class Key(NamedTuple):
    organisation_id: int
    day: date
    product_id: int


_SUMS = Sums(EmailUsage)


def add(reached: Mapping[Key, int]) -> None:
    _SUMS.add({key: {"recipients": count} for key, count in reached.items()})


def by_day(client: Client, month: str) -> Sequence[EmailUsage]:
    query = select(EmailUsage).where(
        EmailUsage.organisation_id == client.id,
        EmailUsage.product_id == (client.product_id or NO_PRODUCT),
        EmailUsage.day.between(*clock.days_of(month)),
    )
    return db.session.scalars(query.order_by(EmailUsage.day)).all()


def by_month(organisation: Organisation, since: date) -> Counter[str]:
    """Over all its products."""
    query = select(EmailUsage.day, EmailUsage.recipients).where(
        EmailUsage.organisation_id == organisation.id, EmailUsage.day >= since
    )
    months: Counter[str] = Counter()
    for day, recipients in run(query):
        months[clock.month_of(day)] += recipients
    return months
