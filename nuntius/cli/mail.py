"""Mailers, organisations' own SMTP accounts, and what has become of e-mails."""

from functools import partial
from itertools import islice

import click

from nuntius.cli.common import (
    NUMBER,
    Answer,
    Record,
    actor,
    count_option,
    fields,
    in_app,
    key_values,
    test_option,
)
from nuntius.dispatch import quotas
from nuntius.dispatch.accounts import ProviderAccount
from nuntius.errors import Invalid
from nuntius.fields import checked
from nuntius.identity import organisations
from nuntius.mail import connecting, drivers, mailers, own_accounts, own_mail, routes
from nuntius.providers.mail.contract import Tested
from nuntius.reporting import email_log
from nuntius.reporting.scope import Scope
from nuntius.web.exports import every

mailer = click.Group("mailer", help="The chain of mailers that e-mail leaves by.")
own_smtp = click.Group("own-smtp", help="An organisation's own SMTP account.")
set_option = click.option("--set", "pairs", multiple=True, metavar="KEY=VALUE", help="A setting.")


def _mailer_shown(record: ProviderAccount) -> Record:
    limits = ("per_second", "in_flight", "monthly_quota", "month_starts_on")
    used = {"used_this_month": quotas.used_this_month(record)}
    health = fields(record, "resting_since", "last_error")
    in_use = {"in_use": record in routes.in_use(mailers.in_order())}
    return fields(record, "name", "driver") | in_use | fields(record, *limits) | used | health


def _outcome(tested: Tested) -> Answer:
    if not tested.works:
        raise Invalid(("connection", "".join(filter(str.isprintable, tested.said))))
    return vars(tested)


@mailer.command("connect")
@click.argument("driver")
@click.argument("name")
@set_option
@click.option("--per-second", type=NUMBER, help="The most letters in any second; 0 for no limit.")
@click.option("--in-flight", type=NUMBER, help="The most connections at once. 16 at first.")
@click.option("--monthly-quota", type=NUMBER, help="Past it, other mailers go first; 0 for none.")
@click.option("--month-starts-on", type=NUMBER, help="The day that its quota is renewed.")
@in_app
def connect(driver: str, pairs: tuple[str, ...], **given: object) -> Answer:
    """Add a mailer to the end of the chain, or update the one with that name."""
    connection = checked(connecting.Connection, settings=key_values(pairs), **given)
    return _mailer_shown(connecting.connect(driver, connection, actor()))


@mailer.command("test")
@click.argument("driver")
@click.argument("name", required=False)
@set_option
@in_app
def try_mailer(driver: str, name: str | None, pairs: tuple[str, ...]) -> Answer:
    """Try settings as typed, over those of the mailer NAME. Nothing is saved or sent."""
    saved = mailers.find(name).name if name else None
    return _outcome(connecting.try_out(driver, key_values(pairs), saved))


@mailer.command("try")
@click.argument("address")
@in_app
def try_chain(address: str) -> Answer:
    """Queue a trial e-mail from `mail.from`, to go through the chain."""
    if obstacle := own_mail.why_not():
        raise click.ClickException(obstacle)
    body = "This is a trial. Since you can read it, e-mail is **working**."
    email = own_mail.send([address], "A trial e-mail", body, actor=actor())
    return fields(email, "public_id", "status")


@mailer.command("list")
@in_app
def list_mailers() -> Answer:
    """Show the chain in order."""
    return [_mailer_shown(each) for each in mailers.in_order()]


@mailer.command("order")
@click.argument("names", nargs=-1, required=True)
@in_app
def order(names: tuple[str, ...]) -> Answer:
    """Put these mailers first, in this order."""
    connecting.put_first(names, actor())
    return [_mailer_shown(each) for each in mailers.in_order()]


@mailer.command("remove")
@click.argument("name")
@in_app
def remove_mailer(name: str) -> Answer:
    """Take a mailer out of the chain. What was waiting for it goes to the others."""
    connecting.remove(name, actor())
    return f"Removed {name}."


@click.command("emails")
@count_option
@test_option
@in_app
def list_emails(count: int, is_test: bool) -> Answer:
    """Show what has become of the latest e-mails, a line for each recipient."""
    pages = partial(email_log.whole_emails, Scope(is_test=is_test))
    shown = ("address", "state", "mailer", "reason", "detail", "at")
    return [
        {"email": email.public_id} | fields(recipient, *shown)
        for email in islice(every(pages), count)
        for recipient in email.recipients
    ]


@own_smtp.command("set")
@click.argument("org")
@set_option
@click.option("--from", "from_address", metavar="ADDRESS", help="What it sends from.")
@click.option("--per-second", type=NUMBER, help="The most letters in any second; 0 for no limit.")
@click.option("--on/--off", "active", default=None, help="A new account is on.")
@in_app
def set_account(org: str, pairs: tuple[str, ...], **given: object) -> Answer:
    """Set or update the account that carries all of an organisation's mail."""
    wanted = checked(own_accounts.AccountChange, settings=key_values(pairs), **given)
    account = own_accounts.change(organisations.find(org), wanted, actor())
    settings = drivers.without_secrets(account)
    return {**fields(account, "active", "from_address", "per_second"), **settings}


@own_smtp.command("test")
@click.argument("org")
@set_option
@in_app
def try_account(org: str, pairs: tuple[str, ...]) -> Answer:
    """Try settings as typed, over those saved. Nothing is saved or sent."""
    return _outcome(own_accounts.try_out(organisations.find(org), key_values(pairs)))


@own_smtp.command("remove")
@click.argument("org")
@in_app
def remove_account(org: str) -> Answer:
    """Forget the account. The organisation's mail goes by the chain."""
    own_accounts.remove(organisations.find(org), actor())
    return "Removed the account."
