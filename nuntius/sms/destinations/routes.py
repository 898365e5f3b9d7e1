"""Routes as they stand, and which one a text takes. `route_changes` changes them."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal, NamedTuple

from sqlalchemy import JSON, ForeignKey, Index, UniqueConstraint, select
from sqlalchemy.orm import Mapped, mapped_column

from nuntius import editions
from nuntius.content.destinations import ANY, ByDestination, closest_first
from nuntius.database import Base, Id, run
from nuntius.database.schema import only_where
from nuntius.identity.organisations import Organisation
from nuntius.outbox.lines import BULK, SINGLE, URGENT, Line

Kind = Literal["code", "single", "bulk"]
ForKind = Literal[Kind, "all"]
PRIORITIES: dict[Kind, int] = {"code": URGENT, "single": SINGLE, "bulk": BULK}
_KINDS = {priority: kind for kind, priority in PRIORITIES.items()}

Role = Literal["sending", "standby"]
ROLES: tuple[Role, ...] = ("sending", "standby")  # the first two accounts of the usual route


class StoredRoute(Base):
    __tablename__ = "text_routes"
    __table_args__ = (
        UniqueConstraint("organisation_id", "kind", "destination"),
        Index(None, "kind", "destination", unique=True, **only_where("organisation_id IS NULL")),
    )

    id: Mapped[Id]
    destination: Mapped[str]
    organisation_id: Mapped[int | None] = mapped_column(ForeignKey(Organisation.id))
    kind: Mapped[ForKind]
    account_ids: Mapped[list[int]] = mapped_column(JSON)


class Scope(NamedTuple):
    """The texts that a route is for. No two routes have the same."""

    destination: str = ANY
    organisation_id: int | None = None
    kind: ForKind = "all"


USUAL = Scope()


class Route(NamedTuple):
    scope: Scope
    account_ids: tuple[int, ...]


class Routes:
    def __init__(self, routes: Iterable[Route]) -> None:
        self.by_scope = {route.scope: route for route in routes}
        self.usual = self.account_ids(USUAL)
        self.in_use = Counter(id_ for route in self.by_scope.values() for id_ in route.account_ids)
        self.tried_first = {route.account_ids[0] for route in self.by_scope.values()}
        grouped: defaultdict[tuple[int | None, ForKind], dict[str, Route]] = defaultdict(dict)
        for scope, route in self.by_scope.items():
            grouped[scope.organisation_id, scope.kind][scope.destination] = route
        self._tables = {whose: ByDestination(its) for whose, its in grouped.items()}

    def account_ids(self, scope: Scope) -> tuple[int, ...]:
        return self.by_scope[scope].account_ids if scope in self.by_scope else ()

    def winner(self, line: Line, number: str, country: str) -> Route | None:
        """The route that applies. A client's own wins, then one for the kind, then the closest."""
        client, kind = line.organisation_id, _KINDS[line.priority]
        for whose in ((client, kind), (client, "all"), (None, kind), (None, "all")):
            if (table := self._tables.get(whose)) and (route := table.closest(number, country)):
                return route
        return None

    def line_for(self, line: Line, number: str, country: str) -> Line:
        """Where a text waits. Routes with the same accounts share a line, so lines stay few.

        The usual route's line names no accounts, so changing that route moves no text.
        """
        route = None if line.number_id or line.is_test else self.winner(line, number, country)
        named = route.account_ids if route and route.scope != USUAL else ()
        return line if named == line.route else line._replace(route=named)

    def followed_by(self, line: Line) -> tuple[int, ...]:
        return line.route or self.usual

    def role_of(self, account_id: int) -> Role | None:
        return dict(zip(self.usual, ROLES, strict=False)).get(account_id)

    def through(self, account_id: int) -> list[Route]:
        return [route for route in self.in_order() if account_id in route.account_ids]

    def in_order(self) -> list[Route]:
        def precedence(route: Route) -> tuple[object, ...]:
            destination, client, kind = route.scope
            return client is None, client or 0, kind == "all", kind, closest_first(destination)

        return sorted(self.by_scope.values(), key=precedence)

    def with_changed(self, scope: Scope, account_ids: tuple[int, ...]) -> "Routes":
        """With no accounts, the route is removed."""
        others = [route for route in self.by_scope.values() if route.scope != scope]
        return Routes([*others, Route(scope, account_ids)] if account_ids else others)


def current() -> Routes:
    return of_edition(editions.current())


@lru_cache(maxsize=4)
def of_edition(edition: str) -> Routes:
    columns = (getattr(StoredRoute, name) for name in Scope._fields)
    stored = run(select(StoredRoute.account_ids, *columns)) if edition else ()
    return Routes(Route(Scope(*scope), tuple(account_ids)) for account_ids, *scope in stored)
