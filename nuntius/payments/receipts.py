"""Receipts: numbered from 1 with no gap."""

from typing import NamedTuple

from sqlalchemy.orm import Mapped

from nuntius import clock, settings
from nuntius.content import taxes
from nuntius.database import Base, Id, run, upsert
from nuntius.payments.records import Payment, TaxLine


class ReceiptCount(Base):
    """One row. A sequence would leave a gap at every rollback."""

    __tablename__ = "receipt_count"

    id: Mapped[Id]
    issued: Mapped[int]
    series: Mapped[str | None]  # None until the database has been restored


class Receipt(NamedTuple):
    series: str | None
    number: int
    seller: str | None
    sold_to: str
    tax_lines: list[TaxLine]


_NEXT = (
    upsert(ReceiptCount)
    .values(id=1, issued=1)
    .on_conflict_do_update(index_elements=["id"], set_={"issued": ReceiptCount.issued + 1})
    .returning(ReceiptCount.series, ReceiptCount.issued)
)


def issue(payment: Payment) -> Receipt:
    series, number = run(_NEXT).one()
    in_force = settings.current()
    tax_lines = [
        TaxLine(name=tax.name, rate=f"{tax.rate:f}", amount=amount)
        for tax, amount in taxes.included_in(payment.sold_for, in_force.taxes).items()
    ]
    return Receipt(series, number, in_force.seller, payment.organisation.name, tax_lines)


def begin_a_series() -> None:
    """Start a new series of receipt numbers, named by the time.

    A restored database does not know which numbers were issued after its backup.
    """
    series = {"series": f"{clock.now():%y%m%d%H%M%S}"}
    first = upsert(ReceiptCount).values(id=1, issued=0, **series)
    run(first.on_conflict_do_update(index_elements=["id"], set_=series))
