"""A text's record. `states.apply` alone changes its state, and the database guards the rest."""

from datetime import date, datetime
from typing import Literal

from sqlalchemy import (
    CheckConstraint,
    ColumnElement,
    CompoundSelect,
    ForeignKey,
    Index,
    Select,
    and_,
    case,
    false,
    literal_column,
    select,
    union_all,
)
from sqlalchemy.orm import Mapped, column_property, mapped_column

from nuntius.callers import Acting
from nuntius.credit.charging import PaidFrom
from nuntius.database import Base, Id, db
from nuntius.database.schema import only_where
from nuntius.dispatch import logged, quiet
from nuntius.errors import NotFound
from nuntius.fields import MessageKind
from nuntius.identity.organisations import Organisation
from nuntius.identity.products import Product
from nuntius.identity.servers import Server
from nuntius.outbox import due
from nuntius.paging import Page, Period, page_accepted_in, page_of, period_index
from nuntius.reasons import Reason
from nuntius.sms import queue
from nuntius.sms.bulk.batches import Batch
from nuntius.sms.wording.templates import FromTemplate
from nuntius.vault import vault

State = Literal["queued", "sent", "unknown", "delivered", "undelivered", "failed"]
CountedAs = Literal[State, "cancelled"]
ShownAs = Literal[CountedAs, "logged"]
Kind = Literal["single", "bulk", "code", "resend", "confirmation"]  # the last, of a STOP
CLIENT_PAID: tuple[Kind, ...] = ("single", "bulk")


class Message(FromTemplate, Base):
    __tablename__ = "messages"
    __table_args__ = (
        CheckConstraint("segments BETWEEN 1 AND 10", name="segments"),
        CheckConstraint(
            "state = 'queued' OR state = 'sent' OR state = 'unknown' OR state = 'delivered'"
            " OR state = 'undelivered' OR state = 'failed'",
            name="state",
        ),
        Index(None, "organisation_id", "id"),
        period_index(__tablename__),
        Index(None, "batch_id", "id", **only_where("batch_id IS NOT NULL")),
        Index(None, "reference", **only_where("reference IS NOT NULL")),
        Index(None, "provider_id", **only_where("provider_id IS NOT NULL")),
        Index(None, "look_up_at", **only_where("look_up_at IS NOT NULL")),
        Index("ix_messages_unknown", "handed_at", **only_where("state = 'unknown'")),
        Index("ix_messages_failed", "id", **only_where("state = 'failed'")),
        Index(
            "uq_messages_one_successor",
            "resend_of",
            unique=True,
            **only_where("resend_of IS NOT NULL"),
        ),
        {"sqlite_autoincrement": True},
    )

    id: Mapped[Id]
    public_id: Mapped[str] = mapped_column(unique=True)
    organisation_id: Mapped[int] = mapped_column(ForeignKey(Organisation.id))
    server_id: Mapped[int | None] = mapped_column(ForeignKey(Server.id))
    product_id: Mapped[int | None] = mapped_column(ForeignKey(Product.id))
    batch_id: Mapped[int | None] = mapped_column(ForeignKey(Batch.id))
    kind: Mapped[Kind]
    purpose: Mapped[MessageKind] = mapped_column(server_default="transactional")  # the API's `kind`
    is_urgent: Mapped[bool] = mapped_column(server_default=false())
    reference: Mapped[str | None]
    correlation_id: Mapped[str | None]
    resend_of: Mapped[str | None]  # the original's public ID
    resent_by: Mapped[str | None]
    leg_of: Mapped[int | None]  # a notification's delivery
    number_id: Mapped[int | None]  # the number that it must go from, so that it can be replied to

    recipient: Mapped[str]
    country: Mapped[str] = mapped_column(server_default="")  # empty if it was erased long ago
    title: Mapped[str | None]
    text: Mapped[str]  # with any secret blanked
    held_secret: Mapped[bool]
    sealed_test_text: Mapped[str | None]  # a test's text with its secrets, for its key to read
    segments: Mapped[int]
    credits: Mapped[int] = mapped_column(server_default="0")  # its price, charged or not
    month: Mapped[str]  # whose limit and allowance it came under
    paid_from: Mapped[PaidFrom | None]
    waived: Mapped[bool] = mapped_column(server_default=false())  # given back, but not failed

    state: Mapped[State] = mapped_column()
    reason: Mapped[Reason | None]
    detail: Mapped[str | None]
    provider: Mapped[str | None]  # the account's name
    provider_id: Mapped[str | None]
    logged: Mapped[bool] = mapped_column(server_default=false())  # that account sends nothing
    sender: Mapped[str | None]

    created_at: Mapped[datetime]
    due_at: Mapped[datetime]
    handed_at: Mapped[datetime | None]
    settled_at: Mapped[datetime | None]
    look_up_at: Mapped[datetime | None]
    used_on: Mapped[date | None]  # the day whose usage counts it

    cost: Mapped[int | None]  # to the Service, in millionths; None if it is not known
    cost_currency: Mapped[str | None]
    cost_is_reported: Mapped[bool] = mapped_column(server_default=false())  # not an estimate
    booked_in: Mapped[str | None]  # the month whose books count it
    lots: Mapped[str | None]  # where its credits came from, as "lot:credits lot:credits"

    held_until: Mapped[datetime | None] = column_property(
        case((state == "queued", quiet.held_until(queue.LANE, subject=public_id)))
    )

    @property
    def shown_as(self) -> ShownAs:
        if self.state == "delivered" and self.logged:
            return logged.LOGGED
        return counted_as(self.state, self.reason)

    @property
    def text_for_its_server(self) -> str:
        return vault().open_if_readable(self.sealed_test_text) or self.text

    @property
    def replies(self) -> bool:
        return self.number_id is not None


def stoppable_as(kind: Kind, purpose: MessageKind) -> MessageKind | None:
    """None for a text that neither an opt-out nor quiet hours can stop."""
    return None if kind in ("code", "confirmation") else purpose


# Written out, since a plan that is made before its values are known cannot use a partial index.
IS_PAST_THE_QUEUE = Message.state != literal_column("'queued'")
IS_LOGGED = and_(Message.state == "delivered", Message.logged)
IS_GIVEN_BACK = Message.paid_from.is_not(None) & ((Message.state == "failed") | Message.waived)


def counted_as(state: State, reason: Reason | None) -> CountedAs:
    return "cancelled" if state == "failed" and reason == "cancelled" else state


def is_counted_as(count: CountedAs) -> ColumnElement[bool]:
    if count == "cancelled":
        return and_(Message.state == "failed", Message.reason == "cancelled")
    if count == "failed":
        return and_(Message.state == "failed", Message.reason != "cancelled")
    return Message.state == count


def is_shown_as(shown: ShownAs) -> ColumnElement[bool]:
    if shown == "delivered":
        return and_(Message.state == shown, ~Message.logged)
    return IS_LOGGED if shown == logged.LOGGED else is_counted_as(shown)


def find(acting: Acting, public_id: str) -> Message:
    if message := db.session.scalar(_sent_by(acting).filter_by(public_id=public_id)):
        return message
    raise NotFound("There is no such text.")


def page(
    acting: Acting,
    cursor: str | None,
    period: Period,
    *,
    batch: Batch | None = None,
    to: str | None = None,
    state: CountedAs | None = None,
    reference: str | None = None,
) -> Page[Message]:
    """A bulk send's texts come in the order given, and any others newest first."""
    # With a send, do not filter by owner again, or SQLite reads all of the owner's texts. The owner
    # was checked when the send was found.
    query = select(Message).filter_by(batch_id=batch.id) if batch else _sent_by(acting)
    if state is not None:
        query = query.where(is_counted_as(state))
    if reference is not None:
        query = query.filter_by(reference=reference)
    if batch:
        query = query.filter_by(recipient=to) if to else query
        return page_of(query.where(*period.covers(Message.created_at)), Message.id, cursor)
    if to is not None:
        query = query.where(Message.id.in_(_ids_of_texts_to(to, acting.client.id)))
    return page_accepted_in(period, query, cursor, is_a_search=bool(to or reference))


def _ids_of_texts_to(number: str, organisation_id: int) -> CompoundSelect[int]:
    """The index of recipients holds no queued text, so those are found by the outbox."""
    to_it = select(Message.id).filter_by(recipient=number).correlate(None)
    queued = Message.public_id.in_(due.subjects_of(queue.LANE, organisation_id))
    return union_all(to_it.where(IS_PAST_THE_QUEUE), to_it.where(queued))


def _sent_by(acting: Acting) -> Select[Message]:
    return select(Message).filter_by(
        server_id=acting.caller.server_id, organisation_id=acting.client.id
    )
