"""Signing in and out, and choosing a password from an invitation or a reset link."""

import re
from datetime import timedelta

from flask import Response, request, session
from wtforms import EmailField, PasswordField, StringField

from nuntius import clock
from nuntius.errors import Unauthenticated
from nuntius.identity import passwords, people, second_factor, staff
from nuntius.identity.passwords import Claim, Credentials, NewPassword
from nuntius.identity.people import Person
from nuntius.identity.servers import hash_of
from nuntius.mail import own_mail
from nuntius.web import access, letters, readers
from nuntius.web.access import Door, WhoT
from nuntius.web.forms import REQUIRED, Form, new_password
from nuntius.web.rendering import go_to, redirect_to, render

TIME_FOR_THE_CODE = timedelta(minutes=10)


class SignInForm(Form):
    email = EmailField("E-mail address", REQUIRED, render_kw={"autocomplete": "username"})
    password = PasswordField("Password", REQUIRED, render_kw={"autocomplete": "current-password"})


class CodeForm(Form):
    code = StringField(
        "Code",
        REQUIRED,
        description="The six digits in your authenticator app, or one of your recovery codes.",
        render_kw={"autocomplete": "one-time-code", "spellcheck": "false"},
    )


class ChoosePasswordForm(Form):
    password = new_password()


class ForgottenForm(Form):
    email = EmailField("E-mail address", REQUIRED, render_kw={"autocomplete": "username"})


def serve(door: Door[WhoT]) -> None:
    door.route("/sign-in", get="anyone", post="anyone")(sign_in)
    door.route("/sign-in/code", get="anyone", post="anyone")(sign_in_code)
    door.route("/sign-out", post="anyone")(sign_out)
    door.route("/password", get="anyone", post="anyone")(forgotten_password)
    door.route("/password/<id:token>", get="anyone", post="anyone")(choose_password)


def sign_in() -> Response:
    form = SignInForm()
    if form.validate_on_submit():
        with form.refusals():
            return _after_password(
                passwords.identify(form.read(Credentials), request.remote_addr or "")
            )
    return render("sign_in/sign_in.html", form=form, has_staff=staff.anyone())


def sign_in_code() -> Response:
    person = _awaiting_code()
    if person is None:
        return redirect_to(".sign_in", next=_wanted())
    form = CodeForm()
    if form.validate_on_submit():
        with form.refusals():
            second_factor.check(person, form.code.data or "")
            return _enter(person)
    return render("sign_in/code.html", form=form)


def sign_out() -> Response:
    readers.sign_out()
    return redirect_to(".sign_in", "You are signed out.")


def forgotten_password() -> Response:
    form, can_mail = ForgottenForm(), own_mail.why_not() is None
    if can_mail and form.validate_on_submit():
        with form.refusals():
            person = passwords.forgotten_by(form.read(Claim), request.remote_addr or "")
            if person and access.current().admits(person):
                letters.send_reset(person, access.current().name)
            return redirect_to(".sign_in", "If that address has an account, a link is on its way.")
    return render("sign_in/forgotten.html", form=form, can_mail=can_mail)


def choose_password(token: str) -> Response:
    """Opening the link uses nothing up, since mail scanners open links unasked."""
    person, form = passwords.holder_of_link(token), ChoosePasswordForm()
    if form.validate_on_submit():
        with form.refusals():
            return _after_password(passwords.use_link(token, form.read(NewPassword)))
    return render("sign_in/choose_password.html", form=form, person=person)


def _after_password(person: Person) -> Response:
    if not access.current().admits(person):
        raise Unauthenticated(access.current().not_for_you)
    if second_factor.of(person) is None:
        return _enter(person)
    until = (clock.now() + TIME_FOR_THE_CODE).timestamp()
    session["awaiting_code"] = [person.email, _password_stamp(person), until]
    return redirect_to(".sign_in_code", next=_wanted())


def _awaiting_code() -> Person | None:
    """The person who has just given their password, unless that password has since changed."""
    email, stamp, until = session.get("awaiting_code", ["", "", 0])
    person = people.with_email(email) if clock.now().timestamp() < until else None
    if person and access.current().admits(person) and stamp == _password_stamp(person):
        return person
    return None


def _password_stamp(person: Person) -> str:
    return hash_of(person.password_hash or "")


def _enter(person: Person) -> Response:
    readers.sign_in(person)
    return go_to(_wanted() or access.current().home())


def _wanted() -> str | None:
    address = request.args.get("next", "")
    return address if re.fullmatch(f"/{access.current().name}/[!-~]{{0,1000}}", address) else None
