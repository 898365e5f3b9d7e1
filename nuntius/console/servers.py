"""One server: its keys, its permission to send its own wording, and retiring it."""

from flask import Response, request, url_for
from wtforms import RadioField, SelectChoice, SelectField, StringField

from nuntius.config import config
from nuntius.console.routing import actor, route
from nuntius.identity import organisations, products, servers
from nuntius.identity.organisations import Organisation
from nuntius.identity.products import Product
from nuntius.identity.servers import IssuedKey, NewServer, Scope
from nuntius.web import once, redirect_to, render
from nuntius.web.forms import REQUIRED, Form, options
from nuntius.webhooks import endpoints

_SCOPES: dict[str, list[Scope]] = {
    "all": [],
    "notify": ["notify"],
    "organisations": ["organisations"],
    "provision": ["notify", "organisations", "provision"],
}


class ServerForm(Form):
    name = StringField("Name", REQUIRED, description="Such as “School system, live”.")
    owner = SelectField(
        "Belongs to",
        REQUIRED,
        description="A product’s server acts for every client that subscribes to the product."
        " A client’s own server acts for that client alone.",
    )


class KeyForm(Form):
    kind = RadioField(
        "Kind of key",
        default="live",
        choices=options(
            {
                "live": "Live: its messages are sent and charged for",
                "test": "Test: nothing is sent or charged for, and it reads no live message",
            }
        ),
    )
    scope = RadioField(
        "What the key may do",
        default="all",
        choices=options(
            {
                "all": "Send, and add clients",
                "notify": "Send, and read what it sent",
                "organisations": "Add clients",
                "provision": "Send, and provision: set clients’ allowances, hosts and members,"
                " change and unsubscribe them, and start their payments",
            }
        ),
    )


@route("/servers/new", get="admin", post="admin")
def new_server() -> Response:
    form = ServerForm(owner=request.args.get("owner"))
    owners: dict[str, Product | Organisation] = {
        **{f"product:{each.code}": each for each in products.every()},
        **{each.public_id: each for each in organisations.every()},
    }
    form.owner.choices = [
        *(
            SelectChoice(f"product:{code}", label, optgroup="Products")
            for code, label in products.labels().items()
        ),
        *(
            SelectChoice(id_, label, optgroup="Clients")
            for id_, label in organisations.labels().items()
        ),
    ]
    if form.validate_on_submit():
        with form.refusals():
            return _show(servers.add(form.read(NewServer), owners[form.owner.data], (), actor()))
    return render("console/products/new_server.html", form=form)


@route("/server/<id:public_id>", get="staff")
def server(public_id: str) -> Response:
    found = servers.find(public_id)
    its = endpoints.of_server_and_twin(found)
    return render("console/products/server.html", server=found, endpoints=its)


@route("/server/<id:public_id>/keys/new", get="admin", post="admin")
def new_key(public_id: str) -> Response:
    found, form = servers.find(public_id), KeyForm()
    if form.validate_on_submit():
        with form.refusals():
            scopes, is_test = _SCOPES[form.scope.data], form.kind.data == "test"
            return _show(servers.issue_key(found, scopes, actor(), is_test=is_test))
    return render("console/products/new_key.html", server=found, form=form)


def _show(issued: IssuedKey) -> Response:
    """Show a new key in the answer to the POST, so that it is never stored for a later page."""
    its_page = url_for(".server", public_id=issued.key.server.public_id)
    return once.render_result(
        "console/products/key.html",
        repeats_go_to=its_page,
        issued=issued,
        base_url=config().base_url,
    )


@route("/server/<id:public_id>/key/<id:key_id>/revoke", get="admin", post="admin")
def revoke_key(public_id: str, key_id: str) -> Response:
    found = servers.find(public_id)
    key = servers.find_key(found, key_id)
    if request.method != "POST":
        acts_as = (key.is_test and servers.twin_of(found)) or found
        shown = {"key": key, "acts_as": acts_as, "endpoints": endpoints.of_server(acts_as)}
        return render("console/products/revoke_key.html", server=found, **shown)
    servers.revoke_key(key.public_id, actor())
    return redirect_to(".server", "The key is revoked.", public_id=public_id)


@route("/server/<id:public_id>/finished-text", post="admin")
def set_finished_text(public_id: str) -> Response:
    allowed = request.form.get("allowed") == "true"
    servers.allow_finished_text(servers.find(public_id), allowed, actor())
    done = "It may now send its own wording." if allowed else "It may now send templates only."
    return redirect_to(".server", done, public_id=public_id)


@route("/server/<id:public_id>/retire", get="admin", post="admin")
def retire_server(public_id: str) -> Response:
    found = servers.find(public_id)
    if request.method != "POST":
        its = endpoints.of_server_and_twin(found)
        return render("console/products/retire_server.html", server=found, endpoints=its)
    endpoints.retire_with_server(found, actor())
    return redirect_to(".server", f"{found.name} is retired.", public_id=public_id)
