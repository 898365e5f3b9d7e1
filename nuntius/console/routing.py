"""Routes under `/console`. Each says who may use each of its methods, and has no others.

@route("/clients", get="staff")
@route("/client/<id:public_id>/edit", get="admin", post="admin")
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal, TypeVar

from flask import Blueprint, Response, request, url_for

from nuntius.errors import Forbidden
from nuntius.pages import error_pages, readers, security
from nuntius.pages.rendering import go_to, is_partial

Who = Literal["anyone", "staff", "admin"]
ViewT = TypeVar("ViewT", bound=Callable[..., Response])

blueprint = Blueprint("console", __name__, url_prefix="/console")
error_pages.serve(blueprint, home="/console/")


@dataclass(frozen=True)
class _Guard:
    who: Mapping[str, Who]
    most_bytes: int


_GUARDS: dict[str | None, _Guard] = {}


def route(
    path: str,
    *,
    get: Who | None = None,
    post: Who | None = None,
    most_bytes: int = security.USUAL_BODY,
) -> Callable[[ViewT], ViewT]:
    """The endpoint is `console.` and the view's name."""
    methods: dict[str, Who | None] = {"GET": get, "HEAD": get, "POST": post}
    who = {method: allowed for method, allowed in methods.items() if allowed}

    def add(view: ViewT) -> ViewT:
        _GUARDS[f"console.{view.__name__}"] = _Guard(who, most_bytes)
        blueprint.add_url_rule(path, None, view, methods=list(who), provide_automatic_options=False)
        return view

    return add


def actor() -> str:
    return readers.reader().actor


@blueprint.app_template_global()
def is_admin() -> bool:
    return readers.reader().staff_role == "admin"


@blueprint.before_request
def _admit() -> Response | None:
    guard = _GUARDS[request.endpoint]  # a route added any other way fails for everyone
    who = guard.who[request.method]
    if who != "anyone":
        person = readers.signed_in()
        if person is None:
            return _to_sign_in()
        if person.staff_role is None:
            raise Forbidden("The console is for the Service's staff.")
        if who == "admin" and not is_admin():
            raise Forbidden("Only an admin can do this.")
    security.check_request(guard.most_bytes)
    return None


def _to_sign_in() -> Response:
    can_return = request.method == "GET" and not is_partial()
    wanted = request.full_path.removesuffix("?") if can_return else None
    return go_to(url_for("console.sign_in", next=wanted))
