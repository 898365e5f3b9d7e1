"""Daily totals of the texts known to have left. For reports: the limit has its own counter."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from sqlalchemy import Date, ForeignKey, bindparam, select, text
from sqlalchemy.orm import Mapped, mapped_column

from nuntius.accounts.callers import Client
from nuntius.accounts.organisations import Organisation
from nuntius.database import Base, db, run

NO_PRODUCT = 0  # a key's column cannot be null


class Usage(Base):
    __tablename__ = "text_usage"

    organisation_id: Mapped[int] = mapped_column(ForeignKey(Organisation.id), primary_key=True)
    day: Mapped[date] = mapped_column(primary_key=True)
    product_id: Mapped[int] = mapped_column(primary_key=True)
    company_paid: Mapped[bool] = mapped_column(primary_key=True)
    texts: Mapped[int]
    segments: Mapped[int]


class Key(NamedTuple):
    organisation_id: int
    day: date
    product_id: int
    company_paid: bool


@dataclass
class Amount:
    texts: int = 0
    segments: int = 0


_ADD = text(
    "INSERT INTO text_usage (organisation_id, day, product_id, company_paid, texts, segments)"
    " VALUES (:organisation_id, :day, :product_id, :company_paid, :texts, :segments)"
    " ON CONFLICT (organisation_id, day, product_id, company_paid) DO UPDATE"
    " SET texts = text_usage.texts + :texts, segments = text_usage.segments + :segments"
).bindparams(bindparam("day", type_=Date))


def add(amounts: Mapping[Key, Amount]) -> None:
    """A negative amount withdraws."""
    for key in sorted(amounts):
        run(_ADD, {**key._asdict(), **vars(amounts[key])})


def by_day(client: Client, month: str) -> list[Usage]:
    first = date.fromisoformat(f"{month}-01")
    after = date(first.year + first.month // 12, first.month % 12 + 1, 1)
    query = select(Usage).where(
        Usage.organisation_id == client.id,
        Usage.product_id == (client.product_id or NO_PRODUCT),
        Usage.day >= first,
        Usage.day < after,
    )
    return list(db.session.scalars(query.order_by(Usage.day, Usage.company_paid)))
