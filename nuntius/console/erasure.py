"""Erasing a person, at their request."""

from flask import Response
from wtforms import StringField

from nuntius.console.routing import actor, route
from nuntius.identity import passwords
from nuntius.retention import erasing
from nuntius.web import redirect_to, render
from nuntius.web.formats import counted
from nuntius.web.forms import REQUIRED, Form, password_again
from nuntius.web.readers import reader

_NOUNS = {
    "texts": "text",
    "emails": "e-mail",
    "notifications": "notification",
    "appointments": "appointment",
    "people": "stored contact",
}


class ErasureForm(Form):
    address = StringField(
        "Address or number", REQUIRED, description="If the person has several, erase each in turn."
    )
    password = password_again()


@route("/erase", get="admin", post="admin")
def erase() -> Response:
    form = ErasureForm()
    if form.validate_on_submit():
        with form.refusals():
            address = erasing.address_of(form.address.data or "")
            passwords.confirm(reader(), form.password.data or "")
            done = erasing.erase(address, actor())
            counts = [counted(done[name], noun) for name, noun in _NOUNS.items()]
            return redirect_to(".erase", f"Erased: {', '.join(counts)}.")
    return render("console/erase.html", form=form)
