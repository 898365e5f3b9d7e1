"""One dispatcher for each lane. A claim is alive for as long as its dispatcher's lease is."""

import secrets
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy.orm import Mapped, mapped_column

from nuntius import clock
from nuntius.database import Base, Direct

TERM = timedelta(seconds=4)


class LeaseRow(Base):
    __tablename__ = "leases"

    lane: Mapped[str] = mapped_column(primary_key=True)
    token: Mapped[str]
    expires_at: Mapped[datetime]


_ACQUIRE = Direct(
    "INSERT INTO leases (lane, token, expires_at) VALUES (:lane, :token, :until)"
    " ON CONFLICT (lane) DO UPDATE SET token = :token, expires_at = :until"
    " WHERE leases.expires_at <= :now RETURNING 1"
)
_EXTEND = Direct(
    "UPDATE leases SET expires_at = :until WHERE lane = :lane AND token = :token RETURNING 1"
)
_HELD = Direct("SELECT lane FROM leases WHERE lane IN :lanes AND expires_at > :now")


@dataclass(frozen=True)
class Lease:
    lane: str
    token: str

    def renew(self) -> bool:
        """False if it is lost. If true, nobody can take it before this transaction ends."""
        return self.end_in(TERM)

    def end_in(self, time: timedelta) -> bool:
        return bool(_EXTEND.run({**vars(self), "until": clock.now() + time}))


def acquire(lane: str) -> Lease | None:
    lease, now = Lease(lane, secrets.token_hex(8)), clock.now()
    return lease if _ACQUIRE.run({**vars(lease), "now": now, "until": now + TERM}) else None


def unheld(lanes: Collection[str]) -> set[str]:
    if not lanes:
        return set()
    return set(lanes) - {lane for (lane,) in _HELD.run({"lanes": list(lanes), "now": clock.now()})}
