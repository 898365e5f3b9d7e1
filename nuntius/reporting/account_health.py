"""An account's health, in words."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal, NamedTuple

from sqlalchemy import select

from nuntius.database import db
from nuntius.dispatch import health
from nuntius.dispatch.accounts import ProviderAccount
from nuntius.identity import twins


class Health(NamedTuple):
    label: str
    tone: Literal["good", "warn", "bad"]
    cause: str | None  # its last error, which a well account has got over
    at: datetime | None


def of(account: ProviderAccount) -> Health:
    """An account's health in a word. A pause comes first, as nothing changes until it ends."""
    error = (account.last_error, account.last_error_at)
    if account.paused:
        return Health("Paused", "warn", *error)
    if account.resting_since:
        return Health("Resting", "bad", *error)
    if account.unknown_streak:
        return Health("Failing", "warn", *error)
    return (
        Health("Slowed", "warn", *error)
        if health.is_slowed(account)
        else Health("Well", "good", *error)
    )


def clients_resting() -> Sequence[ProviderAccount]:
    """Clients' own accounts that are in use and resting, the longest first."""
    resting = select(ProviderAccount).where(
        ProviderAccount.organisation_id.is_not(None),
        twins.is_live(ProviderAccount.organisation_id),
        ProviderAccount.position.is_not(None),
        ProviderAccount.resting_since.is_not(None),
    )
    return db.session.scalars(resting.order_by(ProviderAccount.resting_since)).all()
