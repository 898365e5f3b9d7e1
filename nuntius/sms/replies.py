"""Texts that people send to the Service's numbers. Only staff can read them."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlalchemy import JSON, Index, select
from sqlalchemy.orm import Mapped, mapped_column

from nuntius import clock
from nuntius.database import Base, Id, db
from nuntius.ids import new_id
from nuntius.providers.sms.contract import Reply

# A reply has no ID. It is known again by its numbers and its words, if it comes within this time.
REPEATS_WITHIN = timedelta(minutes=10)
PARTS_WITHIN = timedelta(hours=1)  # phones use a reference again, so later parts start a new reply
GAP = "…"  # in place of a part that has not come


class KeptReply(Base):
    __tablename__ = "sms_replies"
    __table_args__ = (Index(None, "sender", "id"),)

    id: Mapped[Id]
    public_id: Mapped[str] = mapped_column(unique=True)
    provider: Mapped[str]  # the account's name
    sender: Mapped[str]
    recipient: Mapped[str]  # our number or short code
    reference: Mapped[int | None]  # the phone's, if it came in parts
    pieces: Mapped[list[str | None]] = mapped_column(JSON)  # each part's words, once it has come
    received_at: Mapped[datetime]

    @property
    def text(self) -> str:
        return "".join(GAP if piece is None else piece for piece in self.pieces)

    @property
    def is_whole(self) -> bool:
        return None not in self.pieces


def keep(account: str, replies: Sequence[Reply]) -> None:
    """Inside a transaction. A repeat changes nothing, and a part joins the others of its reply."""
    for reply in replies:
        reference, total, number = reply.part or (None, 1, 1)
        kept = _earlier(account, reply, reference)
        if not (
            kept and len(kept.pieces) == total and kept.pieces[number - 1] in (None, reply.body)
        ):
            kept = KeptReply(
                public_id=new_id("rpl"),
                provider=account,
                sender=reply.sender,
                recipient=reply.to,
                reference=reference,
                pieces=[None] * total,
                received_at=clock.now(),
            )
            db.session.add(kept)
        kept.pieces = [*kept.pieces[: number - 1], reply.body, *kept.pieces[number:]]
        db.session.flush()


def _earlier(account: str, reply: Reply, reference: int | None) -> KeptReply | None:
    """Only the latest, so that the last of "STOP", "START", "STOP" is not taken for a repeat."""
    since = clock.now() - (PARTS_WITHIN if reply.part else REPEATS_WITHIN)
    alike = select(KeptReply).filter_by(
        provider=account, sender=reply.sender, recipient=reply.to, reference=reference
    )
    latest = alike.where(KeptReply.received_at > since).order_by(KeptReply.id.desc())
    return db.session.scalar(latest.limit(1))


def latest(count: int) -> Sequence[KeptReply]:
    return db.session.scalars(select(KeptReply).order_by(KeptReply.id.desc()).limit(count)).all()
