"""An e-mail's record. `states.apply` alone changes a state, and the database guards the words."""

from collections.abc import Collection
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import (
    CheckConstraint,
    ColumnElement,
    ForeignKey,
    Index,
    Select,
    and_,
    case,
    false,
    select,
)
from sqlalchemy.orm import Mapped, mapped_column, relationship

from nuntius.callers import Acting
from nuntius.client.checks.notifications import Format
from nuntius.database import Base, Id, db
from nuntius.database.schema import only_where
from nuntius.dispatch.logged import LOGGED
from nuntius.dispatch.scheduling import CANCELLED, Schedulable
from nuntius.errors import NotFound
from nuntius.fields import MessageKind
from nuntius.identity.organisations import Organisation
from nuntius.identity.products import Product
from nuntius.identity.servers import Server
from nuntius.mail.attachments.files import NamesAFile
from nuntius.paging import Page, Period, page_accepted_in, period_index
from nuntius.reasons import Reason, TurnedDownReason

State = Literal["queued", "sent", "failed", "unknown", "blocked", "bounced", "complained"]
Status = Literal["queued", "sent", "partly_sent", "failed"]
REACHED: set[State] = {"sent", "bounced", "complained"}

_SHOWN_FOR_A_STATE = (LOGGED, CANCELLED.reason)  # reasons that say more than their state

_AS_A_LIST: dict[str, Any] = {
    "order_by": lambda: EmailAttachment.id,
    "lazy": "selectin",
    "viewonly": True,
}


class Body(Base):
    """What the e-mails of a notification share. `bodies` fills it in for each of them."""

    __tablename__ = "email_bodies"

    id: Mapped[Id]
    digest: Mapped[str] = mapped_column(unique=True)  # of the other columns and the organisation
    wording: Mapped[str]  # as it was written, so not safe to show
    format: Mapped[Format]
    values_json: Mapped[str]


class Email(Schedulable, Base):
    __tablename__ = "emails"
    __table_args__ = (
        CheckConstraint(
            "kind = 'transactional' OR (kind = 'announcement' AND organisation_id IS NOT NULL)",
            name="kind",
        ),
        Index(None, "organisation_id", "id"),
        period_index(__tablename__),
        Index(None, "reference", **only_where("reference IS NOT NULL")),
        Index(None, "body_id", **only_where("body_id IS NOT NULL")),
        {"sqlite_autoincrement": True},
    )

    id: Mapped[Id]
    public_id: Mapped[str] = mapped_column(unique=True)
    # Nuntius's own mail has none of these three.
    organisation_id: Mapped[int | None] = mapped_column(ForeignKey(Organisation.id))
    server_id: Mapped[int | None] = mapped_column(ForeignKey(Server.id))
    product_id: Mapped[int | None] = mapped_column(ForeignKey(Product.id))
    kind: Mapped[MessageKind]
    reference: Mapped[str | None]
    correlation_id: Mapped[str | None]
    leg_of: Mapped[int | None]  # a notification's delivery
    uid: Mapped[str | None]  # a leg's idempotency key at the mailer

    from_name: Mapped[str]
    from_address: Mapped[str | None]  # used by the shared mailers only
    reply_to: Mapped[str | None]
    subject: Mapped[str]
    # `html` and `text` hold `rendering`'s marks in place of personal and secret links.
    html: Mapped[str]
    text: Mapped[str]
    # A notification's e-mail has these two instead, and no `html` or `text` of its own.
    body_id: Mapped[int | None] = mapped_column(ForeignKey(Body.id))
    filling: Mapped[str | None]  # JSON: the person's locale and their own values
    held_secret: Mapped[bool] = mapped_column(server_default=false())
    sealed_test_secrets: Mapped[str | None]  # a test's `bodies.Secrets`, for its key to read

    reason: Mapped[TurnedDownReason | None]
    detail: Mapped[str | None]
    erased_at: Mapped[datetime | None]

    recipients: Mapped[list["Recipient"]] = relationship(
        lambda: Recipient, order_by=lambda: Recipient.id, lazy="selectin"
    )
    attachments: Mapped[list["EmailAttachment"]] = relationship(  # those that all of them get
        primaryjoin=lambda: and_(
            EmailAttachment.email_id == Email.id, EmailAttachment.recipient.is_(None), _IS_NAMED
        ),
        **_AS_A_LIST,
    )

    @property
    def status(self) -> Status:
        return status_of([recipient.state for recipient in self.recipients])

    @property
    def shown_as(self) -> str:
        if self.is_scheduled:
            return "scheduled"
        if self.cancelled_at and self.status == "failed":
            return CANCELLED.reason
        reached = {each.shown_as for each in self.recipients if each.state in REACHED}
        return LOGGED if reached == {LOGGED} and self.status != "queued" else self.status

    def shown_for(self, recipient: "Recipient") -> str:
        is_waiting = recipient.state == "queued"
        return "scheduled" if is_waiting and self.is_scheduled else recipient.shown_as


class Recipient(Base):
    __tablename__ = "email_recipients"
    __table_args__ = (
        CheckConstraint(
            "state IN ('queued', 'sent', 'failed', 'unknown', 'blocked', 'bounced', 'complained')",
            name="state",
        ),
        Index(None, "provider_id", **only_where("provider_id IS NOT NULL")),
    )

    id: Mapped[Id]
    public_id: Mapped[str] = mapped_column(unique=True)
    email_id: Mapped[int] = mapped_column(ForeignKey(Email.id), index=True)
    address: Mapped[str] = mapped_column(index=True)
    name: Mapped[str | None]

    state: Mapped[State]
    reason: Mapped[Reason | None]
    detail: Mapped[str | None]
    mailer: Mapped[str | None]
    provider_id: Mapped[str | None]
    at: Mapped[datetime]  # when it came to this state

    attachments: Mapped[list["EmailAttachment"]] = relationship(  # their own
        primaryjoin=lambda: and_(EmailAttachment.recipient == Recipient.public_id, _IS_NAMED),
        **_AS_A_LIST,
    )

    @property
    def shown_as(self) -> str:
        return self.reason if self.reason in _SHOWN_FOR_A_STATE else self.state


class EmailAttachment(NamesAFile, Base):
    __tablename__ = "email_attachments"
    __table_args__ = (
        Index(None, "recipient", **only_where("recipient IS NOT NULL")),
        Index(None, "file_id", **only_where("file_id IS NOT NULL")),
    )

    email_id: Mapped[int] = mapped_column(ForeignKey(Email.id, ondelete="CASCADE"), index=True)
    recipient: Mapped[str | None] = mapped_column(  # None: it is for all of them
        ForeignKey(Recipient.public_id, ondelete="CASCADE")
    )
    is_generated: Mapped[bool] = mapped_column(server_default=false())  # by us, not by the caller


# Erasing an attachment empties its name.
_IS_NAMED: ColumnElement[bool] = EmailAttachment.filename != ""

SHOWN_AS = case(
    {reason: reason for reason in _SHOWN_FOR_A_STATE}, value=Recipient.reason, else_=Recipient.state
).label("shown_as")


def status_of(states: Collection[State]) -> Status:
    """The status of a whole e-mail. `failed` promises that nobody got it, so `unknown` bars it."""
    found = set(states)
    if "queued" in found:
        return "queued"
    if found <= REACHED:
        return "sent"
    return "failed" if found <= {"failed", "blocked"} else "partly_sent"


def find(acting: Acting, public_id: str) -> Email:
    if email := db.session.scalar(_sent_by(acting).filter_by(public_id=public_id)):
        return email
    raise NotFound("There is no such e-mail.")


def page(
    acting: Acting, cursor: str | None, period: Period, *, to: str | None, reference: str | None
) -> Page[Email]:
    query = _sent_by(acting)
    if reference is not None:
        query = query.filter_by(reference=reference)
    if to is not None:
        query = query.where(_is_to(to))
    return page_accepted_in(period, query, cursor, is_a_search=bool(to or reference))


def _is_to(address: str) -> ColumnElement[bool]:
    return Email.id.in_(select(Recipient.email_id).filter_by(address=address))


def _sent_by(acting: Acting) -> Select[Email]:
    return select(Email).filter_by(
        server_id=acting.caller.server_id, organisation_id=acting.client.id
    )
