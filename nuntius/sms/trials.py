"""Trying a provider's credentials by asking for its balance. No text is sent."""

from collections.abc import Mapping
from contextlib import suppress

from nuntius import clock
from nuntius.config import config
from nuntius.database import db, transaction
from nuntius.errors import refuse_any
from nuntius.providers.sms import driver_class
from nuntius.providers.sms.contract import Account, Balance
from nuntius.sms import connecting, providers
from nuntius.sms.connecting import Connection
from nuntius.vault import Unreadable


def try_typed(driver: str, connection: Connection) -> Balance | None:
    """Credentials as typed, over those saved. Nothing is kept. Raises NoAnswer."""
    missing = connecting.missing_fields(driver, connection.credentials)
    refuse_any((each.name, f"{driver} needs it.") for each in missing)
    typed = {**saved_credentials(driver), **connection.credentials}
    credentials = {name: value for name, value in typed.items() if value}
    db.session.close()  # no connection waits on a provider
    account = Account(credentials, config().data_dir, connection.base_url or None)
    return driver_class(driver)(account).balance()


def try_saved(driver: str) -> Balance | None:
    """And note the balance. Raises NoAnswer."""
    loaded = providers.find(driver).load_driver()
    db.session.close()
    if balance := loaded.balance():
        with transaction():
            provider = providers.find(driver)
            provider.balance, provider.balance_unit = str(balance.amount), balance.unit
            provider.balance_at = clock.now()
    return balance


def saved_credentials(driver: str) -> Mapping[str, str]:
    with suppress(KeyError, Unreadable):
        return providers.connected()[driver].credentials()
    return {}
