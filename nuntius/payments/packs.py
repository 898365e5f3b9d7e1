"""What is on sale. A pack never changes, so nobody pays a price other than the one they saw."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated

from pydantic import Field
from sqlalchemy import CheckConstraint, select
from sqlalchemy.orm import Mapped, mapped_column

from nuntius import clock
from nuntius.content.money import Currency
from nuntius.database import Base, Id, db, transaction
from nuntius.errors import NotFound
from nuntius.fields import LARGEST_COUNT, Input, SoldIn
from nuntius.identity import audit
from nuntius.ids import new_id


class Pack(Base):
    __tablename__ = "packs"
    __table_args__ = (CheckConstraint("credits > 0 AND price > 0", name="worth_something"),)

    id: Mapped[Id]
    public_id: Mapped[str] = mapped_column(unique=True)
    credits: Mapped[int]
    price: Mapped[int]
    currency: Mapped[Currency]
    withdrawn_at: Mapped[datetime | None]


class NewPack(Input):
    credits: Annotated[int, Field(ge=1, le=LARGEST_COUNT)]
    price: Annotated[int, Field(ge=1, le=100 * LARGEST_COUNT)]
    currency: SoldIn


_ON_SALE = select(Pack).filter_by(withdrawn_at=None)


@transaction()
def add(new: NewPack, actor: str) -> Pack:
    """It replaces any pack of the same size and currency, which is how a price is changed."""
    alike = _ON_SALE.filter_by(credits=new.credits, currency=new.currency)
    for replaced in db.session.scalars(alike).all():
        withdraw(replaced, actor)
    pack = Pack(public_id=new_id("pak"), **new.model_dump())
    db.session.add(pack)
    audit.record(actor, "pack.added", pack.public_id, after=new.model_dump())
    return pack


@transaction()
def withdraw(pack: Pack, actor: str) -> None:
    pack.withdrawn_at = clock.now()
    before = {name: getattr(pack, name) for name in NewPack.model_fields}
    audit.record(actor, "pack.withdrawn", pack.public_id, before=before)


def on_sale() -> Sequence[Pack]:
    return db.session.scalars(_ON_SALE.order_by(Pack.currency, Pack.credits)).all()


def find(public_id: str) -> Pack:
    if pack := db.session.scalar(_ON_SALE.filter_by(public_id=public_id)):
        return pack
    raise NotFound(f"There is no pack {public_id} on sale.")


def usual_currency() -> str | None:
    """For a form to start with."""
    return next((each.currency for each in on_sale()), None)
