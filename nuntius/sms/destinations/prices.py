"""What a client pays for a text. `PriceList.credits` is the only place that works it out."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated

from pydantic import Field
from sqlalchemy import CheckConstraint, ForeignKey, Index, UniqueConstraint, select
from sqlalchemy.orm import Mapped, joinedload, mapped_column, relationship

from nuntius import editions
from nuntius.callers import Client
from nuntius.content import destinations
from nuntius.content.destinations import ANY, ByDestination
from nuntius.content.numbers import Number
from nuntius.database import Base, Id, db, run
from nuntius.database.schema import only_where
from nuntius.errors import NotFound
from nuntius.fields import Destination, Input
from nuntius.identity import audit
from nuntius.identity.organisations import Organisation

USUAL_PRICE = 1
HIGHEST_PRICE = 1000


class Price(Base):
    __tablename__ = "text_prices"
    __table_args__ = (
        CheckConstraint("credits > 0", name="worth_something"),
        UniqueConstraint("organisation_id", "destination"),
        Index(None, "destination", unique=True, **only_where("organisation_id IS NULL")),
    )

    id: Mapped[Id]
    destination: Mapped[str]
    organisation_id: Mapped[int | None] = mapped_column(ForeignKey(Organisation.id))
    credits: Mapped[int]  # for each segment

    organisation: Mapped[Organisation | None] = relationship()


class Priced(Input):
    destination: Destination


class NewPrice(Priced):
    credits: Annotated[int, Field(ge=1, le=HIGHEST_PRICE)]


_NONE = ByDestination[int]({})


class PriceList:
    """One client's prices, or with no client the Service's. Any of its own comes first."""

    def __init__(self, edition: str, organisation_id: int | None) -> None:
        tables = _of_edition(edition)
        self._service = tables.get(None, _NONE)
        self._own = tables.get(organisation_id, _NONE) if organisation_id else _NONE

    def credits(self, to: Number, segments: int) -> int:
        where = (to.e164, to.country)
        return segments * (
            self._own.closest(*where) or self._service.closest(*where) or USUAL_PRICE
        )

    def entries(self) -> dict[str, int]:
        """As one list in which the closest destination wins, for a client's members to read."""
        inherited = {ANY: USUAL_PRICE, **self._service.values}
        listed = {it: inherited[it] for it in inherited if not self._is_overruled(it)}
        listed |= self._own.values
        return {it: listed[it] for it in sorted(listed, key=destinations.closest_first)}

    def _is_overruled(self, destination: str) -> bool:
        if not destinations.is_prefix(destination):
            return self._own.closest("", destination) is not None
        countries = destinations.countries_under(destination)
        return all(self._own.closest(destination, country) for country in countries)


def for_client(client: Client) -> PriceList:
    return PriceList(client.edition, client.live_id)


def current(client: Organisation | None) -> PriceList:
    return PriceList(editions.current(), client.id if client else None)


@lru_cache(maxsize=4)
def _of_edition(edition: str) -> dict[int | None, ByDestination[int]]:
    stored = run(select(Price.organisation_id, Price.destination, Price.credits)) if edition else ()
    by_owner: defaultdict[int | None, dict[str, int]] = defaultdict(dict)
    for owner, destination, credits in stored:
        by_owner[owner][destination] = credits
    return {owner: ByDestination(its) for owner, its in by_owner.items()}


def every() -> Sequence[Price]:
    """The Service's, and then each client's."""
    stored = db.session.scalars(select(Price).options(joinedload(Price.organisation)))
    return sorted(
        stored, key=lambda it: (it.organisation_id or 0, destinations.closest_first(it.destination))
    )


def find(destination: str, client: Organisation | None) -> Price | None:
    owner = client.id if client else None
    return db.session.scalar(
        select(Price).filter_by(destination=destination, organisation_id=owner)
    )


@editions.changing()
def set_price(new: NewPrice, client: Organisation | None, actor: str) -> Price:
    stored = find(new.destination, client)
    before = _described(stored) if stored else None
    price = stored or Price(destination=new.destination, organisation=client)
    price.credits = new.credits
    db.session.add(price)
    audit.record(actor, "price.set", _subject(client), before=before, after=_described(price))
    return price


@editions.changing()
def remove(destination: str, client: Organisation | None, actor: str) -> None:
    if (price := find(destination, client)) is None:
        whose = client.name if client else "The Service"
        raise NotFound(f"{whose} has no price of its own for {destination}.")
    audit.record(actor, "price.removed", _subject(client), before=_described(price))
    db.session.delete(price)


def _described(price: Price) -> dict[str, object]:
    return {"destination": price.destination, "credits": price.credits}


def _subject(client: Organisation | None) -> str:
    return client.public_id if client else "service"
