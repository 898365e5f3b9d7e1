"""An organisation's own account for a channel. It is encrypted, and its secrets never shown."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from pydantic import Field

from nuntius.config import config
from nuntius.database import release_connection, transaction
from nuntius.dispatch import accounts, credentials
from nuntius.dispatch.accounts import ProviderAccount
from nuntius.dispatch.credentials import Values
from nuntius.errors import Invalid
from nuntius.fields import Input, NumbersAsText, Words, checked
from nuntius.identity import audit
from nuntius.mail import drivers, routes
from nuntius.mail import own_accounts as smtp
from nuntius.notifications import contacts, switches
from nuntius.notifications.channels import Channel
from nuntius.notifications.owners import Owner
from nuntius.providers import contract, deadline, pretend
from nuntius.providers.channels.contract import ChannelDriver
from nuntius.providers.mail.contract import Tested
from nuntius.providers.settings import fields_in

_FROM = contract.Field("from_address", required=True, secret=False)
IN_FLIGHT = 8

Account = Annotated[dict[str, Annotated[Words, NumbersAsText]], Field(max_length=20)]


class ChannelChange(Input):
    """What is left out stays as it was."""

    active: bool | None = None
    account: Account | None = Field(
        None,
        repr=False,
        description="The organisation's own. An empty value removes one, and null the account.",
    )


def fields_of(channel: Channel) -> list[contract.Field]:
    if channel.name == "email":
        return [_FROM, *drivers.fields_of(smtp.DRIVER)]
    return fields_in(channel.driver.settings) if channel.driver else []


def saved(owner: Owner, channel: Channel) -> Values:
    account = accounts.of_client(_stored_as(channel.name), *owner)
    values = credentials.readable(account.sealed_settings if account else None)
    if account and account.from_address:
        return {**values, "from_address": account.from_address}
    return values


def in_use(owner: Owner, channel: str) -> ProviderAccount | None:
    """A snapshot. For e-mail it may be the account that carries all of the organisation's."""
    return accounts.OwnAccounts(_stored_as(channel), [owner.organisation_id]).of(*owner)


def _stored_as(channel: str) -> str:
    return routes.CHANNEL if channel == "email" else channel


def open_unless_there(owner: Owner, channel: str) -> None:
    if in_use(owner, channel) is None:
        accounts.open_for_client(channel, *owner, name=channel, driver=channel, in_flight=IN_FLIGHT)


def driver_with(channel: Channel, values: Values) -> ChannelDriver:
    """Raises Invalid if the values do not make an account."""
    assert channel.driver, "Nuntius carries this channel itself."
    account = checked(channel.driver.settings, **values)
    return channel.driver(account, allow_private=config().allow_private_urls)


def change(owner: Owner, channel: Channel, wanted: ChannelChange, actor: str) -> None:
    """Call it outside any transaction, as it resolves hosts."""
    if wanted.account:
        with _under_account():
            _save(owner, channel, wanted.account, actor)
    elif wanted.account is None and "account" in wanted.model_fields_set:
        _remove(owner, channel, actor)
    if wanted.active is not None:
        switches.turn(owner, channel.name, wanted.active, actor)


def try_out(owner: Owner, channel: Channel, given: Values) -> Tested:
    """Try values as typed, over those saved. Nothing is saved."""
    if not fields_of(channel):
        raise Invalid(("channel", f"{channel.label} has no account to try."))
    with _under_account():
        values = _merged(owner, channel, given)
        if channel.name == "email":
            return smtp.try_out(owner.organisation, _smtp_change(given).settings, owner.product_id)
        driver = driver_with(channel, values)
    if owner.is_test:
        return pretend.NOT_TRIED
    release_connection()  # no connection is kept while a server is waited for
    with deadline.within(deadline.LONGEST_QUESTION):
        return driver.test()


def _save(owner: Owner, channel: Channel, given: Values, actor: str) -> None:
    values = _merged(owner, channel, given)
    if channel.name == "email":
        smtp.change(owner.organisation, _smtp_change(given), actor, owner.product_id)
        return
    driver_with(channel, values)
    for name, value in given.items():
        if name.endswith("url") and value.strip():
            contacts.require_public(values[name], name)
    with transaction():
        switches.locked(owner, channel.name)  # which makes the address that statuses come to
        open_unless_there(owner, channel.name)
        account = accounts.of_client(channel.name, *owner)
        assert account
        credentials.save(account, values)
        after = owner.described(channel=channel.name, settings_set=sorted(given))
        audit.record(actor, "channel_account.set", owner.organisation.public_id, after=after)


@transaction()
def _remove(owner: Owner, channel: Channel, actor: str) -> None:
    if channel.name == "email":
        if smtp.of(owner.organisation, owner.product_id):
            smtp.remove(owner.organisation, actor, owner.product_id)
    elif (account := accounts.of_client(channel.name, *owner)) and account.sealed_settings:
        switches.locked(owner, channel.name)
        credentials.save(account, None)
        before = owner.described(channel=channel.name)
        audit.record(actor, "channel_account.removed", owner.organisation.public_id, before=before)


def _merged(owner: Owner, channel: Channel, given: Values) -> Values:
    typed = {name: each if name == "password" else each.strip() for name, each in given.items()}
    return credentials.merged(channel.label, fields_of(channel), saved(owner, channel), typed)


def _smtp_change(given: Values) -> smtp.AccountChange:
    settings = {name: each for name, each in given.items() if name != "from_address"}
    return checked(smtp.AccountChange, settings=settings, from_address=given.get("from_address"))


@contextmanager
def _under_account() -> Iterator[None]:
    try:
        yield
    except Invalid as error:
        places = (
            (f"account.{place}".removesuffix(".input"), said) for place, said in error.problems
        )
        raise Invalid(*places) from None
