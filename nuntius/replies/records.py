"""A reply's record, stored once however often its provider gives it."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from sqlalchemy import JSON, ForeignKey, Index, UniqueConstraint, false, select
from sqlalchemy.orm import Mapped, mapped_column

from nuntius import clock
from nuntius.database import Base, Id, db, run, upsert
from nuntius.database.schema import only_where
from nuntius.identity.organisations import Organisation
from nuntius.ids import new_id
from nuntius.logs import log
from nuntius.providers.sms.contract import ReplyPart

Channel = Literal["sms", "whatsapp"]
Meaning = Literal["stop", "start", "confirmed", "cancelled"]

MOST_CHARACTERS = 4096  # WhatsApp's own limit, which is the highest
# A reply with no ID is known again by its numbers and its words, if it comes within this time.
REPEATS_WITHIN = timedelta(minutes=10)
PARTS_WITHIN = timedelta(hours=1)  # phones use a reference again, so later parts start a new reply
GAP = "…"  # in place of a part that has not come

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


class KeptReply(Base):
    __tablename__ = "replies"
    __table_args__ = (
        UniqueConstraint("provider_id", "provider", "channel"),
        Index(None, "sender", "id"),
        Index(None, "organisation_id", "id"),
        Index(None, "message", **only_where("message IS NOT NULL")),
        Index(None, "delivery_id", **only_where("delivery_id IS NOT NULL")),
        Index(None, "needs_staff", "id"),
    )

    id: Mapped[Id]
    public_id: Mapped[str] = mapped_column(unique=True)
    channel: Mapped[Channel]
    provider: Mapped[str]  # the account's name, or for WhatsApp the ID in its address
    provider_id: Mapped[str | None]
    sender: Mapped[str]
    recipient: Mapped[str]  # our number or short code
    content: Mapped[str]  # "text", "button", or the provider's word, such as "image"
    reference: Mapped[int | None]  # the phone's, if it came in parts
    pieces: Mapped[list[str | None]] = mapped_column(JSON)  # each part's words, once it has come
    received_at: Mapped[datetime]

    # Its owner. With none, only staff see it.
    organisation_id: Mapped[int | None] = mapped_column(ForeignKey(Organisation.id))
    product_id: Mapped[int | None]  # or NO_PRODUCT, or EVERY_PRODUCT
    # What it answers. There are no foreign keys, since a reply may outlive either.
    message: Mapped[str | None]  # the public ID of a text, or of a WhatsApp notification
    delivery_id: Mapped[int | None]

    meaning: Mapped[Meaning | None]  # if Nuntius acted on it
    # Nuntius confirmed this STOP
    is_confirmed: Mapped[bool] = mapped_column(server_default=false())
    needs_staff: Mapped[bool] = mapped_column(server_default=false())

    @property
    def text(self) -> str:
        return "".join(GAP if piece is None else piece for piece in self.pieces)

    @property
    def place(self) -> str:
        """Where the reply arrived: our number, or the WhatsApp account."""
        return self.provider if self.channel == "whatsapp" else self.recipient

    @property
    def is_whole(self) -> bool:
        return None not in self.pieces


@dataclass(frozen=True, repr=False)
class Arrival:
    channel: Channel
    provider: str
    provider_id: str | None
    sender: str
    recipient: str
    content: str
    words: str
    part: ReplyPart | None = None


def keep(arrival: Arrival, last_prompted: datetime | None = None) -> KeptReply | None:
    """Inside a transaction. Returns the reply once: when this has made it whole.

    `last_prompted` is when the person last had cause to write the same words again.
    """
    if len(arrival.words) > MOST_CHARACTERS:
        log.warning("reply_too_long", account=arrival.provider, characters=len(arrival.words))
        return None
    reference, total, number = arrival.part or (None, 1, 1)
    words = _UNSTORABLE.sub("\ufffd", arrival.words)
    kept = None if arrival.provider_id and not arrival.part else _earlier(arrival, reference)
    if kept and not arrival.part and last_prompted and kept.received_at < last_prompted:
        kept = None
    if kept and len(kept.pieces) == total and kept.pieces[number - 1] == words:
        return None
    if not (kept and len(kept.pieces) == total and kept.pieces[number - 1] is None):
        kept = _add(arrival, reference, total)
    if kept is None:
        return None
    kept.pieces = [*kept.pieces[: number - 1], words, *kept.pieces[number:]]
    db.session.flush()
    return kept if kept.is_whole else None


def written_at(as_the_provider_says: datetime | None) -> datetime:
    """Never after now, or one wrong timestamp would outrank all that the person chooses later."""
    return min(as_the_provider_says or clock.now(), clock.now())


def _add(arrival: Arrival, reference: int | None, total: int) -> KeptReply | None:
    """None if its ID has been seen, even by a request that is still running."""
    same = {name: it for name, it in vars(arrival).items() if name not in ("words", "part")}
    new = upsert(KeptReply).values(
        **same,
        public_id=new_id("rpl"),
        reference=reference,
        pieces=[None] * total,
        received_at=clock.now(),
        needs_staff=True,
    )
    added = run(new.on_conflict_do_nothing().returning(KeptReply.id)).scalar()
    return db.session.get(KeptReply, added, populate_existing=True) if added else None


def _earlier(arrival: Arrival, reference: int | None) -> KeptReply | None:
    """Only the latest, so that the last of "STOP", "START", "STOP" is not taken for a repeat."""
    since = clock.now() - (PARTS_WITHIN if arrival.part else REPEATS_WITHIN)
    alike = select(KeptReply).filter_by(
        provider=arrival.provider,
        sender=arrival.sender,
        recipient=arrival.recipient,
        reference=reference,
    )
    latest = alike.where(KeptReply.received_at > since).order_by(KeptReply.id.desc())
    return db.session.scalar(latest.limit(1).with_for_update())
