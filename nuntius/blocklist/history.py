"""What has happened to each address. The database refuses to edit or delete a line."""

from datetime import datetime
from typing import Literal

from sqlalchemy import CheckConstraint, ForeignKey, Index, func, select
from sqlalchemy.orm import Mapped, mapped_column, relationship

from nuntius.blocklist.entries import Cause, Channel, Source, Stops, fragment
from nuntius.database import Base, Id, db
from nuntius.identity import twins
from nuntius.identity.organisations import Organisation
from nuntius.paging import Page, page_of

Action = Literal["blocked", "soft_bounce", "resubscribed", "lifted"]


class HistoryLine(Base):
    __tablename__ = "block_history"
    __table_args__ = (
        CheckConstraint("action <> 'lifted' OR reason IS NOT NULL", name="a_lift_has_a_reason"),
        Index(None, "address", "id"),
    )

    id: Mapped[Id]
    at: Mapped[datetime]
    actor: Mapped[str]
    action: Mapped[Action]
    channel: Mapped[Channel]
    address: Mapped[str]
    organisation_id: Mapped[int | None] = mapped_column(ForeignKey(Organisation.id))
    cause: Mapped[Cause | None]
    stops: Mapped[Stops | None]
    source: Mapped[Source | None]
    heard_at: Mapped[str | None]
    reason: Mapped[str | None]  # for a lift
    detail: Mapped[str | None]
    email: Mapped[str | None]

    organisation: Mapped[Organisation | None] = relationship(lazy="selectin")


_LIVE = select(HistoryLine).where(twins.is_live(HistoryLine.organisation_id))


def search(words: str = "", cursor: str | None = None) -> Page[HistoryLine]:
    """By any part of an address or number, newest first."""
    query = _LIVE.where(HistoryLine.address.contains(fragment(words), autoescape=True))
    return page_of(query, HistoryLine.id, cursor, newest_first=True)


def last_resubscribed(channel: Channel, address: str) -> datetime | None:
    theirs = select(func.max(HistoryLine.at)).filter_by(channel=channel, address=address)
    live = theirs.where(twins.is_live(HistoryLine.organisation_id))
    return db.session.scalar(live.filter_by(action="resubscribed"))


def soft_bounces(address: str, since: datetime) -> int:
    """Count an address's soft bounces. Lifting its block resets the count."""
    last_lift = select(func.coalesce(func.max(HistoryLine.id), 0)).where(
        HistoryLine.address == address,
        HistoryLine.action == "lifted",
        HistoryLine.organisation_id.is_(None),
    )
    tally = select(func.count()).where(
        HistoryLine.address == address,
        HistoryLine.action == "soft_bounce",
        HistoryLine.at >= since,
        HistoryLine.id > last_lift.correlate(None).scalar_subquery(),
    )
    return db.session.scalar(tally) or 0
