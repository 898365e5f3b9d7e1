"""A notification, its recipients, a delivery for each of them and each channel, and the attempts.

`states.apply` alone changes a delivery's state.
"""

import json
from datetime import datetime
from typing import Any, Literal, get_args

from sqlalchemy import (
    JSON,
    CheckConstraint,
    ForeignKey,
    ForeignKeyConstraint,
    Index,
    PrimaryKeyConstraint,
    UniqueConstraint,
    and_,
    case,
    false,
)
from sqlalchemy.orm import Mapped, mapped_column, relationship

from nuntius.client.checks.notifications import Audience, Mode
from nuntius.database import Base, Id
from nuntius.database.schema import only_where
from nuntius.dispatch.delivery_hooks import Outcome
from nuntius.dispatch.logged import LOGGED
from nuntius.dispatch.scheduling import Schedulable
from nuntius.fields import MessageKind
from nuntius.identity.servers import Server
from nuntius.notifications.contacts import HasGivenDetails, search_indexes
from nuntius.notifications.owners import Owned
from nuntius.reasons import Reason, TurnedDownReason
from nuntius.vault import vault

State = Literal[
    "queued", "sent", "delivered", "undelivered", "failed", "unknown", "skipped", "cancelled"
]
STATES: tuple[State, ...] = get_args(State)
Progress = Literal["queued", "finished", "refused"]

LARGEST_FEW = 10  # a notification to more people than this waits with bulk sends


def uid_of(notification: str, position: int) -> str:
    """An ID for one recipient of a notification, the same on every channel and every try."""
    return f"{notification}-{position}"


class Notification(Owned, Schedulable, Base):
    __tablename__ = "notifications"
    __table_args__ = (
        Index(None, "organisation_id", "product_id", "id"),
        Index(
            None,
            "reference",
            "organisation_id",
            "product_id",
            **only_where("reference IS NOT NULL"),
        ),
        Index(None, "about_id", "organisation_id", **only_where("about_id IS NOT NULL")),
        {"sqlite_autoincrement": True},
    )

    id: Mapped[Id]
    public_id: Mapped[str] = mapped_column(unique=True)
    server_id: Mapped[int] = mapped_column(ForeignKey(Server.id))
    event: Mapped[str]
    kind: Mapped[MessageKind]
    is_urgent: Mapped[bool] = mapped_column(server_default=false())
    quiet_hours: Mapped[str | None]  # its own, which it keeps where none are set
    mode: Mapped[Mode] = mapped_column(server_default="all")
    fallback_after: Mapped[int | None]  # minutes
    reference: Mapped[str | None]
    correlation_id: Mapped[str] = mapped_column(index=True)
    topic: Mapped[str | None]
    about_id: Mapped[str | None]
    fingerprint: Mapped[str | None]

    shared_values: Mapped[dict[str, Any]] = mapped_column(JSON)  # with each secret blanked
    secret_names: Mapped[list[str] | None] = mapped_column(JSON(none_as_null=True))
    sealed_values: Mapped[str | None]  # the shared secrets, while a delivery may need them
    content: Mapped[dict[str, dict[str, Any]]] = mapped_column(JSON)  # by channel
    calendar_entry: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))
    people: Mapped[int]

    reason: Mapped[TurnedDownReason | None]
    detail: Mapped[str | None]
    finishes: Mapped[int] = mapped_column(server_default="0")  # a late report can reopen it

    @property
    def state(self) -> Progress:
        if self.reason:
            return "refused"
        return "finished" if self.finished_at else "queued"


class Recipient(HasGivenDetails, Base):
    """With only the details that the call gave. The rest are read as each delivery goes."""

    __tablename__ = "notification_recipients"
    __table_args__ = (PrimaryKeyConstraint("notification_id", "position"), *search_indexes())

    notification_id: Mapped[int] = mapped_column(ForeignKey(Notification.id))
    position: Mapped[int]  # in the call's `to`
    own_id: Mapped[str | None]
    audience: Mapped[Audience]
    values_json: Mapped[str | None]
    erased_at: Mapped[datetime | None]

    @property
    def label(self) -> str | None:
        return self.own_id or self.email or self.phone or self.name


class Delivery(Base):
    __tablename__ = "deliveries"
    __table_args__ = (
        ForeignKeyConstraint(
            ["notification_id", "position"], [Recipient.notification_id, Recipient.position]
        ),
        UniqueConstraint("notification_id", "position", "channel"),
        CheckConstraint(
            "state = 'queued' OR state = 'sent' OR state = 'delivered' OR state = 'undelivered'"
            " OR state = 'failed' OR state = 'unknown' OR state = 'skipped' OR state = 'cancelled'",
            name="state",
        ),
        Index(None, "notification_id", "id"),
        Index(
            "ix_deliveries_queued",
            *("notification_id", "in_reserve", "begun", "id"),
            **only_where("state = 'queued'"),
        ),
        Index(
            "ix_deliveries_awaited", "notification_id", **only_where("awaited_until IS NOT NULL")
        ),
        Index(None, "provider_id", **only_where("provider_id IS NOT NULL")),
        {"sqlite_autoincrement": True},
    )

    id: Mapped[Id]
    notification_id: Mapped[int]
    position: Mapped[int]
    channel: Mapped[str]

    state: Mapped[State]
    begun: Mapped[bool]  # it has a leg, or a row in its channel's lane
    reason: Mapped[Reason | None]
    detail: Mapped[str | None]
    leg: Mapped[str | None]  # the public ID of the text or e-mail that it became
    provider_id: Mapped[str | None]
    sealed_values: Mapped[str | None]  # the person's own secrets, while it may need them
    changed_at: Mapped[datetime | None]
    # What a test would have said, on a channel that makes no text, e-mail or inbox item to read.
    sealed_test_words: Mapped[str | None]  # JSON

    # In mode `first`, where one person's deliveries take turns in the order of their IDs:
    in_reserve: Mapped[bool] = mapped_column(server_default=false())  # its turn has not come
    awaited_until: Mapped[datetime | None]  # those in reserve wait this long for news of it
    timed_out: Mapped[bool] = mapped_column(server_default=false())  # and none came
    # Set by a restore on a delivery that had not begun. It may have gone since the backup.
    may_have_gone: Mapped[bool] = mapped_column(server_default=false())

    recipient: Mapped[Recipient] = relationship(lazy="joined", innerjoin=True, viewonly=True)
    attempts: Mapped[list["Attempt"]] = relationship(
        lambda: Attempt, order_by=lambda: Attempt.id, lazy="selectin"
    )

    @property
    def shown_as(self) -> str:
        return LOGGED if self.reason == LOGGED else self.state

    @property
    def test_words(self) -> dict[str, Any] | None:
        words = vault().open_if_readable(self.sealed_test_words)
        return json.loads(words) if words else None


HAS_ITS_TURN = and_(Delivery.state == "queued", Delivery.in_reserve == false())
IS_TO_BEGIN = and_(HAS_ITS_TURN, Delivery.begun == false())
SHOWN_AS = case((Delivery.reason == LOGGED, LOGGED), else_=Delivery.state).label("shown_as")


class Attempt(Base):
    __tablename__ = "delivery_attempts"

    id: Mapped[Id]
    delivery_id: Mapped[int] = mapped_column(ForeignKey(Delivery.id), index=True)
    at: Mapped[datetime]
    outcome: Mapped[Outcome]
    detail: Mapped[str | None]
