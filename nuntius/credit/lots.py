"""What each credit was bought for. A lot is the credits that one ledger line added.

A text's credit leaves the balance when it is accepted, and its lot only when it is handed over.
So what is left in an organisation's lots is its balance, plus what its waiting texts hold.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from sqlalchemy import CheckConstraint, ForeignKey, Index, bindparam, select, update
from sqlalchemy.orm import Mapped, mapped_column

from nuntius.database import Base, Prepared, among, db
from nuntius.database.schema import only_where
from nuntius.identity.organisations import Organisation

NO_LOT = 0  # as an ID

Shares = dict[int, int]  # credits, by lot


class Lot(Base):
    __tablename__ = "credit_lots"
    __table_args__ = (
        CheckConstraint("unused >= 0 AND unused + taken_back <= credits", name="within_the_lot"),
        Index(None, "organisation_id", "id", **only_where("unused > 0")),
    )

    id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)  # its ledger line's
    organisation_id: Mapped[int] = mapped_column(ForeignKey(Organisation.id))
    credits: Mapped[int]
    price: Mapped[int]  # of them all, in subunits
    tax: Mapped[int] = mapped_column(server_default="0")  # within that price
    currency: Mapped[str | None]  # None for a gift
    unused: Mapped[int]
    taken_back: Mapped[int]


class PaidFor(NamedTuple):
    subunits: int
    currency: str
    tax: int = 0  # within `subunits`


def add(line_id: int, organisation_id: int, credits: int, paid: PaidFor | None) -> None:
    price, currency, tax = paid or (0, None, 0)
    whole = {"credits": credits, "unused": credits, "taken_back": 0}
    owner = {"id": line_id, "organisation_id": organisation_id}
    db.session.add(Lot(**owner, **whole, price=price, tax=tax, currency=currency))
    db.session.flush()


def take_back(organisation_id: int, credits: int, first_from: int | None) -> None:
    """The newest go first, since what is taken back is most often what was just added."""
    has_some = select(Lot).where(Lot.organisation_id == organisation_id, Lot.unused > 0)
    locked = has_some.order_by(Lot.id).with_for_update().execution_options(populate_existing=True)
    for lot in sorted(db.session.scalars(locked), key=lambda it: (it.id != first_from, -it.id)):
        taken = min(credits, lot.unused)
        lot.unused, lot.taken_back = lot.unused - taken, lot.taken_back + taken
        credits -= taken
    db.session.flush()


_LOCKED = (
    select(Lot.organisation_id, Lot.id, Lot.unused)
    .order_by(Lot.organisation_id, Lot.id)
    .with_for_update(key_share=True)
)
_LOCK = Prepared(
    _LOCKED.where(
        (among(Lot.organisation_id, "organisations") & (Lot.unused > 0)) | among(Lot.id, "ids")
    )
)
_WRITE = Prepared(update(Lot).filter_by(id=bindparam("lot")).values(unused=bindparam("now_unused")))


class Drawer:
    """One transaction's use of lots, which stay locked until it ends."""

    def __init__(self, needed: Mapping[int, int], returned: Counter[int]) -> None:
        """`needed` is credits by organisation, and `returned` is credits by lot."""
        self._unused: defaultdict[int, Shares] = defaultdict(dict)
        self._stored: Shares = {}
        self._lock(needed, returned)
        # While this waited for its locks, others may have emptied those lots and bought more.
        if any(sum(self._unused[id_].values()) < needed[id_] for id_ in needed):
            self._lock(needed, returned)

    def _lock(self, needed: Mapping[int, int], returned: Counter[int]) -> None:
        self._unused.clear()
        wanted = {"organisations": list(needed), "ids": list(returned)}
        for organisation_id, lot_id, unused in _LOCK.run(wanted):
            self._stored[lot_id] = unused
            self._unused[organisation_id][lot_id] = unused + returned[lot_id]

    def draw(self, organisation_id: int, credits: int) -> Shares:
        """Oldest first. Damaged books must not stop a text, so `verify` reports any shortfall."""
        unused, shares = self._unused[organisation_id], {}
        for lot_id in unused:
            if taken := min(credits, unused[lot_id]):
                shares[lot_id], unused[lot_id] = taken, unused[lot_id] - taken
                if not (credits := credits - taken):
                    return shares
        return shares | {NO_LOT: credits}

    def write(self) -> None:
        for lots in self._unused.values():
            for lot_id, unused in lots.items():
                if unused != self._stored[lot_id]:
                    _WRITE.run({"lot": lot_id, "now_unused": unused})
