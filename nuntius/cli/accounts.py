"""Products, organisations, subscriptions, servers, keys and the audit log."""

from typing import get_args

import click

from nuntius.cli.common import (
    NUMBER,
    Answer,
    actor,
    as_a_first_step,
    confirm,
    count_option,
    fields,
    in_app,
    yes_option,
)
from nuntius.fields import checked
from nuntius.identity import organisations, products, servers
from nuntius.identity.organisations import NewOrganisation, Terms
from nuntius.identity.products import NewProduct
from nuntius.identity.servers import NewServer, Scope
from nuntius.reporting import audit_log
from nuntius.webhooks import endpoints

product = click.Group("product", help="The software that the Service offers.")
organisation = click.Group("organisation", help="The Service's customers.")
subscription = click.Group("subscription", help="An organisation's use of a product.")
server = click.Group("server", help="The callers of the API.")
key = click.Group("key", help="A server's keys. It may hold several, so rotation has no gap.")

_PRODUCT = ("code", "name", "domain")
_ORGANISATION = ("public_id", "name", "country", "timezone")
scope_option = click.option(
    "--scope",
    "scopes",
    type=click.Choice(get_args(Scope)),
    multiple=True,
    help="Limit the key to these. By default it has all that its server can use, but provision.",
)


@product.command("add")
@click.argument("code")
@click.option("--name", required=True, help="The name that people know the product by.")
@click.option("--domain", help="Its domain, from which its e-mail address is made.")
@as_a_first_step
def add_product(**given: str | None) -> Answer:
    """Add a product."""
    return fields(products.add(checked(NewProduct, **given), actor()), *_PRODUCT)


@product.command("list")
@in_app
def list_products() -> Answer:
    """List the products."""
    return [fields(each, *_PRODUCT) for each in products.every()]


@organisation.command("add")
@click.argument("name")
@click.option("--country", help="Such as GH. Lets numbers be given in national form.")
@click.option("--timezone", help="Such as Africa/Accra.")
@in_app
def add_organisation(**given: str | None) -> Answer:
    """Add an organisation."""
    return fields(organisations.add(checked(NewOrganisation, **given), actor()), *_ORGANISATION)


@organisation.command("list")
@in_app
def list_organisations() -> Answer:
    """List the organisations."""
    return [fields(each, *_ORGANISATION) for each in organisations.every()]


@subscription.command("set")
@click.argument("org")
@click.argument("code", metavar="PRODUCT")
@click.option("--texts-a-month", type=NUMBER, help="The allowance, in credits.")
@click.option("--host", "hosts", multiple=True, help="A live host. These replace any set before.")
@in_app
def set_subscription(
    org: str, code: str, texts_a_month: int | None, hosts: tuple[str, ...]
) -> Answer:
    """Subscribe an organisation to a product, or change its terms."""
    terms = checked(Terms, texts_a_month=texts_a_month, hosts=hosts or None)
    saved = organisations.subscribe(organisations.find(org), products.find(code), terms, actor())
    return {"organisation": org, "product": code, **fields(saved, "texts_a_month", "hosts")}


@server.command("add")
@click.argument("name")
@click.option("--product", "code", help="It acts for every organisation subscribed to this.")
@click.option("--organisation", "org", help="It acts for this organisation alone.")
@scope_option
@in_app
def add_server(name: str, code: str | None, org: str | None, scopes: tuple[Scope, ...]) -> Answer:
    """Add a server, and show its first key this once."""
    if (code is None) == (org is None):
        raise click.UsageError("Give either --product or --organisation.")
    owner = organisations.find(str(org)) if code is None else products.find(code)
    issued = servers.add(checked(NewServer, name=name), owner, scopes, actor())
    return fields(issued.key.server, "public_id", "name") | {
        "key": issued.secret,
        "key_id": issued.key.public_id,
        "scopes": issued.key.scopes,
    }


@server.command("list")
@in_app
def list_servers() -> Answer:
    """List the servers."""
    return [
        fields(each, "public_id", "name", "finished_text", "retired_at")
        | {
            "product": each.product and each.product.code,
            "organisation": each.organisation and each.organisation.public_id,
        }
        for each in servers.every()
    ]


@server.command("retire")
@click.argument("public_id", metavar="SERVER")
@yes_option
@in_app
def retire_server(public_id: str, yes: bool) -> Answer:
    """Revoke a server's keys and remove its webhooks, for good."""
    found = servers.find(public_id)
    confirm(f"Retire {found.name}? Its keys and webhooks go, and this cannot be undone.", yes)
    endpoints.retire_with_server(found, actor())
    return f"{found.name} is retired."


@key.command("add")
@click.argument("public_id", metavar="SERVER")
@scope_option
@click.option("--test", is_flag=True, help="Nothing that it sends leaves, or is charged for.")
@in_app
def add_key(public_id: str, scopes: tuple[Scope, ...], test: bool) -> Answer:
    """Give a server another key, and show it this once."""
    issued = servers.issue_key(servers.find(public_id), scopes, actor(), is_test=test)
    return fields(issued.key, "public_id", "is_test", "scopes") | {"key": issued.secret}


@key.command("list")
@click.argument("public_id", metavar="SERVER")
@in_app
def list_keys(public_id: str) -> Answer:
    """List a server's keys."""
    keys = servers.find(public_id).keys
    shown = ("public_id", "is_test", "scopes", "created_at", "revoked_at")
    return [fields(each, *shown) for each in keys]


@key.command("revoke")
@click.argument("public_id", metavar="KEY_ID")
@in_app
def revoke_key(public_id: str) -> Answer:
    """Revoke a key, at once."""
    servers.revoke_key(public_id, actor())
    return f"{public_id} is revoked."


@click.command("finished-text")
@click.argument("public_id", metavar="SERVER")
@click.option("--off", is_flag=True, help="Withdraw the permission.")
@in_app
def finished_text(public_id: str, off: bool) -> Answer:
    """Let a server send wording that is not a template."""
    found = servers.find(public_id)
    servers.allow_finished_text(found, not off, actor())
    return fields(found, "public_id", "finished_text")


@click.command("audit")
@click.argument("subject", default="")
@click.option("--search", default="", metavar="WORDS", help="Such as part of a client's name.")
@count_option
@in_app
def show_audit(subject: str, search: str, count: int) -> Answer:
    """Show who changed what: everywhere, or for one ID or code."""
    shown = ("at", "actor", "what", "action", "subject", "before", "after")
    return [fields(entry, *shown) for entry in audit_log.latest(subject, search, count)]
