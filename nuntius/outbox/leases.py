"""One dispatcher for each lane. A claim is alive for as long as its dispatcher's lease is."""

import secrets
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import bindparam, select, text, update
from sqlalchemy.orm import Mapped, mapped_column

from nuntius import clock
from nuntius.database import Base, run
from nuntius.database.schema import UtcDateTime

TERM = timedelta(seconds=4)


class LeaseRow(Base):
    __tablename__ = "leases"

    lane: Mapped[str] = mapped_column(primary_key=True)
    token: Mapped[str]
    expires_at: Mapped[datetime]


_ACQUIRE = text(
    "INSERT INTO leases (lane, token, expires_at) VALUES (:lane, :token, :until)"
    " ON CONFLICT (lane) DO UPDATE SET token = :token, expires_at = :until"
    " WHERE leases.expires_at <= :now"
).bindparams(bindparam("now", type_=UtcDateTime), bindparam("until", type_=UtcDateTime))
_EXTEND = update(LeaseRow).where(
    LeaseRow.lane == bindparam("held_lane"), LeaseRow.token == bindparam("held_token")
)
_HELD = select(LeaseRow.lane).where(
    LeaseRow.lane.in_(bindparam("lanes")), LeaseRow.expires_at > bindparam("now")
)


@dataclass(frozen=True)
class Lease:
    lane: str
    token: str

    def renew(self) -> bool:
        """False if it is lost. If true, nobody can take it before this transaction ends."""
        return self.end_in(TERM)

    def end_in(self, time: timedelta) -> bool:
        values = {"held_lane": self.lane, "held_token": self.token}
        return run(_EXTEND, {**values, "expires_at": clock.now() + time}).rowcount == 1


def acquire(lane: str) -> Lease | None:
    lease, now = Lease(lane, secrets.token_hex(8)), clock.now()
    taken = run(_ACQUIRE, {"lane": lane, "token": lease.token, "now": now, "until": now + TERM})
    return lease if taken.rowcount else None


def unheld(lanes: Collection[str]) -> set[str]:
    if not lanes:
        return set()
    return set(lanes) - set(run(_HELD, {"lanes": list(lanes), "now": clock.now()}).scalars())
