"""What a segment costs the Service at one account, by destination."""

from flask import Response, request
from wtforms import StringField

from nuntius import editions
from nuntius.console.destinations import Search, destination_field, destination_in
from nuntius.console.routing import actor, route
from nuntius.content.destinations import in_words
from nuntius.database import db
from nuntius.dispatch.accounts import ProviderAccount
from nuntius.errors import Invalid, NotFound
from nuntius.paging import page_among
from nuntius.sms import providers
from nuntius.sms.destinations import costs as cost_list
from nuntius.sms.destinations.costs import NewCost, SegmentCost
from nuntius.web import redirect_to, render
from nuntius.web.forms import REQUIRED, Form

_COST = "/provider/<id:name>/cost/<own:destination>"


class CostForm(Form):
    price = StringField("Cost", REQUIRED, description="Of one segment, such as 0.032.")
    currency = StringField("Currency", REQUIRED, description="Three letters, such as GHS or USD.")


class NewCostForm(CostForm):
    destination = destination_field()


@route("/provider/<id:name>/costs", get="staff")
def costs(name: str) -> Response:
    account, search = providers.find(name), Search()
    found = [it for it in cost_list.of_account(account.name) if search.finds(it.destination, None)]
    page = page_among(found, request.args.get("cursor"))
    return render("console/costs/list.html", account=account, page=page, search=search.typed)


@route("/provider/<id:name>/costs/new", get="admin", post="admin")
def new_cost(name: str) -> Response:
    account, form = providers.find(name), NewCostForm(destination=request.args.get("destination"))
    if form.validate_on_submit():
        with form.refusals():
            new = form.read(NewCost)
            with editions.changing():
                if there := _stored(account, new.destination):
                    said = f"It already has a cost of {there.money}. Change that one instead."
                    raise Invalid(("destination", said))
                cost = cost_list.set_cost(name, new, actor())
            return _saved(cost)
    return render("console/costs/cost.html", account=account, form=form, cost=None)


@route(_COST, get="admin", post="admin")
def edit_cost(name: str, destination: str) -> Response:
    account = providers.find(name)
    saved = _find(account, destination)
    currency, price = str(saved.money).split()
    form = CostForm(price=price, currency=currency)
    if form.validate_on_submit():
        with form.refusals():
            new = form.read(NewCost, destination=saved.destination)
            return _saved(cost_list.set_cost(name, new, actor()))
    return render("console/costs/cost.html", account=account, form=form, cost=saved)


@route(f"{_COST}/remove", get="admin", post="admin")
def remove_cost(name: str, destination: str) -> Response:
    account, form = providers.find(name), Form()
    saved = _find(account, destination)
    if form.validate_on_submit():
        done = f"{in_words(saved.destination)}: the cost is removed."
        cost_list.remove(name, saved.destination, actor())
        return redirect_to(".costs", done, name=account.name)
    return render("console/costs/remove.html", account=account, form=form, cost=saved)


def _stored(account: ProviderAccount, destination: str) -> SegmentCost | None:
    return db.session.get(SegmentCost, (account.name, destination))


def _find(account: ProviderAccount, destination: str) -> SegmentCost:
    if found := _stored(account, destination_in(destination)):
        return found
    raise NotFound("There is no such cost. It may have been removed.")


def _saved(cost: SegmentCost) -> Response:
    done = f"{in_words(cost.destination)}: a segment now costs {cost.money}."
    return redirect_to(".costs", done, name=cost.account)
