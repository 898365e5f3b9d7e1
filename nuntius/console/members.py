"""A client's members."""

from typing import get_args

from flask import Response, request
from wtforms import EmailField, RadioField

from nuntius.accounts import members, organisations
from nuntius.accounts.members import NewMember, Role
from nuntius.console.clients import render_client
from nuntius.console.routing import actor, route
from nuntius.fields import checked
from nuntius.pages import redirect_to, words
from nuntius.pages.forms import REQUIRED, Form, options


class MemberForm(Form):
    email = EmailField("E-mail address", REQUIRED, render_kw={"autocomplete": "off"})
    role = RadioField(
        "Role",
        choices=options({each: words.plain(each) for each in get_args(Role)}),
        default="owner",
    )


@route("/client/<id:public_id>/members", get="staff", post="admin")
def client_members(public_id: str) -> Response:
    client, form = organisations.find(public_id), MemberForm()
    if form.validate_on_submit():
        with form.refusals():
            member = members.add(client, form.read(NewMember), actor())
            done = f"{member.email} is a member, with the {member.role} role."
            return redirect_to(".client_members", done, public_id=public_id)
    return render_client("members.html", client, members=members.of(client), form=form)


@route("/client/<id:public_id>/members/remove", post="admin")
def remove_member(public_id: str) -> Response:
    person = checked(members.Person, email=request.form.get("member", ""))
    members.remove(organisations.find(public_id), person, actor())
    return redirect_to(".client_members", f"{person.email} is removed.", public_id=public_id)
