"""The ledger as a member reads it. It shows no text's words, and none of staff's notes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from sqlalchemy import Row, bindparam, func, select

from nuntius.content import money
from nuntius.credit import statements
from nuntius.credit.ledger import Kind, LedgerLine
from nuntius.database import db, run
from nuntius.errors import NotFound
from nuntius.identity.organisations import Organisation
from nuntius.paging import Page, page_of
from nuntius.payments.records import Payment
from nuntius.sms.bulk.batches import Batch
from nuntius.sms.messages import IS_GIVEN_BACK, Message
from nuntius.web.words import plain

LINES_AT_A_TIME = 2000
EXPORTED = (
    "When",
    "Kind",
    "Credits",
    "Balance",
    "For",
    "Reference",
    "Text",
    "Bulk send",
    "Receipt",
    "Paid",
    "Refunded",
    "Currency",
)
KINDS: dict[Kind, str] = {
    "bought": "Bought",
    "spent": "Spent",
    "given_back": "Given back",
    "adjusted": "Adjusted by us",
}

NamedT = TypeVar("NamedT", Message, Batch, Payment)


@dataclass(frozen=True)
class Entry:
    """A ledger line and what it was for. The text, batch or payment is None once purged."""

    line: LedgerLine
    amount: int
    text: Message | None
    batch: Batch | None
    payment: Payment | None

    @property
    def name(self) -> str:
        about, leg_of = self.batch or self.text, self.text.leg_of if self.text else None
        name = about and _name(about.title, about.template, leg_of)
        return name or _name_without_text(self.line)


def _name(title: str | None, template: str | None, leg_of: int | None) -> str:
    """The title of a notification's text is its event's code. Any other is as it was typed."""
    return title if title and not leg_of else plain(title or template)


def _name_without_text(line: LedgerLine) -> str:
    return plain(line.reason) or ("A bulk send" if line.batch else "A text")


def page(organisation: Organisation, cursor: str | None) -> Page[Entry]:
    found = statements.folded(organisation, cursor)
    lines = [line for line, _ in found.data]
    texts = _named(Message, [line.message for line in lines if not line.batch])
    batches = _named(Batch, [line.batch for line in lines])
    payments = _named(Payment, [line.payment for line in lines])
    entries = [
        Entry(
            line,
            amount,
            texts.get(line.message),
            batches.get(line.batch),
            payments.get(line.payment),
        )
        for line, amount in found.data
    ]
    return Page(entries, found.next_cursor)


def _named(model: type[NamedT], public_ids: Sequence[str | None]) -> dict[str | None, NamedT]:
    found = db.session.scalars(select(model).where(model.public_id.in_({*public_ids} - {None})))
    return {record.public_id: record for record in found}


_EXPORT = (
    select(LedgerLine.__table__, Message.title, Message.template, Message.leg_of, Message.reference)
    .outerjoin(Message, Message.public_id == LedgerLine.message)
    .where(LedgerLine.organisation_id == bindparam("owner"), LedgerLine.id > bindparam("after"))
    .order_by(LedgerLine.organisation_id, LedgerLine.id)
    .limit(LINES_AT_A_TIME)
)


def every_line(organisation_id: int) -> Iterator[Sequence[object]]:
    """Oldest first, in the columns of `EXPORTED`."""
    after = 0
    while lines := run(_EXPORT, {"owner": organisation_id, "after": after}).all():
        payments = _named(Payment, [line.payment for line in lines])
        yield from [_exported(line, payments.get(line.payment)) for line in lines]
        after = lines[-1].id


def _exported(line: Any, payment: Payment | None) -> Sequence[object]:
    cells = (line.at, KINDS[line.kind], line.amount, line.balance_after)
    if payment is None:
        name = _name(line.title, line.template, line.leg_of) or _name_without_text(line)
        return (*cells, name, line.reference, line.message, line.batch, None, None, None, None)
    paid, refunded = money.in_units(payment.paid_amount or 0), money.in_units(payment.returned)
    receipt = (payment.receipt, paid, refunded, payment.paid_currency)
    return (*cells, "Text credit", payment.reference, None, None, *receipt)


def bulk_send(organisation: Organisation, public_id: str) -> Batch:
    owned = select(Batch).filter_by(organisation_id=organisation.id, public_id=public_id)
    if batch := db.session.scalar(owned):
        return batch
    raise NotFound("There is no such bulk send.")


def cost_of(batch: Batch) -> Row[int, int, int]:
    """In credits: `from_allowance` and `from_credit` as first charged, and `given_back` of both."""

    def total(name: str, *where: Any) -> Any:
        return func.coalesce(func.sum(Message.credits).filter(*where), 0).label(name)

    totals = select(
        total("from_allowance", Message.paid_from == "allowance"),
        total("from_credit", Message.paid_from == "credit"),
        total("given_back", IS_GIVEN_BACK),
    )
    return db.session.execute(totals.where(Message.batch_id == batch.id)).one()


def texts_of(batch: Batch, cursor: str | None) -> Page[Message]:
    return page_of(select(Message).filter_by(batch_id=batch.id), Message.id, cursor)
