"""The log of replies, the conversation around one, and assigning one that is nobody's."""

from flask import Response, request
from wtforms import SelectField

from nuntius import settings
from nuntius.console.messages import search
from nuntius.console.routing import actor, route
from nuntius.console.searching import FilterForm
from nuntius.database import db
from nuntius.identity import organisations
from nuntius.identity.organisations import Organisation
from nuntius.identity.products import NO_PRODUCT, Product
from nuntius.notifications import owners
from nuntius.notifications.owners import Owner
from nuntius.replies import assigning
from nuntius.reporting import reply_log
from nuntius.web import redirect_to, render
from nuntius.web.forms import REQUIRED, Form, options


class AssignForm(Form):
    owner = SelectField(
        "Whose it is",
        REQUIRED,
        description="Its servers can then read these words. That cannot be undone.",
    )


@route("/messages/replies", get="staff", post="staff")
def text_replies() -> Response:
    form, only_waiting = FilterForm(), request.args.get("state") == "waiting"
    if not form.validate():
        return render("console/replies/list.html", form=form, page=None)
    if request.method == "POST":
        return search(form, ".text_replies")
    page = reply_log.page(form.scope(), request.args.get("cursor"), only_waiting=only_waiting)
    return render(
        "console/replies/list.html",
        form=form,
        page=page,
        days_kept=settings.current().message_days,
        waiting=assigning.waiting(),
        clients=_clients(),
    )


@route("/reply/<id:public_id>", get="staff", post="staff")
def reply(public_id: str) -> Response:
    kept, form = assigning.find(public_id), AssignForm()
    choices = _choices() if request.method == "POST" or not kept.organisation_id else {}
    form.owner.choices = options({"": "Choose…"} | {key: it[1] for key, it in choices.items()})
    if form.validate_on_submit():
        with form.refusals():
            owner, label = choices[form.owner.data]
            assigning.assign(public_id, owner, actor())
            return redirect_to(".reply", f"It is assigned to {label}.", public_id=public_id)
    return render(
        "console/replies/conversation.html",
        reply=kept,
        product=db.session.get(Product, kept.product_id) if kept.product_id else None,
        conversation=reply_log.conversation_around(kept),
        clients=_clients(),
        form=form,
    )


@route("/reply/<id:public_id>/dismiss", post="staff")
def dismiss_reply(public_id: str) -> Response:
    assigning.dismiss(public_id, actor())
    return redirect_to(".text_replies", "The reply is dismissed.", state="waiting")


def _clients() -> dict[int, Organisation]:
    return {client.id: client for client in organisations.every()}


def _choices() -> dict[str, tuple[Owner, str]]:
    names = organisations.labels()
    return {
        f"{client.public_id} {product.code if product else ''}".strip(): (
            Owner(client.id, product.id if product else NO_PRODUCT),
            f"{names[client.public_id]} ({product.name if product else 'its own servers'})",
        )
        for client, product in owners.every()
    }
