"""Running totals for the month, so that accepting a text never counts a month's rows."""

from sqlalchemy import CheckConstraint, ForeignKey, bindparam, select, update
from sqlalchemy.orm import Mapped, mapped_column

from nuntius.database import Base, Prepared, run, upsert
from nuntius.identity.organisations import Organisation
from nuntius.identity.products import Product


class MonthlyCount(Base):
    """Client-paid texts that have not failed. Kept even with no limit, as one may be set later."""

    __tablename__ = "monthly_counts"
    __table_args__ = (CheckConstraint("texts >= 0", name="never_negative"),)

    organisation_id: Mapped[int] = mapped_column(ForeignKey(Organisation.id), primary_key=True)
    month: Mapped[str] = mapped_column(primary_key=True)
    texts: Mapped[int]


class AllowanceUse(Base):
    __tablename__ = "allowance_use"
    __table_args__ = (CheckConstraint("credits >= 0", name="never_negative"),)

    organisation_id: Mapped[int] = mapped_column(ForeignKey(Organisation.id), primary_key=True)
    product_id: Mapped[int] = mapped_column(ForeignKey(Product.id), primary_key=True)
    month: Mapped[str] = mapped_column(primary_key=True)
    credits: Mapped[int]


_COUNT = Prepared(
    upsert(MonthlyCount)
    .values(
        organisation_id=bindparam("organisation"), month=bindparam("in_month"), texts=bindparam("n")
    )
    .on_conflict_do_update(
        index_elements=["organisation_id", "month"],
        set_={"texts": MonthlyCount.texts + bindparam("n")},
    )
    .returning(MonthlyCount.texts)
)
_THE_COUNT = (
    MonthlyCount.organisation_id == bindparam("organisation"),
    MonthlyCount.month == bindparam("in_month"),
)
_UNCOUNT = update(MonthlyCount).where(*_THE_COUNT).values(texts=MonthlyCount.texts - bindparam("n"))
_COUNTED = select(MonthlyCount.texts).where(*_THE_COUNT)

_USE = Prepared(
    upsert(AllowanceUse)
    .values(
        organisation_id=bindparam("organisation"),
        product_id=bindparam("product"),
        month=bindparam("in_month"),
        credits=bindparam("n"),
    )
    .on_conflict_do_update(
        index_elements=["organisation_id", "product_id", "month"],
        set_={"credits": AllowanceUse.credits + bindparam("n")},
    )
)
_THE_USE = (
    AllowanceUse.organisation_id == bindparam("organisation"),
    AllowanceUse.product_id == bindparam("product"),
    AllowanceUse.month == bindparam("in_month"),
)
_RESTORE = (
    update(AllowanceUse).where(*_THE_USE).values(credits=AllowanceUse.credits - bindparam("n"))
)
_USED = select(AllowanceUse.credits).where(*_THE_USE)


def count_texts(organisation_id: int, month: str, texts: int) -> int:
    """Returns the new total. The row stays locked, and that also guards the month's allowances."""
    [(total,)] = _COUNT.run({"organisation": organisation_id, "in_month": month, "n": texts})
    return int(total)


def uncount_texts(organisation_id: int, month: str, texts: int) -> None:
    run(_UNCOUNT, {"organisation": organisation_id, "in_month": month, "n": texts})


def texts_counted(organisation_id: int, month: str) -> int:
    return run(_COUNTED, {"organisation": organisation_id, "in_month": month}).scalar() or 0


def use_allowance(organisation_id: int, product_id: int, month: str, credits: int) -> None:
    _USE.run({**_allowance(organisation_id, product_id, month), "n": credits})


def restore_allowance(organisation_id: int, product_id: int, month: str, credits: int) -> None:
    run(_RESTORE, {**_allowance(organisation_id, product_id, month), "n": credits})


def allowance_used(organisation_id: int, product_id: int, month: str) -> int:
    return run(_USED, _allowance(organisation_id, product_id, month)).scalar() or 0


def _allowance(organisation_id: int, product_id: int, month: str) -> dict[str, object]:
    return {"organisation": organisation_id, "product": product_id, "in_month": month}
