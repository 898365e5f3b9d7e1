"""Routes as staff read them. Each function's queries are fixed in number."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from sqlalchemy import select

from nuntius.content import destinations
from nuntius.database import db, run
from nuntius.dispatch.accounts import ProviderAccount
from nuntius.identity.organisations import Organisation
from nuntius.outbox.lines import Line
from nuntius.sms import providers
from nuntius.sms.destinations import routes
from nuntius.sms.destinations.routes import PRIORITIES, Route, Scope
from nuntius.sms.senders.sender_names import SenderName


@dataclass(frozen=True)
class Listed:
    scope: Scope
    client: Organisation | None
    accounts: list[ProviderAccount]
    lacks_a_name: bool  # none of its accounts has a sender name that any of its texts could use

    @property
    def address(self) -> dict[str, str | None]:
        """The URL arguments that identify this route."""
        destination, _, kind = self.scope
        client = self.client.public_id if self.client else None
        return {
            "destination": destination,
            "client": client,
            "kind": None if kind == "all" else kind,
        }


def described(found: Iterable[Route]) -> list[Listed]:
    owners = _owners_of_names()
    accounts = {account.id: account for account in providers.ever_connected().values()}
    with_routes = select(routes.StoredRoute.organisation_id)
    clients = db.session.scalars(select(Organisation).where(Organisation.id.in_(with_routes)))
    by_id: dict[int | None, Organisation] = {client.id: client for client in clients}

    def listed(route: Route) -> Listed:
        on_it, client = [accounts[id_] for id_ in route.account_ids], route.scope.organisation_id
        named = (owners[account.name] for account in on_it)
        has_a_name = any(it & {None, client} if client else it for it in named)
        return Listed(route.scope, by_id.get(client), on_it, not has_a_name)

    return [listed(route) for route in found]


def every() -> list[Listed]:
    """Every route, in order of precedence."""
    return described(routes.current().in_order())


def without_a_name() -> list[Listed]:
    return [it for it in described(routes.current().by_scope.values()) if it.lacks_a_name]


def accounts_with_a_name() -> set[str]:
    return set(_owners_of_names())


def in_place_of(scope: Scope) -> list[Listed | None]:
    """The routes that this one's texts would take without it. None stands for having no route.

    There can be several, as a route may be for every kind, and a prefix for several countries.
    """
    now = routes.current()
    after, destination = now.with_changed(scope, ()), scope.destination
    if destinations.is_prefix(destination):
        places = [(destination, country) for country in destinations.countries_under(destination)]
    else:
        places = [("", destination)]
    lines = [Line(scope.organisation_id or 0, 0, priority) for priority in PRIORITIES.values()]
    taken = dict.fromkeys(
        after.winner(line, *place)
        for line in lines
        for place in places
        if now.winner(line, *place) == now.by_scope[scope]
    )
    return [*described(filter(None, taken)), *([None] if None in taken else [])]


def _owners_of_names() -> defaultdict[str, set[int | None]]:
    """By account: the clients that have a name there, and None for the company."""
    owners: defaultdict[str, set[int | None]] = defaultdict(set)
    registered = select(SenderName.provider, SenderName.organisation_id)
    for account, owner in run(registered.filter_by(state="registered")):
        owners[account].add(owner)
    return owners
