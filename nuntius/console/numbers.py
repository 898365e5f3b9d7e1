"""The numbers and short codes that people can reply to."""

from flask import Response
from wtforms import SelectField, StringField

from nuntius.console.routing import actor, route
from nuntius.identity import organisations
from nuntius.sms import providers
from nuntius.sms.senders import reply_numbers
from nuntius.web import redirect_to, render
from nuntius.web.forms import REQUIRED, Form, options


class NumberForm(Form):
    account = SelectField("Account", REQUIRED, description="The one at which it receives.")
    number = StringField(
        "Number or short code", REQUIRED, description="Such as +233 24 400 0000, or 1945."
    )
    client = SelectField(
        "Owner",
        default="",
        description="A client’s appointment texts go from its own number, in place of its name.",
    )


@route("/numbers", get="staff")
def numbers() -> Response:
    found, in_force = reply_numbers.every(), reply_numbers.current()
    return render("console/replies/numbers.html", numbers=found, in_force=in_force)


@route("/numbers/new", get="admin", post="admin")
def new_number() -> Response:
    form, connected = NumberForm(), providers.connected().values()
    able = {it.name: it.title for it in connected if providers.takes_replies(it.driver)}
    form.account.choices = options(able)
    form.client.choices = options({"": "Shared by every client"} | organisations.labels())
    if form.validate_on_submit():
        with form.refusals():
            owner = organisations.find(form.client.data) if form.client.data else None
            added = reply_numbers.add(form.account.data, form.number.data or "", owner, actor())
            return redirect_to(".numbers", f"{added.number} is added.")
    return render("console/replies/new_number.html", form=form)


@route("/provider/<id:name>/number/<own:number>/remove", get="admin", post="admin")
def remove_number(name: str, number: str) -> Response:
    stored, form = reply_numbers.find(name, number), Form()
    if form.validate_on_submit():
        reply_numbers.remove(name, number, actor())
        return redirect_to(".numbers", f"{stored.number} is removed.")
    return render("console/replies/remove_number.html", number=stored, form=form)
