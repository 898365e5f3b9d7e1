"""Trying an account's credentials, by asking for its balance or by its session. No text is sent."""

from functools import partial

from nuntius import clock
from nuntius.config import config
from nuntius.database import release_connection, transaction
from nuntius.dispatch import health
from nuntius.logs import log
from nuntius.providers import deadline
from nuntius.providers.sms.contract import Account, Balance, NoAnswer, SessionDriver, TextDriver
from nuntius.providers.sms.registry import DRIVERS
from nuntius.sms import providers, sessions
from nuntius.sms.connecting import Connection, Target


def try_typed(target: Target, connection: Connection) -> Balance | None:
    """Test typed credentials, laid over the saved ones, without storing them. Raises NoAnswer."""
    typed = (target.credentials_for(connection), connection.base_url or None)
    saved = providers.connected().get(target.name)
    if saved and typed == (target.saved_credentials, saved.base_url):
        return try_saved(target.name)
    release_connection()  # no connection waits on a provider
    driver = DRIVERS[target.driver](Account(typed[0], config().data_dir, typed[1]))
    if isinstance(driver, SessionDriver):
        driver.test()
    return _balance_at(driver)


def try_saved(name: str) -> Balance | None:
    """Test the saved credentials, and update the account's health. Raises NoAnswer."""
    provider = providers.find(name)
    note = partial(health.note_connection_test, provider.id, provider.sealed_settings)
    try:
        sessions.test(provider)
        balance = note_balance(name)
    except NoAnswer as error:
        note(str(error))
        raise
    note(None)
    return balance


def note_balance(name: str) -> Balance | None:
    """The account's health stays as it is. Raises NoAnswer."""
    loaded = providers.load_driver(providers.find(name))
    release_connection()
    if balance := _balance_at(loaded):
        with transaction():
            provider = providers.find(name)
            provider.balance, provider.balance_unit = str(balance.amount), balance.unit
            provider.balance_at = clock.now()
    return balance


@deadline.within(deadline.LONGEST_QUESTION)
def _balance_at(driver: TextDriver | SessionDriver) -> Balance | None:
    return driver.balance()


def note_balances() -> None:
    for name in providers.connected():
        try:
            note_balance(name)
        except NoAnswer as error:
            log.warning("balance_unread", provider=name, cause=str(error))
