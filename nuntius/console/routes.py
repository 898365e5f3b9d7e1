"""Which accounts carry which texts, and what would happen to a text to one number."""

from flask import Response, request
from wtforms import SelectField, StringField

from nuntius.console.destinations import (
    Search,
    back_to_list,
    client_field,
    client_with,
    destination_field,
    destination_in,
)
from nuntius.console.routing import actor, blueprint, route
from nuntius.errors import Invalid, NotFound
from nuntius.fields import checked
from nuntius.paging import page_among
from nuntius.reporting import account_health, route_list
from nuntius.reporting.route_list import Listed
from nuntius.sms import providers
from nuntius.sms.destinations import explaining, route_changes
from nuntius.sms.destinations.route_changes import MOST_ACCOUNTS, Texts, in_words
from nuntius.sms.destinations.routes import Scope, current
from nuntius.web import render
from nuntius.web.forms import REQUIRED, Form, options

_KINDS = {"single": "Single texts", "bulk": "Bulk sends", "code": "Sign-in codes"}
_PLACES = [f"account_{place}" for place in range(1, MOST_ACCOUNTS + 1)]


class AccountsForm(Form):
    """A list to choose from for each place in the order, which needs no script to rearrange."""

    def __init__(self, saved: Listed | None = None) -> None:
        names = (account.name for account in saved.accounts) if saved else ()
        super().__init__(data=dict(zip(_PLACES, names, strict=False)))
        named = route_list.accounts_with_a_name()
        labels = {
            name: account.title if name in named else f"{account.title} (no sender name)"
            for name, account in providers.connected().items()
        }
        for place in _PLACES:
            self[place].choices = options(
                {"": "Choose…" if place == _PLACES[0] else "None"} | labels
            )
        self.places = [self[place] for place in _PLACES[: len(labels)]]
        self.lacks_names = not named.issuperset(labels)

    def save(self, scope: Scope) -> None:
        if not (names := [self[place].data for place in _PLACES if self[place].data]):
            raise Invalid((_PLACES[0], "Choose an account."))
        route_changes.set_route(scope, names, actor())


for _number, _place in enumerate(_PLACES, 1):
    setattr(AccountsForm, _place, SelectField(f"Account {_number}", default=""))


class NewRouteForm(AccountsForm):
    destination = destination_field()
    client = client_field("Every client")
    kind = SelectField("Kind", choices=options({"": "All texts"} | _KINDS), default="")


class ExplainForm(Form):
    number = StringField("Number", REQUIRED, render_kw={"autocomplete": "off", "inputmode": "tel"})
    client = client_field("No client in particular")
    kind = SelectField("Kind", choices=options(_KINDS), default="single")


@blueprint.app_template_filter()
def kind_of_text(kind: str) -> str:
    return _KINDS.get(kind, "All texts")


@route("/routes", get="staff")
def routes() -> Response:
    search, account = Search(), request.args.get("account")
    found = [
        it
        for it in route_list.every()
        if (not account or account in (each.name for each in it.accounts))
        and search.finds(it.scope.destination, it.client, *_words_of(it))
    ]
    return render(
        "console/routes/list.html",
        page=page_among(found, request.args.get("cursor")),
        found=len(found),
        without_a_name=sum(it.lacks_a_name for it in found),
        search=search.typed,
        account=account,
        has_accounts=bool(providers.connected()),
    )


@route("/routes/new", get="admin", post="admin")
def new_route() -> Response:
    form = NewRouteForm()
    if form.validate_on_submit():
        with form.refusals():
            client = client_with(form.client.data)
            scope = form.read(Texts).of(client)
            if scope in current().by_scope:
                there = f"There is already a route for {in_words(scope)}. Change that one instead."
                raise Invalid(("destination", there))
            form.save(scope)
            return back_to_list(client, ".routes", f"The route for {in_words(scope)} is added.")
    client = client_with(request.args.get("client"))
    return render("console/routes/route.html", form=form, route=None, client=client)


@route("/route/<own:destination>", get="admin", post="admin")
def edit_route(destination: str) -> Response:
    saved = _find(destination)
    form, words = AccountsForm(saved), in_words(saved.scope)
    if form.validate_on_submit():
        with form.refusals():
            form.save(saved.scope)
            return back_to_list(saved.client, ".routes", f"The route for {words} is saved.")
    return render(
        "console/routes/route.html", form=form, route=saved, client=saved.client, words=words
    )


@route("/route/<own:destination>/remove", get="admin", post="admin")
def remove_route(destination: str) -> Response:
    saved, form = _find(destination), Form()
    words = in_words(saved.scope)
    if form.validate_on_submit():
        with form.refusals():
            route_changes.remove(saved.scope, actor())
            return back_to_list(saved.client, ".routes", f"The route for {words} is removed.")
    others = route_list.in_place_of(saved.scope)
    return render("console/routes/remove.html", form=form, route=saved, words=words, others=others)


@route("/routes/explain", get="staff", post="staff")
def explain_route() -> Response:
    """The form is posted, so that the number stays out of the URL."""
    form, found, winner = ExplainForm(), None, None
    if form.validate_on_submit():
        with form.refusals():
            client = client_with(form.client.data)
            found = explaining.explain(form.number.data or "", client, form.kind.data)
            winner = route_list.described([found.route])[0] if found.route else None
    return render(
        "console/routes/explain.html",
        form=form,
        found=found,
        winner=winner,
        health_of=account_health.of,
    )


def _find(destination: str) -> Listed:
    kind, client = request.args.get("kind") or None, client_with(request.args.get("client"))
    scope = checked(Texts, destination=destination_in(destination), kind=kind).of(client)
    if found := current().by_scope.get(scope):
        return route_list.described([found])[0]
    raise NotFound(f"There is no route for {in_words(scope)}. It may have been removed.")


def _words_of(listed: Listed) -> list[str]:
    return [kind_of_text(listed.scope.kind), *(account.name for account in listed.accounts)]
