"""What clients pay for a segment: the Service's prices, and each client's own."""

from flask import Response, request

from nuntius import editions
from nuntius.console.clients import render_client
from nuntius.console.destinations import (
    Search,
    back_to_list,
    client_field,
    client_with,
    destination_field,
    destination_in,
)
from nuntius.console.routing import actor, route
from nuntius.content.destinations import in_words
from nuntius.errors import Invalid, NotFound
from nuntius.identity import organisations
from nuntius.identity.organisations import Organisation
from nuntius.paging import page_among
from nuntius.reporting import route_list
from nuntius.sms.destinations import prices as price_list
from nuntius.sms.destinations.prices import NewPrice, Price
from nuntius.web import render
from nuntius.web.formats import counted
from nuntius.web.forms import REQUIRED, Form, NumberField


class PriceForm(Form):
    credits = NumberField("Credits", REQUIRED, description="For each segment, in whole credits.")


class NewPriceForm(PriceForm):
    destination = destination_field()
    client = client_field("Every client")


@route("/prices", get="staff")
def prices() -> Response:
    search = Search()
    found = [it for it in price_list.every() if search.finds(it.destination, it.organisation)]
    found.sort(key=lambda it: it.organisation is None)  # a client's own takes precedence
    page = page_among(found, request.args.get("cursor"))
    return render("console/prices/list.html", page=page, found=len(found), search=search.typed)


@route("/client/<id:public_id>/routes-and-prices", get="staff")
def client_routes_and_prices(public_id: str) -> Response:
    client = organisations.find(public_id)
    own_routes = [it for it in route_list.every() if it.scope.organisation_id == client.id]
    own_prices = [it for it in price_list.every() if it.organisation_id == client.id]
    return render_client(
        "routes_and_prices.html",
        client,
        routes=page_among(own_routes, request.args.get("routes")),
        prices=page_among(own_prices, request.args.get("prices")),
        without_a_name=sum(it.lacks_a_name for it in own_routes),
    )


@route("/prices/new", get="admin", post="admin")
def new_price() -> Response:
    form = NewPriceForm()
    if form.validate_on_submit():
        with form.refusals():
            new, client = form.read(NewPrice), client_with(form.client.data)
            with editions.changing():
                if there := price_list.find(new.destination, client):
                    said = f"It already has a price of {counted(there.credits, 'credit')}."
                    raise Invalid(("destination", f"{said} Change that one instead."))
                price_list.set_price(new, client, actor())
            return _saved(new, client)
    client = client_with(request.args.get("client"))
    return render("console/prices/price.html", form=form, price=None, client=client)


@route("/price/<own:destination>", get="admin", post="admin")
def edit_price(destination: str) -> Response:
    saved = _find(destination)
    form, client = PriceForm(obj=saved), saved.organisation
    if form.validate_on_submit():
        with form.refusals():
            new = form.read(NewPrice, destination=saved.destination)
            price_list.set_price(new, client, actor())
            return _saved(new, client)
    return render("console/prices/price.html", form=form, price=saved, client=client)


@route("/price/<own:destination>/remove", get="admin", post="admin")
def remove_price(destination: str) -> Response:
    saved, form = _find(destination), Form()
    destination, client = saved.destination, saved.organisation
    if form.validate_on_submit():
        price_list.remove(destination, client, actor())
        return back_to_list(client, ".prices", f"{in_words(destination)}: the price is removed.")
    return render("console/prices/remove.html", form=form, price=saved, client=client)


def _find(destination: str) -> Price:
    client = client_with(request.args.get("client"))
    if found := price_list.find(destination_in(destination), client):
        return found
    raise NotFound("There is no such price. It may have been removed.")


def _saved(new: NewPrice, client: Organisation | None) -> Response:
    done = f"{in_words(new.destination)}: a segment now costs {counted(new.credits, 'credit')}."
    return back_to_list(client, ".prices", done)
