"""Text providers, and the sender names that each has approved."""

from typing import Literal

import click

from nuntius.cli.common import (
    NUMBER,
    Answer,
    Record,
    account_argument,
    actor,
    ask_for,
    client_named,
    client_option,
    fields,
    in_app,
    key_values,
)
from nuntius.cli.lazy import LazyCommands
from nuntius.dispatch.accounts import ProviderAccount
from nuntius.fields import checked
from nuntius.providers.contract import NoAnswer
from nuntius.sms import balance_check, callback_addresses, connecting, providers, sessions
from nuntius.sms.connecting import Connection
from nuntius.sms.destinations import route_changes, routes
from nuntius.sms.senders import sender_requests
from nuntius.sms.senders.sender_names import SenderName
from nuntius.sms.trials import records as trials

_ELSEWHERE = {"cost": "prices:cost", "export": "margin:export_texts", "try": "trials:try_provider"}

provider = click.Group("provider", LazyCommands(_ELSEWHERE), help="The text providers.")


def _shown(name: str, *, with_secret: bool = False) -> Record:
    account = providers.find(name)
    address = callback_addresses.shown(account, with_secret=with_secret)
    return _described(account) | {"callback_url": address}


def _described(account: ProviderAccount) -> dict[str, object]:
    current = routes.current()
    used_as = {"role": current.role_of(account.id), "routes": current.in_use[account.id]}
    limits = fields(account, "paused", "per_second", "in_flight", "group_size")
    return fields(account, "name", "driver") | used_as | limits


@provider.command("connect")
@click.argument("driver")
@click.option("--name", help="For a second account with one driver. The driver's own at first.")
@click.option("--set", "pairs", multiple=True, metavar="KEY=VALUE", help="A credential.")
@click.option("--base-url", help="In place of the provider's own address.")
@click.option("--per-second", type=NUMBER, help="The most requests in any second. 20 at first.")
@click.option("--in-flight", type=NUMBER, help="The most requests open at once. Usually 32.")
@click.option("--group-size", type=NUMBER, help="The most recipients in a request. 1 at first.")
@click.option("--new-callback-secret", is_flag=True, help="Replace the one in its address.")
@in_app
def connect(driver: str, name: str | None, pairs: tuple[str, ...], **limits: object) -> Answer:
    """Connect a provider, or update it. The first sends, and the first real one replaces log."""
    target, given = connecting.target(driver, name), key_values(pairs)
    given |= {each.name: ask_for(each) for each in target.missing_fields(given)}
    connecting.connect(target, checked(Connection, credentials=given, **limits), actor())
    if providers.find(target.name).awaits_sender_name:
        click.echo(f"Texts wait until you run: nuntius sender {target.name} NAME", err=True)
    return _shown(target.name, with_secret=True)


@provider.command("disconnect")
@account_argument
@in_app
def disconnect(name: str) -> Answer:
    """Remove an account that no route uses. Its texts still take reports."""
    connecting.disconnect(name, actor())
    return f"{name} is disconnected."


@provider.command("test")
@account_argument
@in_app
def test_provider(name: str) -> Answer:
    """Try an account's credentials, and read any balance. No text is sent."""
    try:
        balance = balance_check.try_saved(name)
    except NoAnswer as error:
        raise click.ClickException(str(error)) from None
    return {"works": True, "balance": balance and f"{balance.amount} {balance.unit}"}


@provider.command("use")
@account_argument
@in_app
def use(name: str) -> Answer:
    """Make this the provider that sends."""
    route_changes.give_role(name, "sending", actor())
    return _shown(name)


@provider.command("standby")
@account_argument
@click.option("--off", is_flag=True, help="It is the standby no longer.")
@in_app
def standby(name: str, off: bool) -> Answer:
    """Make this the provider that sends while the first is rested."""
    route_changes.give_role(name, None if off else "standby", actor())
    return _shown(name)


@provider.command("pause")
@account_argument
@in_app
def pause(name: str) -> Answer:
    """Hand this provider nothing more. Texts wait."""
    connecting.pause(name, True, actor())
    return _shown(name)


@provider.command("resume")
@account_argument
@in_app
def resume(name: str) -> Answer:
    """End a pause or a rest."""
    connecting.pause(name, False, actor())
    return _shown(name)


@provider.command("list")
@in_app
def list_providers() -> Answer:
    """Show each provider and how it is doing."""
    health = ("balance", "balance_unit", "last_report_at", "resting_since", "last_error")
    accounts = list(providers.connected().values())
    passes = trials.last_passes(accounts)
    return [
        _described(it)
        | fields(it, *health)
        | {"link_up_since": sessions.up_since(it)}
        | _passed(passes.get(it.name))
        for it in accounts
    ]


def _passed(last: trials.LastPass | None) -> dict[str, object]:
    return {
        "last_passed_at": last and last.trial.finished_at,
        "changed_since": last and not last.is_current,
    }


@click.command("sender")
@click.argument("account")
@click.argument("name")
@client_option
@click.option("--submitted", is_flag=True, help="It has been sent to the provider, no more.")
@click.option("--refused", metavar="REASON", help="The provider has refused it.")
@in_app
def sender(
    account: str, name: str, client: str | None, submitted: bool, refused: str | None
) -> Answer:
    """Record a name that a provider has approved: the company's, or a client's."""
    if submitted and refused is not None:
        raise click.UsageError("Give --submitted or --refused, not both.")
    state: Literal["submitted", "registered", "refused"] = "registered"
    if submitted or refused is not None:
        state = "submitted" if submitted else "refused"
    return _name_shown(
        sender_requests.enter(account, name, client_named(client), state, actor(), refused)
    )


@click.command("senders")
@in_app
def list_senders() -> Answer:
    """List the sender names in use, asked for or refused."""
    return [_name_shown(each) for each in sender_requests.every()]


def _name_shown(record: SenderName) -> Record:
    return {"client": record.organisation and record.organisation.public_id} | fields(
        record, "provider", "name", "state", "requested_by", "submitted_at", "decided_at", "reason"
    )
