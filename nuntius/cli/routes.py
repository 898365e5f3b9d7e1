"""Which accounts carry which texts."""

from typing import get_args

import click

from nuntius.cli.common import (
    Answer,
    Record,
    actor,
    client_named,
    client_option,
    in_app,
)
from nuntius.database import db
from nuntius.fields import checked
from nuntius.identity.organisations import Organisation
from nuntius.reporting import account_health
from nuntius.sms import providers
from nuntius.sms.destinations import explaining, route_changes, routes
from nuntius.sms.destinations.explaining import Candidate
from nuntius.sms.destinations.route_changes import Texts
from nuntius.sms.destinations.routes import Kind, Route, Scope
from nuntius.sms.senders import readiness

route = click.Group("route", help="Which accounts carry which texts.")
destination_argument = click.argument("destination")
_KIND = click.Choice(get_args(Kind), case_sensitive=False)
kind_option = click.option("--kind", type=_KIND, help="For one kind of text.")


def _scope(destination: str, client: str | None, kind: Kind | None) -> Scope:
    return checked(Texts, destination=destination, kind=kind).of(client_named(client))


def _shown(found: list[Route]) -> list[Record]:
    names = {account.id: name for name, account in providers.ever_connected().items()}
    return [
        {
            "destination": destination,
            "client": owner and db.session.get_one(Organisation, owner).public_id,
            "kind": None if kind == "all" else kind,
            "accounts": [names[id_] for id_ in account_ids],
        }
        for (destination, owner, kind), account_ids in found
    ]


@route.command("set")
@destination_argument
@click.argument("accounts", nargs=-1, required=True)
@client_option
@kind_option
@in_app
def set_route(
    destination: str, accounts: tuple[str, ...], client: str | None, kind: Kind | None
) -> Answer:
    """Name the accounts to try, in order, for a prefix (+23324), a country (GH) or any."""
    scope = _scope(destination, client, kind)
    route_changes.set_route(scope, accounts, actor())
    if readiness.name_lacking(route_changes.accounts_of(scope)):
        click.echo(f"Its texts fail until you run: nuntius sender {accounts[0]} NAME", err=True)
    return _shown([routes.current().by_scope[scope]])[0]


@route.command("remove")
@destination_argument
@client_option
@kind_option
@in_app
def remove_route(destination: str, client: str | None, kind: Kind | None) -> Answer:
    """Remove a route. Its texts take the next that covers them, and fail if none does."""
    scope = _scope(destination, client, kind)
    route_changes.remove(scope, actor())
    return f"The route for {route_changes.in_words(scope)} is removed."


@route.command("list")
@in_app
def list_routes() -> Answer:
    """List the routes, with those that take precedence first."""
    return _shown(routes.current().in_order())


@route.command("explain")
@click.argument("number")
@client_option
@click.option("--kind", type=_KIND, default="single", show_default=True, help="The kind of text.")
@in_app
def explain(number: str, client: str | None, kind: Kind) -> Answer:
    """Show the route that a text would take, what each account would cost, and the price."""
    found = explaining.explain(number, client_named(client), kind)
    return {
        "number": found.to.e164,
        "country": found.to.country,
        "route": _shown([found.route])[0] if found.route else None,
        "accounts": [_candidate_shown(each) for each in found.candidates],
        "credits": found.credits,
        "outcome": found.outcome,
    }


def _candidate_shown(candidate: Candidate) -> Record:
    account, cost = candidate.account, candidate.cost
    return {
        "name": account.name,
        "health": account_health.of(account).label.lower(),
        "sender": candidate.sender,
        "cost": cost and str(cost),
        "chosen": candidate.is_chosen,
    }
