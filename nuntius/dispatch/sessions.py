"""An account's session is open in one process: the one that holds the account's lease."""

import time
from functools import partial

from flask import current_app

from nuntius.database import after_commit
from nuntius.dispatch import health
from nuntius.dispatch.accounts import ProviderAccount
from nuntius.providers.contract import Session, SessionStatus

# In seconds.
STEADY_GAP = 1.0  # between turns with nothing to send, to notice a dropped link or new settings
CHANGING_GAP = 0.05
LONGEST_CHANGE = 2.0  # then the account rests, so that its messages can go by another
ADRIFT_AFTER = 10.0  # with no turn. By then another process may have the lease.

_SLOW_TO_OPEN = SessionStatus("down", "Its link is taking a long time to come up.")


class SessionKeeper:
    """Many providers allow one link at a time, so a session opens only once the last is closed."""

    def __init__(self, account_id: int) -> None:
        self.session: Session | None = None
        self.kept_at = 0.0
        self._account_id = account_id
        self._changing_since: float | None = None

    def keep(self, account: ProviderAccount, wanted: Session | None, *, is_in_use: bool) -> bool:
        """Inside a turn that holds the lease. True if messages may be handed over."""
        now = self.kept_at = time.monotonic()
        if self.session is not wanted and not is_in_use and self.close() and wanted:
            after_commit(partial(self._open, wanted))
        status = wanted.status if wanted else SessionStatus("closed")
        if self.session is wanted and status.state != "opening":
            self._changing_since = None
        else:
            self._changing_since = self._changing_since or now
            is_slow = wanted and now > self._changing_since + LONGEST_CHANGE
            status = _SLOW_TO_OPEN if is_slow else SessionStatus("opening")
        health.note_session(account, status)
        return self._changing_since is None

    def next_turn_in(self, planned: float | None) -> float | None:
        """The planned wait, cut short while there is a session. Regular turns keep the lease."""
        if not (self.session or self._changing_since):
            return planned
        gap = CHANGING_GAP if self._changing_since else STEADY_GAP
        return gap if planned is None else min(planned, gap)

    def close(self) -> bool:
        """False until it has closed."""
        if self.session:
            self.session.close()
            if self.session.status.state == "closed":
                self.session = None
                _keepers().pop(self._account_id, None)
        return self.session is None

    def _open(self, session: Session) -> None:
        session.open()
        self.session, _keepers()[self._account_id] = session, self


def open_here(account_id: int) -> Session | None:
    keeper = _keepers().get(account_id)
    return keeper.session if keeper else None


def close_those_adrift() -> None:
    """Close sessions whose lease may be lost. This needs no database, which may be the cause."""
    for keeper in list(_keepers().values()):
        if (session := keeper.session) and time.monotonic() > keeper.kept_at + ADRIFT_AFTER:
            session.close()


def _keepers() -> dict[int, SessionKeeper]:
    """This process's keepers that have a session, by their account's ID."""
    found: dict[int, SessionKeeper] = current_app.extensions.setdefault("session_keepers", {})
    return found
