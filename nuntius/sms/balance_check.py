"""Asking a provider for its balance, which also tries its credentials. No text is sent."""

from nuntius import clock
from nuntius.config import config
from nuntius.database import db, transaction
from nuntius.errors import refuse_any
from nuntius.logs import log
from nuntius.providers.sms import driver_class
from nuntius.providers.sms.contract import Account, Balance, NoAnswer
from nuntius.sms import connecting, providers
from nuntius.sms.connecting import Connection


def try_typed(driver: str, connection: Connection) -> Balance | None:
    """Credentials as typed, over those saved. Nothing is kept. Raises NoAnswer."""
    missing = connecting.missing_fields(driver, connection.credentials)
    refuse_any((each.name, f"{driver} needs it.") for each in missing)
    credentials = connecting.over_those_saved(driver, connection.credentials)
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


def note_balances() -> None:
    for driver in providers.connected():
        try:
            try_saved(driver)
        except NoAnswer as error:
            log.warning("balance_unread", provider=driver, cause=str(error))
