"""An organisation's own SMTP account. While it is on, it carries one product's mail, or all."""

from datetime import datetime

from pydantic import Field
from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from nuntius import clock
from nuntius.config import config
from nuntius.content.addresses import Address
from nuntius.database import Base, db, transaction
from nuntius.errors import Invalid, NotFound
from nuntius.fields import Input
from nuntius.identity import audit
from nuntius.identity.organisations import Organisation
from nuntius.mail import drivers
from nuntius.mail.drivers import Values
from nuntius.providers import safe_http
from nuntius.providers.mail.contract import Tested

DRIVER = "smtp"
EVERY_PRODUCT = -1


class OwnAccount(Base):
    __tablename__ = "own_mail_accounts"

    organisation_id: Mapped[int] = mapped_column(ForeignKey(Organisation.id), primary_key=True)
    # Or EVERY_PRODUCT, or NO_PRODUCT for the organisation's own servers.
    product_id: Mapped[int] = mapped_column(primary_key=True)
    active: Mapped[bool]
    from_address: Mapped[str]
    sealed_settings: Mapped[str]
    changed_at: Mapped[datetime]


class AccountChange(Input):
    """What is left out stays as it was. An empty setting is removed."""

    settings: dict[str, str] = Field(default_factory=dict, repr=False)
    from_address: Address | None = None
    active: bool | None = None


def of(organisation: Organisation, product_id: int = EVERY_PRODUCT) -> OwnAccount | None:
    return db.session.get(OwnAccount, (organisation.id, product_id))


def change(
    organisation: Organisation, wanted: AccountChange, actor: str, product_id: int = EVERY_PRODUCT
) -> OwnAccount:
    """Call it outside any transaction, as it resolves the host. A new account is switched on."""
    organisation_id, public_id = organisation.id, organisation.public_id
    values = _values_for(organisation, product_id, wanted.settings)
    if "host" in wanted.settings:
        _require_public(values["host"].strip())
    with transaction():
        # Two first changes at once would both insert.
        db.session.get_one(Organisation, organisation_id, with_for_update={"key_share": True})
        account = db.session.get(OwnAccount, (organisation_id, product_id))
        before = _described(account) if account else None
        if account is None and wanted.from_address is None:
            raise Invalid(("from_address", "Give the address that this account sends from."))
        account = account or OwnAccount(
            organisation_id=organisation_id, product_id=product_id, active=True
        )
        for name, value in wanted.model_dump(exclude={"settings"}, exclude_none=True).items():
            setattr(account, name, value)
        account.sealed_settings, account.changed_at = drivers.seal(values), clock.now()
        db.session.add(account)
        after = _described(account) | {"settings_set": sorted(wanted.settings)}
        audit.record(actor, "mail_account.set", public_id, before=before, after=after)
    return account


def try_out(organisation: Organisation, given: Values, product_id: int = EVERY_PRODUCT) -> Tested:
    """Try values as typed, over those saved. Nothing is saved or sent."""
    values = _values_for(organisation, product_id, given)
    return drivers.try_out(DRIVER, values, public_only=not config().allow_private_urls)


@transaction()
def remove(organisation: Organisation, actor: str, product_id: int = EVERY_PRODUCT) -> None:
    account = of(organisation, product_id)
    if account is None:
        raise NotFound(f"{organisation.public_id} has no SMTP account of its own.")
    audit.record(actor, "mail_account.removed", organisation.public_id, before=_described(account))
    db.session.delete(account)


def _values_for(organisation: Organisation, product_id: int, given: Values) -> Values:
    account = of(organisation, product_id)
    return drivers.merged(DRIVER, account.sealed_settings if account else None, given)


def _require_public(host: str) -> None:
    db.session.close()  # no connection is kept while a name is resolved
    try:
        safe_http.check_url(f"https://{host}", allow_private=config().allow_private_urls)
    except safe_http.NotPublic as error:
        raise Invalid(("host", str(error))) from None


def _described(account: OwnAccount) -> dict[str, object]:
    return {"active": account.active, "from_address": account.from_address}
