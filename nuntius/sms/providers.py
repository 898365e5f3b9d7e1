"""The text providers that the Service has connected, and their drivers."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import cast

from nuntius.config import config
from nuntius.dispatch import accounts, credentials
from nuntius.dispatch.accounts import ProviderAccount
from nuntius.errors import NotFound
from nuntius.providers.sms.contract import (
    Account,
    Acknowledgement,
    NoAnswer,
    ReportsBy,
    SessionDriver,
    TextDriver,
)
from nuntius.providers.sms.registry import DRIVERS
from nuntius.vault import Vault, vault

CHANNEL = "sms"


def ever_connected() -> dict[str, ProviderAccount]:
    """By name. One that has been disconnected still takes its texts' reports."""
    return {it.name: it for it in sorted(accounts.of_service(CHANNEL), key=lambda it: it.name)}


def connected() -> dict[str, ProviderAccount]:
    return {name: it for name, it in ever_connected().items() if it.is_connected}


def as_they_stand() -> dict[str, ProviderAccount]:
    """Snapshots of every account ever connected, by name, for the busy paths. Never change one."""
    return {account.name: account for account in accounts.shared_snapshots(CHANNEL)}


def as_stored(typed: str) -> str:
    """An account's name, however it was typed."""
    return typed if typed in DRIVERS else typed.strip().lower()


def find(name: str) -> ProviderAccount:
    if account := connected().get(as_stored(name)):
        return account
    raise NotFound(f"The provider {name} is not connected.")


def with_ids(ids: Sequence[int]) -> list[ProviderAccount]:
    by_id = {account.id: account for account in accounts.of_service(CHANNEL)}
    return [by_id[id_] for id_ in ids]


def has_had_a_real_one() -> bool:
    return any(account.is_real for account in accounts.of_service(CHANNEL))


def names_of_logs() -> set[str]:
    return {name for name, account in as_they_stand().items() if not account.is_real}


def has_a_session(driver: str) -> bool:
    return driver in DRIVERS and issubclass(DRIVERS[driver], SessionDriver)


def takes_replies(driver: str) -> bool:
    return getattr(DRIVERS.get(driver), "takes_replies", False)


def acknowledgement(account: str) -> Acknowledgement | None:
    return getattr(DRIVERS.get(as_they_stand()[account].driver), "acknowledgement", None)


def reports_by(driver: str) -> ReportsBy:
    return cast(ReportsBy, getattr(DRIVERS.get(driver), "reports_by", "callback"))


def callback_url(account: ProviderAccount) -> str:
    return f"{config().base_url}/v1/notify/report/{account.name}"


def load_driver(account: ProviderAccount) -> TextDriver | SessionDriver:
    """Raises NoAnswer if the provider cannot be spoken to at all."""
    if account.driver not in DRIVERS:
        raise NoAnswer(DRIVERS.why_missing(account.driver))
    if not account.is_connected and account.sealed_settings is None:
        raise NoAnswer("It was disconnected, and its settings have been purged.")
    saved = (account.driver, account.sealed_settings, account.base_url)
    return _built(*saved, vault(), config().data_dir)


@lru_cache(maxsize=64)
def _built(
    driver: str, sealed: str | None, base_url: str | None, keys: Vault, folder: Path
) -> TextDriver | SessionDriver:
    """Cached, so that a report builds no driver. `keys` only keeps each app's cache apart."""
    return DRIVERS[driver](Account(credentials.unseal(sealed), folder, base_url))
