"""From typed or stored settings to a mail driver."""

from urllib.parse import urlsplit

from pydantic import HttpUrl

from nuntius.config import THIS_MACHINE, config
from nuntius.database import release_connection
from nuntius.dispatch import credentials
from nuntius.dispatch.accounts import ProviderAccount
from nuntius.dispatch.credentials import Values
from nuntius.errors import NotFound
from nuntius.fields import checked
from nuntius.mail import routes
from nuntius.providers import deadline
from nuntius.providers.contract import Field, NoAnswer
from nuntius.providers.mail.contract import MailDriver, Surroundings, Tested
from nuntius.providers.mail.registry import DRIVERS
from nuntius.providers.settings import fields_in


def fields_of(driver: str) -> list[Field]:
    if driver not in DRIVERS:
        raise NotFound(DRIVERS.why_missing(driver))
    return fields_in(DRIVERS[driver].settings)


def merged(driver: str, account: ProviderAccount | None, given: Values) -> Values:
    """The typed settings, merged over the account's saved ones. Raises Invalid."""
    saved = credentials.readable(account.sealed_settings if account else None)
    values = credentials.merged(driver, fields_of(driver), saved, given)
    checked(DRIVERS[driver].settings, **values)
    return values


def without_secrets(account: ProviderAccount) -> Values:
    secrets = [field.name for field in fields_of(account.driver) if field.secret]
    saved = credentials.readable(account.sealed_settings)
    return {name: value for name, value in saved.items() if name not in secrets}


def of(account: ProviderAccount) -> MailDriver:
    """Raises NoAnswer if the mailer cannot be spoken to at all."""
    if account is routes.CATCHER:
        port = str(config().mail_catcher_port)
        return _load("smtp", {"host": "127.0.0.1", "port": port, "security": "none"})
    if account.driver not in DRIVERS:
        raise NoAnswer(DRIVERS.why_missing(account.driver))
    values = credentials.unseal(account.sealed_settings)
    return _load(account.driver, values, is_own=not account.is_shared)


def is_remote(account: ProviderAccount) -> bool:
    """False for a mailer whose e-mail stays on this machine, such as `log` or a local catcher."""
    if account is routes.CATCHER or account.is_pretend or not account.is_real:
        return False
    values = credentials.readable(account.sealed_settings)
    host = values.get("host") or urlsplit(values.get("base_url", "")).hostname
    return host not in THIS_MACHINE


def try_out(driver: str, values: Values, *, is_own: bool = False) -> Tested:
    """Call it outside any transaction. Records read before it must be read again."""
    release_connection()  # no connection is kept while a server is waited for
    with deadline.within(deadline.LONGEST_QUESTION):
        return _load(driver, values, is_own=is_own).test()


def _load(driver: str, values: Values, *, is_own: bool = False) -> MailDriver:
    public_only = is_own and not config().allow_private_urls
    surroundings = Surroundings(config().data_dir, _own_host(), public_only)
    return DRIVERS[driver](DRIVERS[driver].settings.model_validate(values), surroundings)


def _own_host() -> str:
    host = HttpUrl(config().base_url).host or "localhost"
    return f"[{host}]" if host.replace(".", "").isdigit() else host.replace("[", "[IPv6:")
