"""What a segment costs the Service at each account."""

from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache
from typing import Annotated, NamedTuple

from pydantic import AfterValidator, BeforeValidator
from sqlalchemy import CheckConstraint, select
from sqlalchemy.orm import Mapped, mapped_column

from nuntius import editions
from nuntius.content import destinations, money
from nuntius.content.destinations import ByDestination
from nuntius.content.money import Money
from nuntius.database import Base, db, run
from nuntius.errors import NotFound
from nuntius.fields import CurrencyCode, Destination, Input
from nuntius.identity import audit
from nuntius.sms import providers

HIGHEST_COST = 100_000  # in any currency's own units, so that no total can overflow


class Charge(NamedTuple):
    """What a provider charges, as it is stored."""

    millionths: int
    currency: str

    @property
    def money(self) -> Money:
        return Money(money.from_millionths(self.millionths), self.currency)


class SegmentCost(Base):
    __tablename__ = "text_costs"
    __table_args__ = (CheckConstraint("millionths >= 0", name="never_negative"),)

    account: Mapped[str] = mapped_column(primary_key=True)  # its name, which never changes
    destination: Mapped[str] = mapped_column(primary_key=True)
    millionths: Mapped[int]
    currency: Mapped[str]

    @property
    def money(self) -> Money:
        return Charge(self.millionths, self.currency).money


def _within_reason(millionths: int) -> int:
    if money.from_millionths(millionths) > HIGHEST_COST:
        raise ValueError(f"It must be {HIGHEST_COST:,} at most.")
    return millionths


class NewCost(Input):
    destination: Destination
    price: Annotated[
        int,
        BeforeValidator(lambda typed: money.millionths_in(str(typed))),
        AfterValidator(_within_reason),
    ]
    currency: CurrencyCode


class CostList:
    def __init__(self, by_account: dict[str, ByDestination[Charge]]) -> None:
        self._by_account = by_account

    def estimate(self, account: str, number: str, country: str, segments: int) -> Charge | None:
        table = self._by_account.get(account)
        each = table.closest(number, country) if table else None
        return each and Charge(each.millionths * segments, each.currency)


def current() -> CostList:
    return _of_edition(editions.current())


@lru_cache(maxsize=4)
def _of_edition(edition: str) -> CostList:
    by_account: defaultdict[str, dict[str, Charge]] = defaultdict(dict)
    for it in run(select(*SegmentCost.__table__.columns)) if edition else ():
        by_account[it.account][it.destination] = Charge(it.millionths, it.currency)
    return CostList({account: ByDestination(its) for account, its in by_account.items()})


def as_reported(figure: Money | None) -> Charge | None:
    """Convert a provider's cost for a text. None if it is implausible, so the estimate stands."""
    if figure is None or not isinstance(figure.amount, Decimal) or not figure.amount.is_finite():
        return None
    if not (0 <= figure.amount <= HIGHEST_COST and money.is_currency(figure.currency)):
        return None
    return Charge(round(figure.amount.scaleb(6)), figure.currency)


def of_account(name: str) -> Sequence[SegmentCost]:
    stored = db.session.scalars(select(SegmentCost).filter_by(account=name))
    return sorted(stored, key=lambda it: destinations.closest_first(it.destination))


@editions.changing()
def set_cost(name: str, new: NewCost, actor: str) -> SegmentCost:
    account = providers.find(name).name
    stored = db.session.get(SegmentCost, (account, new.destination))
    before = _described(stored) if stored else None
    cost = stored or SegmentCost(account=account, destination=new.destination)
    cost.millionths, cost.currency = new.price, new.currency
    db.session.add(cost)
    audit.record(actor, "cost.set", account, before=before, after=_described(cost))
    return cost


@editions.changing()
def remove(name: str, destination: str, actor: str) -> None:
    account = providers.find(name).name
    if (cost := db.session.get(SegmentCost, (account, destination))) is None:
        raise NotFound(f"{account} has no cost for {destination}.")
    audit.record(actor, "cost.removed", account, before=_described(cost))
    db.session.delete(cost)


def _described(cost: SegmentCost) -> dict[str, object]:
    return {"destination": cost.destination, "price": str(cost.money)}
