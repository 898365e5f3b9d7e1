"""The text providers that the Service has connected, and their drivers."""

from functools import lru_cache
from pathlib import Path
from typing import Literal

from nuntius.config import config
from nuntius.dispatch import accounts, credentials
from nuntius.dispatch.accounts import ProviderAccount
from nuntius.errors import NotFound
from nuntius.providers.sms.contract import Account, NoAnswer, TextDriver
from nuntius.providers.sms.registry import DRIVERS
from nuntius.vault import Vault, vault

CHANNEL = "sms"

Role = Literal["sending", "standby"]
ROLES: tuple[Role, ...] = ("sending", "standby")  # by an account's position


def connected() -> dict[str, ProviderAccount]:
    return {it.name: it for it in sorted(accounts.of_service(CHANNEL), key=lambda it: it.name)}


def as_they_stand() -> dict[str, ProviderAccount]:
    """Snapshots, for the busy paths. Change none."""
    return {account.name: account for account in accounts.shared_snapshots(CHANNEL)}


def find(name: str) -> ProviderAccount:
    if account := accounts.named(CHANNEL, name):
        return account
    raise NotFound(f"The provider {name} is not connected.")


def role_of(account: ProviderAccount) -> Role | None:
    return None if account.position is None else ROLES[account.position]


def in_role(role: Role, among: dict[str, ProviderAccount]) -> ProviderAccount | None:
    return next((account for account in among.values() if role_of(account) == role), None)


def callback_url(account: ProviderAccount) -> str:
    return f"{config().base_url}/v1/notify/report/{account.name}"


def require_driver(driver: str) -> None:
    if driver not in DRIVERS:
        raise NotFound(DRIVERS.why_missing(driver))


def load_driver(account: ProviderAccount) -> TextDriver:
    """Raises NoAnswer if the provider cannot be spoken to at all."""
    if account.driver not in DRIVERS:
        raise NoAnswer(DRIVERS.why_missing(account.driver))
    saved = (account.driver, account.sealed_settings, account.base_url)
    return _built(*saved, vault(), config().data_dir)


@lru_cache(maxsize=16)
def _built(
    driver: str, sealed: str | None, base_url: str | None, keys: Vault, folder: Path
) -> TextDriver:
    """Once, and not for every report. `keys` is here so that each app has its own."""
    return DRIVERS[driver](Account(credentials.unseal(sealed), folder, base_url))
