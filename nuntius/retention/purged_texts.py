"""What is left of purged texts: enough for `verify` to go on proving the counts and the money."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date

from sqlalchemy import ColumnElement, ForeignKey, delete, false, select
from sqlalchemy.orm import Mapped, mapped_column

from nuntius.database import Base, Id, insert_many, run
from nuntius.identity import twins
from nuntius.identity.organisations import Organisation
from nuntius.sms.messages import Message
from nuntius.sms.reports.parts import Part

_KEPT = (
    "organisation_id",
    "product_id",
    "kind",
    "month",
    "paid_from",
    "waived",
    "state",
    "used_on",
    "booked_in",
    "provider",
    "cost_currency",
)
_SUMMED = ("segments", "credits", "cost")


class PurgedTexts(Base):
    __tablename__ = "purged_texts"

    id: Mapped[Id]
    organisation_id: Mapped[int] = mapped_column(ForeignKey(Organisation.id))
    product_id: Mapped[int | None]
    kind: Mapped[str]
    month: Mapped[str]
    paid_from: Mapped[str | None]
    waived: Mapped[bool] = mapped_column(server_default=false())
    state: Mapped[str]
    used_on: Mapped[date | None]
    booked_in: Mapped[str | None]
    provider: Mapped[str | None]
    cost_currency: Mapped[str | None]
    texts: Mapped[int]
    segments: Mapped[int]
    credits: Mapped[int] = mapped_column(server_default="0")
    cost: Mapped[int] = mapped_column(server_default="0")


def fold_away(which: ColumnElement[bool]) -> Sequence[str]:
    """Delete these texts, keep the live ones' totals, and return their public IDs."""
    run(delete(Part).where(Part.message.in_(select(Message.public_id).where(which))))
    columns = (getattr(Message, name) for name in (*_KEPT, *_SUMMED, "public_id"))
    gone = run(delete(Message).where(which).returning(*columns)).all()
    sums: defaultdict[tuple[object, ...], Counter[str]] = defaultdict(Counter)
    for text in (it for it in gone if not twins.is_twin(it.organisation_id)):
        amounts = {name: getattr(text, name) or 0 for name in _SUMMED}
        sums[text[: len(_KEPT)]].update(amounts, texts=1)
    totals = [dict(zip(_KEPT, alike, strict=True), **sums[alike]) for alike in sums]
    insert_many(PurgedTexts, totals)
    return [text.public_id for text in gone]
