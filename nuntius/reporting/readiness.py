"""Whether this install could accept a message now, found by writing as a message would."""

import threading
import time
from dataclasses import dataclass, replace
from typing import Literal

from flask import Flask
from sqlalchemy import delete, insert, text

from nuntius import clock
from nuntius.database import db, run, transaction
from nuntius.logs import log
from nuntius.outbox import set_aside, timed
from nuntius.outbox.timed import TimedRun

Cause = Literal["disk_full", "read_only", "slow", "starting", "unavailable"]

FRESH_FOR = 1.0
LONGEST_WAIT = 3.0
# More than a message writes. A smaller write could fit in room that a message cannot use.
PROBE_BYTES = 128 * 1024

_CAUSES: dict[str | None, Cause] = {
    "SQLITE_FULL": "disk_full",
    "SQLITE_READONLY": "read_only",
    "53100": "disk_full",
    "25006": "read_only",
}


@dataclass(frozen=True)
class Finding:
    is_sending: bool = False
    set_aside: int = 0
    cannot_accept: Cause | None = None


class Readiness:
    """One probe runs at a time, on its own thread, so a stuck database holds no web thread."""

    def __init__(self, app: Flask) -> None:
        self._app = app
        self._probing = threading.Lock()
        self._latest = Finding(cannot_accept="starting")
        self._fresh_until = 0.0

    def find(self) -> Finding:
        """Only the caller who starts a probe waits for it. Others get the latest finding."""
        if time.monotonic() >= self._fresh_until and self._probing.acquire(blocking=False):
            probe = threading.Thread(target=self._probe, name="readiness", daemon=True)
            probe.start()
            probe.join(LONGEST_WAIT)
            if probe.is_alive():
                self._latest = replace(self._latest, cannot_accept="slow")
        return self._latest

    def _probe(self) -> None:
        is_sending, rows, cause = False, 0, None
        try:
            with self._app.app_context():
                is_sending, rows = timed.is_anything_sending(), set_aside.count()
                _write_and_take_back()
        except Exception as error:
            log.warning("not_ready", exc_info=True)
            cause = _cause_of(error)
        self._latest = Finding(is_sending, rows, cause)
        self._fresh_until = time.monotonic() + FRESH_FOR
        self._probing.release()


@transaction()
def _write_and_take_back() -> None:
    if db.engine.dialect.name == "sqlite":
        name = "readiness".ljust(PROBE_BYTES // 2)  # stored twice: in the table and in its index
        run(insert(TimedRun).values(name=name, next_at=clock.now()))
        run(delete(TimedRun).filter_by(name=name))
    else:
        # A temporary table needs new room on the disk each time, and leaves nothing to vacuum.
        run(text("CREATE TEMP TABLE IF NOT EXISTS readiness (n int) ON COMMIT DELETE ROWS"))
        run(text("INSERT INTO readiness SELECT generate_series(1, :n)"), {"n": PROBE_BYTES // 32})


def _cause_of(error: Exception) -> Cause:
    original = getattr(error, "orig", None)
    code = getattr(original, "sqlite_errorname", None) or getattr(original, "sqlstate", None)
    return _CAUSES.get(code, "unavailable")
