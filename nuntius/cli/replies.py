"""Numbers that receive, and the replies that come to them."""

import click

from nuntius.cli.common import (
    Answer,
    Record,
    actor,
    client_named,
    client_option,
    count_option,
    fields,
    in_app,
)
from nuntius.database import db
from nuntius.errors import Invalid
from nuntius.identity import organisations, products
from nuntius.identity.organisations import Organisation
from nuntius.identity.products import NO_PRODUCT
from nuntius.notifications.owners import Owner
from nuntius.replies import assigning, simulating
from nuntius.replies.records import KeptReply
from nuntius.reporting import reply_log
from nuntius.sms.senders import reply_numbers
from nuntius.sms.senders.reply_numbers import StoredNumber

number = click.Group("number", help="The numbers and short codes that people can reply to.")
reply = click.Group("reply", help="One reply: assign it, dismiss it, or simulate it.")


@number.command("add")
@click.argument("account")
@click.argument("typed", metavar="NUMBER")
@client_option
@in_app
def add_number(account: str, typed: str, client: str | None) -> Answer:
    """Record a number or short code at which an account receives. It is shared unless --client."""
    return _number(reply_numbers.add(account, typed, client_named(client), actor()))


@number.command("list")
@in_app
def list_numbers() -> Answer:
    """List the numbers."""
    return [_number(each) for each in reply_numbers.every()]


@number.command("remove")
@click.argument("account")
@click.argument("typed", metavar="NUMBER")
@in_app
def remove_number(account: str, typed: str) -> Answer:
    """Stop using a number. Texts that are waiting to go from it fail, and are given back."""
    reply_numbers.remove(account, typed, actor())
    return "The number is removed."


def _number(stored: StoredNumber) -> Record:
    return {
        "number": stored.number,
        "account": stored.account.name,
        "client": stored.organisation and stored.organisation.public_id,
        "can_send": reply_numbers.current().sending(stored.id) is not None,
    }


@click.command("replies")
@click.option("--unassigned", is_flag=True, help="Only those that wait for staff.")
@count_option
@in_app
def list_replies(unassigned: bool, count: int) -> Answer:
    """List the latest replies."""
    return [_reply(each) for each in reply_log.latest(count, only_waiting=unassigned)]


@reply.command("simulate")
@click.argument("sender", metavar="FROM")
@click.argument("text")
@click.option("--to", metavar="NUMBER", help="Left out, whatever last texted them.")
@in_app
def simulate(sender: str, text: str, to: str | None) -> Answer:
    """Make a reply at a log account, as if that phone had sent it."""
    return _reply(simulating.simulate(sender, text, to))


@reply.command("assign")
@click.argument("public_id", metavar="REPLY")
@click.argument("client", metavar="ORG")
@click.option("--product", help="Needed if the organisation uses several.")
@click.option("--own-servers", is_flag=True, help="To the organisation's own servers.")
@in_app
def assign(public_id: str, client: str, product: str | None, own_servers: bool) -> Answer:
    """Give a reply that is nobody's to an organisation. It cannot be taken back."""
    organisation = organisations.find(client)
    uses = [it.product_id for it in organisations.subscriptions_of(organisation)]
    if product and own_servers:
        raise Invalid(("--product", "Give either this or --own-servers, and not both."))
    if product or own_servers or not uses:
        uses = [products.find(product).id if product else NO_PRODUCT]
    if len(uses) > 1:
        raise Invalid(("--product", f"{organisation.name} uses several products. Say which."))
    return _reply(assigning.assign(public_id, Owner(organisation.id, uses[0]), actor()))


@reply.command("dismiss")
@click.argument("public_id", metavar="REPLY")
@in_app
def dismiss(public_id: str) -> Answer:
    """Leave a reply as nobody's, such as a wrong number."""
    assigning.dismiss(public_id, actor())
    return "The reply is dismissed."


def _reply(kept: KeptReply) -> Record:
    client = db.session.get(Organisation, kept.organisation_id) if kept.organisation_id else None
    return {
        **fields(kept, "public_id", "received_at", "provider", "sender", "recipient"),
        "client": client and client.public_id,
        **fields(kept, "message", "meaning", "text"),
    }
