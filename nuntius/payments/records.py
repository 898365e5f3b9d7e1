"""A payment's records. `states` alone changes its state, and the database guards the rest."""

from collections.abc import Collection, Sequence
from datetime import datetime
from decimal import Decimal
from typing import Literal, TypedDict, get_args

from sqlalchemy import JSON, CheckConstraint, ForeignKey, Index, false, or_, select, text
from sqlalchemy.orm import Mapped, joinedload, mapped_column, relationship

from nuntius.config import config
from nuntius.content import money, taxes
from nuntius.content.taxes import Amounts, Tax
from nuntius.database import Base, Id, db
from nuntius.database.schema import only_where
from nuntius.errors import NotFound
from nuntius.identity.organisations import Organisation
from nuntius.identity.servers import Server
from nuntius.paging import Page, page_of
from nuntius.payments.packs import Pack
from nuntius.providers.payments.contract import Charge, DisputeState

Unpaid = Literal["open", "abandoned", "failed", "cancelled"]
State = Literal[Unpaid, "paid", "held", "reversed"]
UNPAID: tuple[Unpaid, ...] = get_args(Unpaid)  # none is final: money that comes late still counts

PAID_AFTER_ALL = "The gateway said that it was paid only after staff had dealt with it."

_NEEDS_STAFF = (
    "(state = 'open' AND gateway = 'manual')"
    " OR (state IN ('paid', 'held', 'reversed') AND (returned > returned_resolved"
    " OR ((state = 'held' OR is_disputed) AND resolved_at IS NULL)))"
)


class TaxLine(TypedDict):
    name: str
    rate: str  # per cent, as text, since a number in JSON is read as a float
    amount: int


def taxes_in(lines: Sequence[TaxLine]) -> Amounts:
    return {Tax(line["name"], Decimal(line["rate"])): line["amount"] for line in lines}


class Payment(Base):
    __tablename__ = "payments"
    __table_args__ = (
        CheckConstraint("credits > 0 AND price > 0", name="worth_something"),
        CheckConstraint(f"state IN {get_args(State)}", name="state"),
        CheckConstraint(
            "state = 'reversed' OR (state = 'paid') = (receipt_number IS NOT NULL)",
            name="receipt_when_paid",
        ),
        Index(None, "organisation_id", "id"),
        Index(None, "ask_at", **only_where("ask_at IS NOT NULL")),
        Index("ix_payments_for_staff", "id", **only_where(_NEEDS_STAFF)),
    )

    id: Mapped[Id]
    public_id: Mapped[str] = mapped_column(unique=True)
    reference: Mapped[str] = mapped_column(unique=True)  # short enough to quote to a bank
    organisation_id: Mapped[int] = mapped_column(ForeignKey(Organisation.id))
    buyer: Mapped[str]  # an e-mail address
    gateway: Mapped[str]
    credits: Mapped[int]
    price: Mapped[int]
    currency: Mapped[str]
    created_at: Mapped[datetime]

    state: Mapped[State]
    detail: Mapped[str | None]  # why it did not start, or is held
    checkout_url: Mapped[str | None]
    ask_at: Mapped[datetime | None]  # when the sweep next asks; None once it has stopped

    # What the gateway has said went back. The sum only grows, and a closed dispute stays closed.
    returned: Mapped[int] = mapped_column(server_default="0")
    disputes: Mapped[dict[str, DisputeState]] = mapped_column(JSON, server_default="{}")
    is_disputed: Mapped[bool] = mapped_column(server_default=false())  # one of them is open

    # What arrived: 0 for a test payment, and above the price if the payer bore the gateway's fee.
    paid_amount: Mapped[int | None]
    paid_currency: Mapped[str | None]
    channel: Mapped[str | None]

    # The receipt. It is written with the credit, and stays as it was whatever is renamed later.
    receipt_series: Mapped[str | None]
    receipt_number: Mapped[int | None] = mapped_column(unique=True)
    paid_at: Mapped[datetime | None]
    credits_added: Mapped[int | None]  # the pack's, unless staff settled for another amount
    seller: Mapped[str | None]
    sold_to: Mapped[str | None]
    tax_lines: Mapped[list[TaxLine]] = mapped_column(JSON, server_default="[]")

    resolved_at: Mapped[datetime | None]  # when staff confirmed it, or dealt with its trouble
    resolved_by: Mapped[str | None]  # stays when new trouble clears `resolved_at`
    note: Mapped[str | None]
    returned_resolved: Mapped[int] = mapped_column(server_default="0")  # of `returned`
    credits_taken: Mapped[int] = mapped_column(server_default="0")  # taken back for refunds

    organisation: Mapped[Organisation] = relationship()
    top_up: Mapped["TopUp | None"] = relationship(back_populates="payment")

    @property
    def receipt(self) -> str | None:
        if self.receipt_number is None:
            return None
        return "-".join(filter(None, [self.receipt_series, f"{self.receipt_number:06}"]))

    @property
    def url(self) -> str:
        """The page on which its buyer follows it."""
        if self.top_up:
            return self.top_up.page_url
        return f"{config().base_url}/billing/payment/{self.public_id}"

    @property
    def charge(self) -> Charge:
        back_to = f"{self.url}/return" if self.top_up else self.url
        return Charge(self.reference, self.price, self.currency, self.buyer, back_to)

    @property
    def is_unpaid(self) -> bool:
        return self.state in UNPAID

    @property
    def is_in_trouble(self) -> bool:
        is_unresolved = (self.state == "held" or self.is_disputed) and self.resolved_at is None
        return not self.is_unpaid and (is_unresolved or self.returned > self.returned_resolved)

    @property
    def can_be_settled(self) -> bool:
        """It is held, staff have not closed it, and it may have brought real money."""
        return self.state == "held" and not self.is_closed and self.paid_amount != 0

    @property
    def is_closed(self) -> bool:
        """Once closed, no refund or dispute reopens it, as staff may have added credit by hand."""
        is_news = self.detail == PAID_AFTER_ALL and self.resolved_at is None
        return self.state == "held" and self.resolved_by is not None and not is_news

    @property
    def fee(self) -> int:
        """What the payer bore of the gateway's charge."""
        as_offered = (self.credits_added, self.paid_currency) == (self.credits, self.currency)
        above = max(0, (self.paid_amount or 0) - self.price)
        return above if as_offered and self.gateway != "manual" else 0

    @property
    def sold_for(self) -> int:
        """What was paid for the credit, taxes included. A fee is the gateway's sale, not ours."""
        return (self.paid_amount or 0) - self.fee

    @property
    def taxes_charged(self) -> Amounts:
        return taxes_in(self.tax_lines)

    @property
    def before_tax(self) -> int:
        return self.sold_for - sum(self.taxes_charged.values())

    @property
    def taxes_refunded(self) -> Amounts:
        """A refund comes out of the price first, and out of a fee last."""
        return taxes.refunded_with(self.returned, self.sold_for, self.taxes_charged)

    @property
    def went_back(self) -> str | None:
        if self.is_unpaid or not self.returned:
            return None
        return f"{self.as_money(self.returned)} went back to the payer."

    @property
    def explanation(self) -> str | None:
        """All that is unusual about it, in sentences."""
        disputed = "The payer has disputed it with their bank." if self.is_disputed else None
        return " ".join(filter(None, [self.detail, self.went_back, disputed])) or None

    def as_money(self, subunits: int) -> str:
        """In the currency that it was paid in."""
        return money.written(subunits, self.paid_currency or self.currency)


class TopUp(Base):
    """A product's request for a payment. Its payer has no sign-in, and a link in place of one."""

    __tablename__ = "top_ups"
    __table_args__ = (
        # A test key's has no payment, so nothing of it can reach the receipts or the books.
        CheckConstraint("(payment_id IS NULL) = (organisation_id < 0)", name="payment_if_live"),
        Index(None, "organisation_id", "created_at"),
    )

    id: Mapped[Id]
    public_id: Mapped[str] = mapped_column(unique=True)  # the same as its payment's
    server_id: Mapped[int] = mapped_column(ForeignKey(Server.id))
    organisation_id: Mapped[int] = mapped_column(ForeignKey(Organisation.id))
    pack_id: Mapped[int] = mapped_column(ForeignKey(Pack.id))
    payment_id: Mapped[int | None] = mapped_column(ForeignKey(Payment.id), unique=True)
    test_outcome: Mapped[Literal["paid", "failed"] | None]
    payer: Mapped[str]  # an e-mail address
    gateway: Mapped[str]
    return_url: Mapped[str | None]
    code: Mapped[str] = mapped_column(unique=True)  # of the payer's link
    created_at: Mapped[datetime]

    organisation: Mapped[Organisation] = relationship()
    pack: Mapped[Pack] = relationship()
    payment: Mapped[Payment | None] = relationship(back_populates="top_up")

    @property
    def state(self) -> State:
        return self.payment.state if self.payment else self.test_outcome or "open"

    @property
    def credits_added(self) -> int:
        if self.payment:
            return self.payment.credits_added or 0
        return self.pack.credits if self.state == "paid" else 0

    @property
    def page_url(self) -> str:
        return f"{config().base_url}/pay/{self.code}"

    @property
    def url(self) -> str | None:
        """Where the payer pays. None until the gateway has opened its checkout."""
        if self.payment is None or self.gateway == "manual":
            return self.page_url
        return self.payment.checkout_url


_EVERY = select(Payment).options(joinedload(Payment.organisation))


def find(organisation_ids: Collection[int], public_id: str) -> Payment:
    owned = _EVERY.where(Payment.organisation_id.in_(organisation_ids))
    if payment := db.session.scalar(owned.where(Payment.public_id == public_id)):
        return payment
    raise NotFound("There is no such payment.")


def find_for_staff(name: str) -> Payment:
    """By its ID, or by its reference however that is spaced or cased."""
    bare = "".join(filter(str.isalnum, name)).upper().removeprefix("PAY")
    named = or_(Payment.public_id == name, Payment.reference == f"PAY-{bare[:5]}-{bare[5:]}")
    if payment := db.session.scalar(_EVERY.where(named)):
        return payment
    raise NotFound(f"There is no payment {name}.")


def page(organisation: Organisation | None, cursor: str | None) -> Page[Payment]:
    """With no organisation, everyone's."""
    owned = _EVERY.where(Payment.organisation_id == organisation.id) if organisation else _EVERY
    return page_of(owned, Payment.id, cursor, newest_first=True)


def still_open(organisation: Organisation) -> Sequence[Payment]:
    owned = select(Payment).filter_by(organisation_id=organisation.id, state="open")
    return db.session.scalars(owned.order_by(Payment.id.desc())).all()


def needing_staff() -> Sequence[Payment]:
    return db.session.scalars(_EVERY.where(text(_NEEDS_STAFF)).order_by(Payment.id)).all()
