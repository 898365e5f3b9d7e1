"""Setting and removing routes. A change applies to the texts that are waiting."""

from collections.abc import Callable, Sequence

from sqlalchemy import delete

from nuntius import editions
from nuntius.config import config
from nuntius.content import destinations
from nuntius.database import db, run
from nuntius.dispatch.accounts import ProviderAccount
from nuntius.errors import Conflict, Invalid, NotFound
from nuntius.fields import Destination, Input
from nuntius.identity import audit
from nuntius.identity.organisations import Organisation
from nuntius.sms import providers
from nuntius.sms.destinations import rerouting, routes
from nuntius.sms.destinations.routes import USUAL, Kind, Role, Scope, StoredRoute
from nuntius.sms.senders import readiness

MOST_ACCOUNTS = 8

Accounts = Sequence[ProviderAccount]


class Texts(Input):
    destination: Destination
    kind: Kind | None = None

    def of(self, client: Organisation | None) -> Scope:
        return Scope(self.destination, client.id if client else None, self.kind or "all")


def set_route(scope: Scope, names: Sequence[str], actor: str) -> None:
    if not 0 < len(names) <= MOST_ACCOUNTS:
        raise Invalid(("accounts", f"Name from 1 to {MOST_ACCOUNTS} accounts."))

    def named(before: Accounts) -> Accounts:
        accounts = [providers.find(name) for name in names]
        if twice := next((it for it in accounts if accounts.count(it) > 1), None):
            raise Invalid(("accounts", f"{twice.name} is named twice."))
        if scope == USUAL and not readiness.name_lacking(before):
            readiness.require_names(accounts, replaced=before)
        return accounts

    _change(scope, named, actor)


def remove(scope: Scope, actor: str) -> None:
    def nothing(before: Accounts) -> Accounts:
        if not before:
            raise NotFound(f"There is no route for {in_words(scope)}.")
        return []

    _change(scope, nothing, actor)


def give_role(name: str, role: Role | None, actor: str) -> None:
    """Whichever account had the role leaves the usual route."""

    def reordered(before: Accounts) -> Accounts:
        account = providers.find(name)
        if role == "sending":
            _fit_to_route([account], before=before)
            if before and account is not before[0]:
                readiness.require_names([account], replaced=before[:1])
            behind = [it for it in before[1:] if it.is_real or not account.is_real]
            return [account, *(it for it in behind if it is not account)]
        if account in before[:1]:
            raise Conflict(f"{account.name} is the sending provider. Use another one first.")
        if role is None:
            return [it for it in before if it is not account]
        if not before:
            raise Conflict("No provider is sending. Use one first.")
        return [before[0], account, *(it for it in before[2:] if it is not account)]

    _change(USUAL, reordered, actor, action="provider.role", subject=name, role=role)


def in_words(scope: Scope) -> str:
    """Such as "codes to Ghana (GH) from Odumase Hill School"."""
    texts = {"code": "codes", "all": "texts"}.get(scope.kind, f"{scope.kind} texts")
    where = destinations.in_words(scope.destination)
    is_a_name = scope.destination.isupper()
    client = _client_of(scope)
    whose = f" from {client.name}" if client else ""
    return f"{texts} to {where if is_a_name else where.lower()}{whose}"


def _change(
    scope: Scope,
    decide: Callable[[Accounts], Accounts],
    actor: str,
    *,
    action: str | None = None,
    subject: str | None = None,
    **more: object,
) -> None:
    """`decide` is asked twice, because reading every waiting text is too slow for a transaction."""
    current = routes.current()
    planned = _fit_to_route(decide(accounts_of(scope)), before=accounts_of(scope))
    changed = current.with_changed(scope, tuple(account.id for account in planned))
    readiness.require_names_for(rerouting.every_waiting(), current, changed)
    with editions.changing():
        before = accounts_of(scope)
        after = _fit_to_route(decide(before), before=before)
        store(scope, after)
        client = _client_of(scope)
        which = {"destination": scope.destination, "kind": scope.kind}
        audit.record(
            actor,
            action or ("route.set" if after else "route.removed"),
            subject or (client.public_id if client else "service"),
            before=which | {"accounts": [it.name for it in before]} if before else None,
            after=which | {"accounts": [it.name for it in after]} | more if after else None,
        )


def accounts_of(scope: Scope) -> list[ProviderAccount]:
    return providers.with_ids(routes.current().account_ids(scope))


def _fit_to_route(accounts: Accounts, *, before: Accounts) -> Accounts:
    """Refuse `log` as a stand-in for a real provider: its texts are charged and reach nobody."""
    for place, account in enumerate(accounts):
        is_behind_a_real_one = any(earlier.is_real for earlier in accounts[:place])
        is_new = account not in before
        if not account.is_real and (is_behind_a_real_one or (is_new and not log_may_send())):
            raise Conflict(
                f"{account.name} sends nothing, so it cannot stand in for a real provider."
                " To hold texts, pause."
            )
    return accounts


def log_may_send() -> bool:
    return config().env == "development" or not providers.has_had_a_real_one()


def store(scope: Scope, accounts: Accounts) -> None:
    """With no checks, inside `editions.changing`. With no accounts, the route is removed."""
    run(delete(StoredRoute).filter_by(**scope._asdict()))
    if accounts:
        db.session.add(StoredRoute(**scope._asdict(), account_ids=[it.id for it in accounts]))
    if scope != USUAL:
        rerouting.begin()


def _client_of(scope: Scope) -> Organisation | None:
    id_ = scope.organisation_id
    return db.session.get_one(Organisation, id_) if id_ else None
