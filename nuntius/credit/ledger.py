"""The one module that changes credit. Every change is a line, and lines are never edited."""

from collections.abc import Sequence
from datetime import datetime
from itertools import groupby
from typing import Annotated, Literal, NamedTuple, get_args

from pydantic import BeforeValidator, Field
from sqlalchemy import CheckConstraint, ForeignKey, Index, bindparam, false, select, update
from sqlalchemy.orm import Mapped, mapped_column

from nuntius import clock, settings
from nuntius.content import money
from nuntius.credit import lots, notices
from nuntius.credit.lots import PaidFor
from nuntius.credit.notices import Notice
from nuntius.database import Base, Id, Prepared, db, run, transaction, upsert
from nuntius.database.alike_rows import insert_alike
from nuntius.database.schema import only_where
from nuntius.errors import Invalid
from nuntius.fields import LARGEST_COUNT, Input, Line, SoldIn
from nuntius.identity import audit
from nuntius.identity.organisations import Organisation

Kind = Literal["bought", "spent", "given_back", "adjusted"]


class Balance(Base):
    __tablename__ = "balances"
    __table_args__ = (CheckConstraint("credit >= 0", name="never_negative"),)

    organisation_id: Mapped[int] = mapped_column(ForeignKey(Organisation.id), primary_key=True)
    credit: Mapped[int]
    warned_low: Mapped[bool] = mapped_column(server_default=false())
    warned_short: Mapped[bool] = mapped_column(server_default=false())
    warned_out: Mapped[bool] = mapped_column(server_default=false())
    pays_for_all: Mapped[bool] = mapped_column(server_default=false())  # a test key has set it
    # A twin's, once its oldest lines and counts may have gone, so that they no longer add up.
    is_purged: Mapped[bool] = mapped_column(server_default=false())


class LedgerLine(Base):
    __tablename__ = "ledger"
    __table_args__ = (
        CheckConstraint("balance_after >= 0", name="never_negative"),
        CheckConstraint(
            "(kind = 'bought' AND amount > 0)"
            " OR (kind = 'spent' AND amount < 0 AND message IS NOT NULL)"
            " OR (kind = 'given_back' AND amount > 0 AND message IS NOT NULL)"
            " OR (kind = 'adjusted' AND reason IS NOT NULL AND note IS NOT NULL"
            " AND actor IS NOT NULL)",
            name="explained",
        ),
        CheckConstraint("(kind = 'bought') = (payment IS NOT NULL)", name="bought_by_a_payment"),
        Index("uq_ledger_once_for_a_text", "message", "kind", unique=True),
        Index(
            "uq_ledger_once_for_a_payment",
            "payment",
            unique=True,
            **only_where("payment IS NOT NULL"),
        ),
        Index(None, "organisation_id", "id"),
    )

    id: Mapped[Id]
    organisation_id: Mapped[int] = mapped_column(ForeignKey(Organisation.id))
    kind: Mapped[Kind]
    amount: Mapped[int]
    balance_after: Mapped[int]
    message: Mapped[str | None]  # a public ID and no foreign key: a line outlives its text
    batch: Mapped[str | None]  # the same, for the text's bulk send
    # A run is consecutive lines of one kind for one bulk send. Each holds the ID of the
    # organisation's last line before the run, or 0, so a statement can skip the run in one step.
    before_run: Mapped[int | None]
    payment: Mapped[str | None]
    reason: Mapped[str | None]
    note: Mapped[str | None]
    actor: Mapped[str | None]
    # What was paid outside Nuntius for an adjustment, or paid back for one that takes credit.
    price: Mapped[int | None]  # in subunits
    currency: Mapped[str | None]
    at: Mapped[datetime]


class Cost(NamedTuple):
    message: str
    credits: int
    batch: str | None = None


def _price(typed: object) -> int:
    """Convert a typed price to subunits. Errors give the limit in the units that were typed."""
    subunits = money.subunits_in(str(typed))
    if subunits == 0:
        raise ValueError("It must be above 0. For a gift, give no price.")
    if subunits > 100 * LARGEST_COUNT:
        raise ValueError(f"It may be {LARGEST_COUNT:,} at most.")
    return subunits


class Adjustment(Input):
    by: Annotated[int, Field(ge=-LARGEST_COUNT, le=LARGEST_COUNT)]
    reason: str
    note: Line
    price: Annotated[int, BeforeValidator(_price)] | None = None  # of it all
    currency: SoldIn | None = None

    @property
    def paid(self) -> PaidFor | None:
        """What was paid, or None for a gift. Raises Invalid."""
        if self.price and self.currency:
            return PaidFor(self.price, self.currency)
        if self.price or self.currency:
            lacking = "currency" if self.price else "price"
            raise Invalid((lacking, "Give both a price and its currency, or neither for a gift."))
        return None


class _Held(NamedTuple):
    """A balance that this transaction has locked."""

    organisation_id: int
    credit: int
    warned_low: bool
    warned_short: bool
    warned_out: bool


_HELD = [getattr(Balance, name) for name in _Held._fields]
_THE_BALANCE = Balance.organisation_id == bindparam("organisation")
_CREDIT = select(Balance.credit).where(_THE_BALANCE)
_SET = update(Balance).where(_THE_BALANCE).returning(*_HELD)
_TAKE = Prepared(
    _SET.where(Balance.credit >= bindparam("sum")).values(credit=Balance.credit - bindparam("sum"))
)
_ADD = Prepared(
    upsert(Balance)
    .values(organisation_id=bindparam("organisation"), credit=bindparam("sum"))
    .on_conflict_do_update(
        index_elements=[Balance.organisation_id], set_={"credit": Balance.credit + bindparam("sum")}
    )
    .returning(*_HELD)
)
_LATEST = Prepared(
    select(LedgerLine.id, LedgerLine.kind, LedgerLine.batch, LedgerLine.before_run)
    .filter_by(organisation_id=bindparam("organisation"))
    .order_by(LedgerLine.id.desc())
    .limit(1)
)


def credit_of(organisation_id: int) -> int:
    return run(_CREDIT, {"organisation": organisation_id}).scalar() or 0


def spend(organisation_id: int, costs: Sequence[Cost], low_mark: int) -> bool:
    """Take every cost, or none."""
    total = sum(cost.credits for cost in costs)
    taken = _TAKE.run({"organisation": organisation_id, "sum": total})
    if not taken:
        return False
    held = _Held(*taken[0])
    _write_lines(organisation_id, "spent", costs, held.credit + total)
    _warn_if_short(held, low_mark)
    return True


def warn_of_refusal(organisation_id: int, costs: Sequence[Cost], low_mark: int) -> None:
    """Tell someone that texts were turned down because `spend` could not take these costs."""
    held = _add(organisation_id, 0)
    pays_for_some = held.credit >= min(cost.credits for cost in costs)
    _warn(held, "short" if pays_for_some else "out", low_mark)


def give_back(organisation_id: int, costs: Sequence[Cost]) -> None:
    total = sum(cost.credits for cost in costs)
    held = _add(organisation_id, total)
    by_send = sorted(costs, key=lambda cost: cost.batch or "")
    _write_lines(organisation_id, "given_back", by_send, held.credit - total)
    if held.warned_low:
        # Re-arm the warnings after a large refund, such as a cancelled bulk send. One failed text
        # near the mark must not, or every such text would repeat them.
        mark = settings.current(organisation_id).credit_low
        if held.credit >= 2 * mark and total > 1:
            _rearm(organisation_id)


def buy(organisation_id: int, payment: str, credits: int, paid: PaidFor) -> int:
    """Call it in the transaction that marks the payment paid. Returns the new balance."""
    balance = _add(organisation_id, credits).credit
    line = _write_one(organisation_id, "bought", credits, balance, payment=payment)
    lots.add(line.id, organisation_id, credits, paid)
    if balance >= settings.current(organisation_id).credit_low:
        _rearm(organisation_id)
    else:  # still low, but whoever paid must hear when this runs out too
        _rearm(organisation_id, ["short", "out"])
    return balance


@transaction()
def adjust(organisation: Organisation, adjustment: Adjustment, actor: str) -> LedgerLine:
    """Taking more credit than there is empties the balance, or is refused if a price is given."""
    in_force = settings.current(organisation.id)
    if adjustment.by == 0:
        raise Invalid(("by", "Give a number of credits to add, or a negative number to take."))
    reason = settings.reason_among(in_force.credit_reasons, adjustment.reason)
    by, note = adjustment.by, adjustment.note
    line = adjust_for(reason, organisation, by, note, actor, paid=adjustment.paid)
    if line is None:
        raise Invalid(("by", f"{organisation.name} has no credit to take."))
    if adjustment.paid and line.amount != by:  # raising rolls the line back
        has = f"{organisation.name} has only {-line.amount:,}, and the price is for {-by:,}."
        raise Invalid(("by", f"{has} Take fewer, and give what is paid back for those."))
    return line


def adjust_for(
    reason: str,
    organisation: Organisation,
    by: int,
    note: str,
    actor: str,
    *,
    paid: PaidFor | None = None,
    undoes_payment: str | None = None,
) -> LedgerLine | None:
    """Adjust without checking the reason. Call it in a transaction. None if nothing changed."""
    in_force = settings.current(organisation.id)
    before = _add(organisation.id, 0).credit
    after = max(0, before + by)
    if after == before:
        return None
    held = _Held(*run(_SET, {"organisation": organisation.id, "credit": after}).one())
    if after < before:
        _warn_if_short(held, in_force.credit_low)
    elif after > before and after >= in_force.credit_low:
        _rearm(organisation.id)
    why: dict[str, object] = {"reason": reason, "note": note}
    if paid:
        why |= {"price": paid.subunits, "currency": paid.currency}
    line = _write_one(organisation.id, "adjusted", after - before, after, actor=actor, **why)
    if after > before:
        lots.add(line.id, organisation.id, after - before, paid)
    else:
        bought = select(LedgerLine.id).filter_by(payment=undoes_payment or "")
        lots.take_back(organisation.id, before - after, first_from=run(bought).scalar())
    audit.record(
        actor,
        "credit.adjusted",
        organisation.public_id,
        before={"credit": before},
        after={"credit": after, **why},
    )
    return line


def latest_lines(organisation: Organisation, count: int) -> Sequence[LedgerLine]:
    lines = select(LedgerLine).filter_by(organisation_id=organisation.id)
    return db.session.scalars(lines.order_by(LedgerLine.id.desc()).limit(count)).all()


def _add(organisation_id: int, credits: int) -> _Held:
    """Adding nothing locks the balance and reads it."""
    return _Held(*_ADD.run({"organisation": organisation_id, "sum": credits})[0])


def _write_one(
    organisation_id: int, kind: Kind, amount: int, balance: int, **more: object
) -> LedgerLine:
    line = LedgerLine(
        organisation_id=organisation_id, kind=kind, amount=amount, balance_after=balance, **more
    )
    line.at = clock.now()
    db.session.add(line)
    db.session.flush()  # in its place, before any line that this transaction writes next
    return line


def _write_lines(organisation_id: int, kind: Kind, costs: Sequence[Cost], balance: int) -> None:
    for batch, its_costs in groupby(costs, key=lambda cost: cost.batch):
        shared = {"organisation_id": organisation_id, "kind": kind, "at": clock.now()}
        if batch:
            shared |= {"batch": batch, "before_run": _before_run(organisation_id, kind, batch)}
        lines = []
        for cost in its_costs:
            amount = -cost.credits if kind == "spent" else cost.credits
            balance += amount
            lines.append((cost.message, amount, balance))
        insert_alike(LedgerLine, shared, ("message", "amount", "balance_after"), lines)


def _before_run(organisation_id: int, kind: Kind, batch: str) -> int:
    for id_, *its_run, before_run in _LATEST.run({"organisation": organisation_id}):
        return int(before_run if its_run == [kind, batch] else id_)
    return 0


def _warn_if_short(held: _Held, mark: int) -> None:
    if held.credit < mark:
        _warn(held, "low", mark)
    if held.credit == 0:
        _warn(held, "out", mark)


def _warn(held: _Held, notice: Notice, mark: int) -> None:
    flag = f"warned_{notice}"
    if not getattr(held, flag):
        run(_SET, {"organisation": held.organisation_id, flag: True}).one()
        notices.raise_notice(held.organisation_id, notice, held.credit, mark)


def _rearm(organisation_id: int, which: Sequence[Notice] = get_args(Notice)) -> None:
    flags = {f"warned_{notice}": False for notice in which}
    run(_SET, {"organisation": organisation_id, **flags}).one()
