"""The address that staff give a provider, and the secret in it if the provider signs nothing.

The secret is sealed with the account's settings, so it lasts through a change of key. It is not
among the driver's fields, so nobody can type a weak one.
"""

import secrets

from nuntius.dispatch import credentials
from nuntius.dispatch.accounts import ProviderAccount
from nuntius.dispatch.credentials import Values
from nuntius.providers.sms import callbacks
from nuntius.providers.sms.contract import CALLBACK_SECRET
from nuntius.sms import providers

_SECRET_BYTES = 24


def has_secret(driver: str) -> bool:
    return providers.reports_by(driver) == "secret_address"


def secret_setting(account: ProviderAccount, *, renew: bool) -> Values:
    """The secret, as a setting to save. An existing one is kept, even after a disconnection."""
    if not has_secret(account.driver):
        return {}
    kept = None if renew else _saved_secret(account)
    return {CALLBACK_SECRET: kept or secrets.token_hex(_SECRET_BYTES)}


def shown(account: ProviderAccount, *, with_secret: bool = False) -> str | None:
    """None if the provider makes no callbacks."""
    match providers.reports_by(account.driver):
        case "callback":
            return providers.callback_url(account)
        case "secret_address":
            secret = _saved_secret(account) if with_secret else None
            return callbacks.address_with_secret(providers.callback_url(account), secret or "…")
        case _:
            return None


def _saved_secret(account: ProviderAccount) -> str | None:
    return credentials.readable(account.sealed_settings).get(CALLBACK_SECRET)
