"""Limits by the minute that hold across processes, with no Redis and no write for each request.

A process draws a hundredth of the limit from the database at a time and spends it from memory.
The limit is never passed, and what other processes have drawn but not spent goes unused.
"""

import threading
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import cast

from flask import Flask, current_app
from sqlalchemy import bindparam
from sqlalchemy.orm import Mapped, mapped_column

from nuntius import clock
from nuntius.database import Base, Prepared, db, transaction, upsert
from nuntius.errors import TooMany
from nuntius.vault import vault

WINDOW = timedelta(minutes=1)


class RateWindow(Base):
    __tablename__ = "rate_windows"

    name: Mapped[str] = mapped_column(primary_key=True)
    ends_at: Mapped[datetime]
    drawn: Mapped[int]


@dataclass
class _Share:
    limit: int
    ends_at: datetime
    left: int
    last: bool  # the window has no more to draw


_LOCK_WINDOW = Prepared(
    upsert(RateWindow)
    .values(name=bindparam("name"), ends_at=bindparam("now"), drawn=0)
    .on_conflict_do_update(index_elements=[RateWindow.name], set_={"drawn": RateWindow.drawn})
)
_lock = threading.Lock()


def register(app: Flask) -> None:
    app.extensions["rate_shares"] = {}


def spend(name: str, per_minute: int) -> None:
    """Count one use, or raise TooMany. Call it outside any transaction."""
    shares = cast(dict[str, _Share], current_app.extensions["rate_shares"])
    now = clock.now()
    with _lock:
        share = shares.get(name)
        good = share and share.limit == per_minute and now < share.ends_at
        if share is None or not good or not (share.left or share.last):
            share = shares[name] = _draw(name, per_minute, now)
        if share.left == 0:
            wait = (share.ends_at - now).total_seconds()
            raise TooMany(f"The limit is {per_minute:,} a minute.", retry_after=wait)
        share.left -= 1


def spend_for(name: str, who: str, per_minute: int) -> None:
    """Limit one caller. Strangers choose `who`, so it is hashed into a fixed set of counters."""
    spend(f"{name}:{vault().digests('rate limits', who.encode())[0][:2].hex()}", per_minute)


@transaction()
def _draw(name: str, per_minute: int, now: datetime) -> _Share:
    _LOCK_WINDOW.run({"name": name, "now": now})
    window = db.session.get_one(RateWindow, name)
    if window.ends_at <= now:
        window.ends_at, window.drawn = now + WINDOW, 0
    size = max(0, min(per_minute // 100 or 1, per_minute - window.drawn))
    window.drawn += size
    return _Share(per_minute, window.ends_at, size, last=window.drawn >= per_minute)
