"""Asking a provider for its balance, which also tries its credentials. No text is sent."""

from nuntius import clock
from nuntius.config import config
from nuntius.database import db, transaction
from nuntius.logs import log
from nuntius.providers import deadline
from nuntius.providers.sms.contract import Account, Balance, NoAnswer, TextDriver
from nuntius.providers.sms.registry import DRIVERS
from nuntius.sms import connecting, providers
from nuntius.sms.connecting import Connection


def try_typed(driver: str, connection: Connection) -> Balance | None:
    """Credentials as typed, over those saved. Nothing is kept. Raises NoAnswer."""
    credentials = connecting.credentials_for(driver, connection)
    db.session.close()  # no connection waits on a provider
    account = Account(credentials, config().data_dir, connection.base_url or None)
    return _balance_at(DRIVERS[driver](account))


def try_saved(driver: str) -> Balance | None:
    """And note the balance. Raises NoAnswer."""
    loaded = providers.load_driver(providers.find(driver))
    db.session.close()
    if balance := _balance_at(loaded):
        with transaction():
            provider = providers.find(driver)
            provider.balance, provider.balance_unit = str(balance.amount), balance.unit
            provider.balance_at = clock.now()
    return balance


@deadline.within(deadline.LONGEST_QUESTION)
def _balance_at(driver: TextDriver) -> Balance | None:
    return driver.balance()


def note_balances() -> None:
    for driver in providers.connected():
        try:
            try_saved(driver)
        except NoAnswer as error:
            log.warning("balance_unread", provider=driver, cause=str(error))
