"""How fast a balance in money is falling."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import pairwise

from sqlalchemy import delete, select
from sqlalchemy.orm import Mapped, mapped_column

from nuntius import clock
from nuntius.database import Base, db, run, transaction
from nuntius.sms import providers

KEPT_FOR = timedelta(days=7)
ENOUGH_TO_JUDGE = timedelta(days=1)  # sending is uneven within one


class BalanceReading(Base):
    __tablename__ = "balance_readings"

    provider: Mapped[str] = mapped_column(primary_key=True)
    at: Mapped[datetime] = mapped_column(primary_key=True)
    amount: Mapped[str]


@transaction()
def note_balances() -> None:
    run(delete(BalanceReading).where(BalanceReading.at < clock.now() - KEPT_FOR))
    for each in providers.connected().values():
        if each.balance is not None and each.balance_unit != "texts":
            reading = BalanceReading(provider=each.name, at=each.balance_at, amount=each.balance)
            db.session.merge(reading)


def a_day(account: str) -> float:
    """The daily spend. Only falls count, so a top-up hides nothing. 0 if it is too soon to say."""
    query = select(BalanceReading.at, BalanceReading.amount).filter_by(provider=account)
    readings = run(query.order_by(BalanceReading.at)).all()
    span: timedelta = readings[-1].at - readings[0].at if readings else timedelta()
    if span < ENOUGH_TO_JUDGE:
        return 0
    return _fall([float(each.amount) for each in readings]) / (span / timedelta(days=1))


def _fall(amounts: Sequence[float]) -> float:
    return sum(max(0, before - after) for before, after in pairwise(amounts))
