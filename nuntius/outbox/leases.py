"""One holder for each dispatcher's name. A claim is alive for as long as its lease is."""

import secrets
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial

from sqlalchemy import bindparam, delete, select, update
from sqlalchemy.orm import Mapped, mapped_column

from nuntius import clock
from nuntius.database import Base, Prepared, among, bindparams, upsert

TERM = timedelta(seconds=4)


class LeaseRow(Base):
    __tablename__ = "leases"

    name: Mapped[str] = mapped_column(primary_key=True)
    lane: Mapped[str]
    token: Mapped[str]
    expires_at: Mapped[datetime]


_TAKEN = bindparams("token", "expires_at")
_IS_MINE = LeaseRow.token == _TAKEN["token"]
_ACQUIRE = Prepared(
    upsert(LeaseRow)
    .values(bindparams("name", "lane") | _TAKEN)
    .on_conflict_do_update(
        index_elements=["name"],
        set_=_TAKEN,
        where=(LeaseRow.expires_at <= bindparam("now")) | _IS_MINE,
    )
    .returning(LeaseRow.name)
)
_ARE_MINE = (among(LeaseRow.name, "names"), among(LeaseRow.token, "tokens"))
_EXTEND = Prepared(
    update(LeaseRow).where(*_ARE_MINE).values(bindparams("expires_at")).returning(LeaseRow.name)
)
_END = Prepared(delete(LeaseRow).where(*_ARE_MINE))
_IS_HELD = LeaseRow.expires_at > bindparam("now")
_HELD = Prepared(select(LeaseRow.name).where(among(LeaseRow.name, "names"), _IS_HELD))
_WATCHED = Prepared(select(LeaseRow.lane).where(among(LeaseRow.lane, "lanes"), _IS_HELD).distinct())


@dataclass(frozen=True)
class Lease:
    """Once `acquire` or `renew` returns True, the lease is safe until the transaction ends."""

    name: str
    lane: str
    token: str = field(default_factory=partial(secrets.token_hex, 8))

    def acquire(self) -> bool:
        now = clock.now()
        return bool(_ACQUIRE.run({**vars(self), "now": now, "expires_at": now + TERM}))

    def renew(self) -> bool:
        return bool(extend([self]))


def extend(leases: Collection[Lease], by: timedelta = TERM) -> set[str]:
    """Returns the names of the leases that were still held."""
    extended = _EXTEND.run({**_named(leases), "expires_at": clock.now() + by})
    return {name for (name,) in extended}


def end(leases: Collection[Lease]) -> None:
    _END.run(_named(leases))


def _named(leases: Collection[Lease]) -> dict[str, list[str]]:
    return {"names": [it.name for it in leases], "tokens": [it.token for it in leases]}


def unheld(names: Collection[str]) -> set[str]:
    held = _HELD.run({"names": list(names), "now": clock.now()}) if names else []
    return set(names) - {name for (name,) in held}


def unwatched(lanes: Collection[str]) -> set[str]:
    """The lanes with no lease. Only they need waking, as a lease's holder watches its lane."""
    watched = _WATCHED.run({"lanes": list(lanes), "now": clock.now()})
    return set(lanes) - {lane for (lane,) in watched}
