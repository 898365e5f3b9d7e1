"""A bulk send's record. Its counts follow its texts, and it ends by them."""

from collections import Counter
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Literal

from sqlalchemy import (
    JSON,
    CheckConstraint,
    ColumnElement,
    ForeignKey,
    Index,
    Select,
    bindparam,
    case,
    false,
    select,
    update,
)
from sqlalchemy.orm import Mapped, column_property, mapped_column

from nuntius import clock
from nuntius.callers import Acting
from nuntius.database import Base, Id, Prepared, db, run, transaction
from nuntius.database.schema import only_where
from nuntius.dispatch import quiet
from nuntius.errors import NotFound
from nuntius.fields import MessageKind
from nuntius.identity.organisations import Organisation
from nuntius.identity.products import Product
from nuntius.identity.servers import Server
from nuntius.paging import Page, Period, page_of
from nuntius.reasons import LeftOutReason, TurnedDownReason
from nuntius.sms import queue
from nuntius.sms.wording.templates import FromTemplate
from nuntius.webhooks import events
from nuntius.webhooks.endpoints import EventType

BatchState = Literal["scheduled", "sending", "paused", "finished", "cancelled", "refused"]
COUNTS = ("queued", "sent", "delivered", "undelivered", "failed", "unknown", "cancelled")


class Batch(FromTemplate, Base):
    __tablename__ = "batches"
    __table_args__ = (
        CheckConstraint(f"total = {' + '.join(COUNTS)}", name="counts_add_up"),
        Index("ix_batches_unfinished", "due_at", **only_where("finished_at IS NULL")),
        Index("ix_batches_unsettled", "finished_at", **only_where("settled_at IS NULL")),
        Index(None, "organisation_id", "id"),
        Index(None, "reference", **only_where("reference IS NOT NULL")),
    )

    id: Mapped[Id] = mapped_column()
    public_id: Mapped[str] = mapped_column(unique=True)
    organisation_id: Mapped[int] = mapped_column(ForeignKey(Organisation.id))
    server_id: Mapped[int | None] = mapped_column(ForeignKey(Server.id))
    product_id: Mapped[int | None] = mapped_column(ForeignKey(Product.id))
    title: Mapped[str | None]
    reference: Mapped[str | None]
    purpose: Mapped[MessageKind] = mapped_column(server_default="transactional")  # the API's `kind`
    is_urgent: Mapped[bool] = mapped_column(server_default=false())
    retry_of: Mapped[str | None]  # the send that it follows up
    left_out: Mapped[dict[LeftOutReason, int]] = mapped_column(JSON, server_default="{}")
    reason: Mapped[TurnedDownReason | None]
    detail: Mapped[str | None]
    duplicates: Mapped[int]
    skipped_count: Mapped[int] = mapped_column(server_default="0")  # recipients, as invalid
    total: Mapped[int]
    queued: Mapped[int]
    sent: Mapped[int]
    delivered: Mapped[int]
    undelivered: Mapped[int]
    failed: Mapped[int]
    unknown: Mapped[int]
    cancelled: Mapped[int]
    logged: Mapped[int] = mapped_column(server_default="0")  # of the delivered: only to a file
    created_at: Mapped[datetime]
    due_at: Mapped[datetime]
    paused_at: Mapped[datetime | None]  # while it is paused
    pause_reason: Mapped[str | None]  # a sentence; None if its own server paused it
    cancelled_at: Mapped[datetime | None]
    stopped_by_staff: Mapped[bool] = mapped_column(server_default=false())  # if it is cancelled
    finished_at: Mapped[datetime | None]  # nothing is left to hand over
    settled_at: Mapped[datetime | None]  # no more outcomes are expected

    _held_until: Mapped[datetime | None] = column_property(
        quiet.held_until(queue.LANE, group_id=id)
    )

    @property
    def state(self) -> BatchState:
        if self.reason:
            return "refused"
        if self.cancelled_at:
            return "cancelled"
        if self.finished_at:
            return "finished"
        if self.paused_at:
            return "paused"
        return "scheduled" if self.due_at > clock.now() else "sending"

    @property
    def held_until(self) -> datetime | None:
        """The end of the quiet hours that hold its texts, while they do."""
        return self._held_until if self._held_until and self._held_until > clock.now() else None

    @property
    def counts(self) -> dict[str, int]:
        return {name: getattr(self, name) for name in ("total", *COUNTS)}

    @property
    def shown_counts(self) -> dict[str, int]:
        """For pages: those that went furthest come first."""
        order = ("sent", "logged", "unknown", "undelivered", "failed", "cancelled", "queued")
        others = {name: getattr(self, name) for name in order}
        return {"delivered": self.delivered - self.logged} | others


def find(acting: Acting, public_id: str) -> Batch:
    if batch := db.session.scalar(_sent_by(acting).filter_by(public_id=public_id)):
        return batch
    raise NotFound("There is no such bulk send.")


def page(
    acting: Acting,
    cursor: str | None,
    period: Period,
    *,
    state: BatchState | None,
    reference: str | None,
) -> Page[Batch]:
    query = _sent_by(acting).where(*period.covers(Batch.created_at))
    if state is not None:
        query = query.where(_state_now() == state)
    if reference is not None:
        query = query.filter_by(reference=reference)
    return page_of(query, Batch.id, cursor, newest_first=True)


def _sent_by(acting: Acting) -> Select[Batch]:
    return select(Batch).filter_by(
        server_id=acting.caller.server_id, organisation_id=acting.client.id
    )


def _state_now() -> ColumnElement[str]:
    """`Batch.state`, in SQL."""
    return case(
        (Batch.reason.is_not(None), "refused"),
        (Batch.cancelled_at.is_not(None), "cancelled"),
        (Batch.finished_at.is_not(None), "finished"),
        (Batch.paused_at.is_not(None), "paused"),
        (Batch.due_at > clock.now(), "scheduled"),
        else_="sending",
    )


def public_id_of(batch_id: int) -> str:
    return str(run(select(Batch.public_id).filter_by(id=batch_id)).scalar_one())


_TALLIED = (*COUNTS, "logged")
_TALLY = Prepared(
    update(Batch)
    .filter_by(id=bindparam("id"))
    .values({name: getattr(Batch, name) + bindparam(name) for name in _TALLIED})
    .returning(Batch.public_id, Batch.queued, Batch.finished_at, Batch.sent + Batch.unknown)
)


def tally(moves: Mapping[int, Counter[str]]) -> dict[int, str]:
    """Apply the change in each send's counts, and raise the events that follow from them.

    Returns the sends' public IDs.
    """
    public_ids = {}
    for batch_id, moved in sorted(moves.items()):
        values = {name: moved[name] for name in _TALLIED}
        [(public_ids[batch_id], queued, finished_at, open_texts)] = _TALLY.run(
            {"id": batch_id, **values}
        )
        if queued == 0 and (finished_at is None or open_texts == 0):
            end(db.session.get_one(Batch, batch_id, populate_existing=True))
    return public_ids


def end(batch: Batch) -> None:
    """Finish a send that has no text left to hand over."""
    if batch.finished_at is None:
        batch.finished_at = clock.now()
        batch.paused_at = batch.pause_reason = None
        announce("notify.batch_finished", batch)
    if batch.settled_at is None and batch.sent == batch.unknown == 0:
        _settle(batch)


@transaction()
def settle_those_finished(longer_ago_than: timedelta) -> None:
    """Settle sends that finished so long ago that their missing reports are no longer sought."""
    given_up = select(Batch).where(
        Batch.settled_at.is_(None), Batch.finished_at <= clock.now() - longer_ago_than
    )
    for batch in db.session.scalars(given_up.order_by(Batch.id).with_for_update()).all():
        _settle(batch)


def _settle(batch: Batch) -> None:
    batch.settled_at = clock.now()
    announce("notify.batch_settled", batch)


def announce(event: EventType, batch: Batch) -> None:
    data = {
        "batch": batch.public_id,
        "state": batch.state,
        "counts": batch.counts,
        "reference": batch.reference,
    }
    events.tell_senders([(batch.server_id, events.Event(event, batch.organisation_id, data))])
