"""A `Door` is a part of the site that people sign in to: the console, or billing.

Each route says who may use each method, and accepts no other method:

@route("/clients", get="staff")
@route("/client/<id:public_id>/edit", get="admin", post="admin")
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, Generic, Literal, NamedTuple, TypeVar, cast
from urllib.parse import urlsplit

from flask import Blueprint, Response, g, request, url_for

from nuntius import body_limits, waiting_room
from nuntius.identity.people import Person
from nuntius.web import error_pages, once, readers, security
from nuntius.web.rendering import go_to, is_partial

WhoT = TypeVar("WhoT", bound=str)
ViewT = TypeVar("ViewT", bound=Callable[..., Response])


class Entry(NamedTuple):
    name: str  # of the endpoint and the icon, and what a page sets `section` to
    label: str
    admin_only: bool = False


class Door(ABC, Generic[WhoT]):
    name: str  # of its blueprint, its folder of templates, and the start of its addresses
    everyone_inside: WhoT
    not_for_you: str  # said to someone whose password is right, but whom it does not admit

    def __init__(self) -> None:
        self._guards: dict[str | None, Mapping[str, WhoT | Literal["anyone"]]] = {}
        self.blueprint = Blueprint(self.name, __name__, url_prefix=f"/{self.name}")
        self.blueprint.before_request(self._guard)
        self.blueprint.context_processor(lambda: {"door": self})
        error_pages.serve(self.blueprint, home=f"/{self.name}/")

    @abstractmethod
    def admits(self, person: Person) -> bool: ...

    @abstractmethod
    def authorise(self, person: Person, who: WhoT) -> None:
        """Raise a refusal unless the person is one of `who`."""

    @abstractmethod
    def home(self) -> str: ...

    @abstractmethod
    def menu(self) -> dict[str, list[Entry]]:
        """What the reader may open, by heading."""

    def route(
        self,
        path: str,
        *,
        get: WhoT | Literal["anyone"] | None = None,
        post: WhoT | Literal["anyone"] | None = None,
        most_bytes: int = security.USUAL_BODY,
    ) -> Callable[[ViewT], ViewT]:
        """The endpoint is the door's name, a dot and the view's name."""
        methods = (("GET", get), ("HEAD", get), ("POST", post))
        who = {method: allowed for method, allowed in methods if allowed}

        def add(view: ViewT) -> ViewT:
            self._guards[f"{self.name}.{view.__name__}"] = who
            served = body_limits.at_most(most_bytes)(once.guarded(view))
            self.blueprint.add_url_rule(
                path, None, served, methods=list(who), provide_automatic_options=False
            )
            return view

        return add

    def _guard(self) -> Response | None:
        g.door = self
        allowed = self._guards[request.endpoint]  # any other route fails for everyone
        who = allowed[request.method]
        if who != "anyone":
            person = readers.signed_in()
            if person is None:
                return _to_sign_in(has_page="GET" in allowed)
            waiting_room.count_against(person.email)
            self.authorise(person, who)
        security.check_request()
        return None


def current() -> Door[Any]:
    return cast(Door[Any], g.door)


def _to_sign_in(has_page: bool) -> Response:
    """The reader comes back to the page that they were on. Signing in checks the address."""
    wanted = request.full_path if has_page else ""
    if is_partial():
        page = urlsplit(request.headers.get("HX-Current-URL", ""))
        wanted = f"{page.path}?{page.query}"
    return go_to(url_for(".sign_in", next=wanted.removesuffix("?") or None))
