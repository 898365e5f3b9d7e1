"""An organisation's own SMTP account. While it is on, it carries one product's mail, or all."""

from typing import Annotated

from pydantic import Field

from nuntius.config import config
from nuntius.content.addresses import Address
from nuntius.database import db, release_connection, transaction
from nuntius.dispatch import accounts, credentials
from nuntius.dispatch.accounts import EVERY_PRODUCT, ProviderAccount
from nuntius.dispatch.credentials import Values
from nuntius.errors import Invalid, NotFound
from nuntius.fields import Input
from nuntius.identity import audit
from nuntius.identity.organisations import Organisation
from nuntius.mail import drivers, routes
from nuntius.providers import pretend, safe_http
from nuntius.providers.mail.contract import Tested

DRIVER = "smtp"
NAME = "own account"


class AccountChange(Input):
    """What is left out stays as it was. An empty setting is removed."""

    settings: dict[str, str] = Field(default_factory=dict, repr=False)
    from_address: Address | None = None
    active: bool | None = None
    per_second: Annotated[int, Field(ge=0, le=1_000_000)] | None = None  # 0 removes it


def of(organisation: Organisation, product_id: int = EVERY_PRODUCT) -> ProviderAccount | None:
    return accounts.of_client(routes.CHANNEL, organisation.id, product_id)


def change(
    organisation: Organisation, wanted: AccountChange, actor: str, product_id: int = EVERY_PRODUCT
) -> ProviderAccount:
    """Call it outside any transaction, as it resolves the host. A new account is switched on."""
    owner, public_id = (routes.CHANNEL, organisation.id, product_id), organisation.public_id
    values = _values_for(organisation, product_id, wanted.settings)
    if "host" in wanted.settings:
        _require_public("host", f"https://{values['host'].strip()}")
    if wanted.settings.get("token_url"):
        _require_public("token_url", values["token_url"].strip())
    with transaction():
        account = accounts.of_client(*owner)
        before = _described(account) if account else None
        if account is None and wanted.from_address is None:
            raise Invalid(("from_address", "Give the address that this account sends from."))
        accounts.open_for_client(*owner, name=NAME, driver=DRIVER, in_flight=routes.FEW_CONNECTIONS)
        account = accounts.of_client(*owner)
        assert account
        account.from_address = wanted.from_address or account.from_address
        if wanted.active is not None:
            account.position = 0 if wanted.active else None
        if wanted.per_second is not None:
            account.per_second = wanted.per_second or None
        credentials.save(account, values)
        after = _described(account) | {"settings_set": sorted(wanted.settings)}
        audit.record(actor, "mail_account.set", public_id, before=before, after=after)
    return account


def try_out(organisation: Organisation, given: Values, product_id: int = EVERY_PRODUCT) -> Tested:
    """Test the typed settings, merged over the saved ones. Nothing is saved or sent."""
    values = _values_for(organisation, product_id, given)
    if organisation.is_twin:
        return pretend.NOT_TRIED
    return drivers.try_out(DRIVER, values, is_own=True)


@transaction()
def remove(organisation: Organisation, actor: str, product_id: int = EVERY_PRODUCT) -> None:
    account = of(organisation, product_id)
    if account is None:
        raise NotFound(f"{organisation.public_id} has no SMTP account of its own.")
    audit.record(actor, "mail_account.removed", organisation.public_id, before=_described(account))
    db.session.delete(account)


def _values_for(organisation: Organisation, product_id: int, given: Values) -> Values:
    return drivers.merged(DRIVER, of(organisation, product_id), given)


def _require_public(setting: str, url: str) -> None:
    release_connection()  # no connection is kept while a name is resolved
    try:
        safe_http.check_url(url, allow_private=config().allow_private_urls)
    except safe_http.NotPublic as error:
        raise Invalid((setting, str(error))) from None


def _described(account: ProviderAccount) -> dict[str, object]:
    return {"active": account.active, "from_address": account.from_address}
