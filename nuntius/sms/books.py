"""Each month's totals of what texts cost and whose credit they used. They outlive the texts.

A text is entered in the month when it is handed over. If it changes afterwards, its entry is taken
out and made again, so the totals always equal the texts.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from functools import cache, lru_cache
from typing import Literal

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from nuntius import clock
from nuntius.credit.lots import NO_LOT, Drawer
from nuntius.database import Base
from nuntius.database.sums import Sums
from nuntius.identity.organisations import Organisation
from nuntius.identity.products import NO_PRODUCT
from nuntius.sms.locked_texts import LockedText

# "sold" was paid for from credit. "uncharged" went while charging was off, or was given back.
# "failed" never left, and is entered only if its provider has said that it charged for it.
Category = Literal[
    "sold", "allowance", "code", "resend", "confirmation", "uncharged", "unknown", "failed"
]


class Total(Base):
    """A text that drew on several lots has its texts, segments and cost in the first one's row."""

    __tablename__ = "text_books"

    month: Mapped[str] = mapped_column(primary_key=True)
    organisation_id: Mapped[int] = mapped_column(ForeignKey(Organisation.id), primary_key=True)
    product_id: Mapped[int] = mapped_column(primary_key=True)  # or NO_PRODUCT
    account: Mapped[str] = mapped_column(primary_key=True)  # empty if it is not known
    country: Mapped[str] = mapped_column(primary_key=True)  # likewise
    category: Mapped[Category] = mapped_column(primary_key=True)
    currency: Mapped[str] = mapped_column(primary_key=True)  # of the cost; empty if none is known
    lot_id: Mapped[int] = mapped_column(primary_key=True)  # or NO_LOT
    texts: Mapped[int]
    segments: Mapped[int]
    cost: Mapped[int]  # in millionths
    credits: Mapped[int]  # from that lot


_SUMS = Sums(Total)


class Entries:
    """One transaction's changes to the books."""

    def __init__(self) -> None:
        self._totals: defaultdict[tuple[object, ...], Counter[str]] = defaultdict(Counter)

    def take_out(self, text: LockedText) -> None:
        """Subtract a text from the totals. Call it before the text changes."""
        self._add(text, -1)

    def enter(self, texts: Collection[LockedText]) -> None:
        """Add texts to the totals after they have changed, setting their `booked_in` and `lots`."""
        month_of = cache(clock.month_of)  # a turn's texts share their times
        for text in texts:
            if not _belongs_in_the_books(text):
                text.booked_in = None
            elif text.booked_in is None:
                text.booked_in = month_of(text.handed_at or clock.now())
        _settle_lots(texts)
        for text in texts:
            self._add(text, 1)
        _SUMS.add(self._totals)

    def _add(self, text: LockedText, sign: int) -> None:
        if text.booked_in is None:
            return
        key = (
            *(text.booked_in, text.organisation_id, text.product_id or NO_PRODUCT),
            *(text.provider or "", text.country, _category(text), text.cost_currency or ""),
        )
        shares = _shares_in(text.lots)
        first = self._totals[*key, next(iter(shares), NO_LOT)]
        first["texts"] += sign
        first["segments"] += sign * text.segments
        first["cost"] += sign * (text.cost or 0)
        for lot_id, credits in shares.items():
            self._totals[*key, lot_id]["credits"] += sign * credits


def _belongs_in_the_books(text: LockedText) -> bool:
    return bool(text.cost) if text.state == "failed" else text.state != "queued"


def _uses_credit(text: LockedText) -> bool:
    is_kept = text.state not in ("queued", "failed") and not text.waived
    return text.paid_from == "credit" and is_kept


def _category(text: LockedText) -> Category:
    if text.state == "failed" or text.state == "unknown":
        return text.state
    if text.kind == "code" or text.kind == "resend" or text.kind == "confirmation":
        return text.kind
    if text.paid_from is None or text.waived:
        return "uncharged"
    return "sold" if text.paid_from == "credit" else "allowance"


def _settle_lots(texts: Collection[LockedText]) -> None:
    needed: Counter[int] = Counter()
    returned: Counter[int] = Counter()
    drawing = []
    for text in texts:
        if text.lots and not _uses_credit(text):
            returned.update(_shares_in(text.lots))
            text.lots = None
        elif not text.lots and _uses_credit(text):
            needed[text.organisation_id] += text.credits
            drawing.append(text)
    if needed or returned:
        drawer = Drawer(needed, returned)
        for text in sorted(drawing, key=lambda it: it.id):
            shares = drawer.draw(text.organisation_id, text.credits)
            text.lots = " ".join(f"{lot_id}:{credits}" for lot_id, credits in shares.items())
        drawer.write()


@lru_cache(maxsize=1024)
def _shares_in(lots: str | None) -> Mapping[int, int]:
    pairs = (share.split(":") for share in (lots or "").split())
    return {int(lot_id): int(credits) for lot_id, credits in pairs}
