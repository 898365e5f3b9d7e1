"""The text providers that the Service has connected."""

import json
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

from sqlalchemy import CheckConstraint, select
from sqlalchemy.orm import Mapped, mapped_column

from nuntius.config import config
from nuntius.database import Base, db
from nuntius.database.direct import as_time
from nuntius.database.read_cache import SeldomChanging
from nuntius.errors import NotFound
from nuntius.providers.sms import driver_class
from nuntius.providers.sms.contract import Account, NoAnswer, TextDriver
from nuntius.providers.sms.registry import DRIVERS
from nuntius.vault import Unreadable, Vault, vault

Role = Literal["sending", "standby"]


class Provider(Base):
    __tablename__ = "providers"
    __table_args__ = (CheckConstraint("per_second > 0 AND in_flight > 0", name="can_send"),)

    driver: Mapped[str] = mapped_column(primary_key=True)
    sealed_credentials: Mapped[str]
    base_url: Mapped[str | None]
    per_second: Mapped[int]
    in_flight: Mapped[int]
    group_size: Mapped[int] = mapped_column(server_default="1")
    role: Mapped[Role | None] = mapped_column(unique=True)
    paused: Mapped[bool]

    unknown_streak: Mapped[int]
    rests: Mapped[int]  # in a row
    resting_since: Mapped[datetime | None]
    resting_until: Mapped[datetime | None]  # then one text may test it
    last_error: Mapped[str | None]
    last_error_at: Mapped[datetime | None]
    last_report_at: Mapped[datetime | None]
    balance: Mapped[str | None]
    balance_unit: Mapped[str | None]
    balance_at: Mapped[datetime | None]

    @property
    def callback_url(self) -> str:
        return f"{config().base_url}/v1/notify/report/{self.driver}"

    def credentials(self) -> dict[str, str]:
        return dict(json.loads(vault().open(self.sealed_credentials)))

    def load_driver(self) -> TextDriver:
        """Raises NoAnswer if the provider cannot be spoken to at all."""
        try:
            saved = (self.driver, self.sealed_credentials, self.base_url)
            return _built(*saved, vault(), config().data_dir)
        except Unreadable:
            raise NoAnswer("Its credentials are under a secret key that is not listed.") from None
        except (KeyError, ImportError):
            raise NoAnswer("Its driver is not installed, or cannot be imported.") from None


@lru_cache(maxsize=16)
def _built(driver: str, sealed: str, base_url: str | None, keys: Vault, folder: Path) -> TextDriver:
    """Once, and not for every turn and report."""
    return driver_class(driver)(Account(json.loads(keys.open(sealed)), folder, base_url))


_EVERY = select(Provider).order_by(Provider.driver)


def connected() -> dict[str, Provider]:
    return {provider.driver: provider for provider in db.session.scalars(_EVERY)}


_COLUMNS = [column.name for column in Provider.__table__.columns]
_TIMES = [name for name in _COLUMNS if name.endswith(("_at", "_since", "_until"))]
_ROWS = SeldomChanging(f"SELECT {', '.join(_COLUMNS)} FROM providers")


def as_they_stand() -> dict[str, Provider]:
    """Read afresh, at a tenth of the cost of `connected`. They are shared, so change none."""
    return {row[0]: _copy_of(tuple(row)) for row in _ROWS.run({})}


@lru_cache(maxsize=16)
def _copy_of(row: tuple[Any, ...]) -> Provider:
    stored = dict(zip(_COLUMNS, row, strict=True))
    return Provider(**stored | {name: as_time(stored[name]) for name in _TIMES})


def in_role(role: Role, among: dict[str, Provider]) -> Provider | None:
    return next((provider for provider in among.values() if provider.role == role), None)


def require_driver(driver: str) -> None:
    if driver not in DRIVERS:
        raise NotFound(DRIVERS.why_missing(driver))


def find(driver: str) -> Provider:
    if provider := db.session.get(Provider, driver):
        return provider
    raise NotFound(f"The provider {driver} is not connected.")
