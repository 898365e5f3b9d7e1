"""Connecting, testing and disconnecting an account of a text provider."""

from flask import Response, flash, request
from wtforms import BooleanField, StringField

from nuntius import editions
from nuntius.console.credentials import Credentials
from nuntius.console.routing import actor, route
from nuntius.dispatch.accounts import ProviderAccount
from nuntius.errors import Invalid, NotFound
from nuntius.providers.contract import NoAnswer
from nuntius.providers.mail.contract import Tested
from nuntius.providers.sms.registry import DRIVERS
from nuntius.sms import balance_check, callback_addresses, connecting, providers
from nuntius.sms.connecting import Connection, Target
from nuntius.web import is_partial, redirect_to, render
from nuntius.web.forms import REQUIRED, Form, NumberField


class ProviderForm(Form):
    name = StringField(
        "Name",
        REQUIRED,
        description=(
            "Your own label for this account, in letters, digits and dashes. It cannot be changed."
        ),
        render_kw={"autocomplete": "off", "spellcheck": "false"},
    )
    per_second = NumberField(
        "Pace", REQUIRED, default="20", description="The most requests in any second."
    )
    in_flight = NumberField(
        "In flight", REQUIRED, default="32", description="The most requests open at once."
    )
    group_size = NumberField(
        "Group size",
        default="1",
        description="The most recipients in a request, for bulk sends with one wording.",
    )
    base_url = StringField("Address", description="Only in place of the provider’s own.")
    new_callback_secret = BooleanField(
        "Replace the secret in the callback address",
        description="If it has leaked. Reports are refused until the provider has the new address.",
    )


@route("/providers/new/<id:driver>", get="admin", post="admin")
def new_provider(driver: str) -> Response:
    if driver not in DRIVERS:
        raise NotFound(DRIVERS.why_missing(driver))
    return _connect(Target(driver, driver), None)


@route("/provider/<id:name>", get="admin", post="admin")
def provider(name: str) -> Response:
    saved = providers.find(name)
    if saved.driver not in DRIVERS:  # so there is nothing to set, but it can still be disconnected
        flash(DRIVERS.why_missing(saved.driver), "bad")
        return redirect_to(".disconnect_provider", name=saved.name)
    return _connect(connecting.target(saved.name), saved)


@route("/provider/<id:name>/test", post="admin")
def test_provider(name: str) -> Response:
    title = providers.find(name).title
    tested = _tested(connecting.target(name), None)
    flash(f"{title}: {tested.said}", "good" if tested.works else "bad")
    return redirect_to(".channels")


@route("/provider/<id:name>/disconnect", get="admin", post="admin")
def disconnect_provider(name: str) -> Response:
    account, form = providers.find(name), Form()
    if form.validate_on_submit():
        with form.refusals():
            connecting.disconnect(name, actor())
            return redirect_to(".channels", f"{account.title} is disconnected.")
    return render(
        "console/channels/disconnect.html",
        account=account,
        form=form,
        why_not=connecting.why_it_must_stay(account),
        has_a_session=providers.has_a_session(account.driver),
    )


def _connect(target: Target, saved: ProviderAccount | None) -> Response:
    credentials = Credentials(target.fields, target.saved_credentials if saved else {})
    form, tested = credentials.added_to(ProviderForm)(obj=saved), None
    if saved:
        del form["name"]
    elif request.method != "POST" and target.name not in providers.connected():
        form.name.data = target.name
    if not target.takes_groups:
        del form["group_size"]
    if target.has_a_session:  # its own settings give its address, and how many are in flight
        del form["base_url"], form["in_flight"]
        form.per_second.description = "The most segments in any second, as agreed with the SMSC."
    if not (saved and callback_addresses.has_secret(target.driver)):
        del form["new_callback_secret"]
    if form.validate_on_submit():
        with form.refusals(credentials.places):
            address = (form.data.get("base_url") or "").strip()
            connection = form.read(
                Connection, credentials=credentials.typed_in(form), base_url=address
            )
            if "test" not in request.form:
                with editions.changing():  # so that a free name stays free until it is taken
                    account = connecting.connect(_named_in(form, target), connection, actor())
                done = "updated" if saved else "connected"
                return redirect_to(".channels", f"{account.title} is {done}.")
            tested = _tested(_named_in(form, target), connection)
    return render(
        "console/channels/_tested.html" if is_partial() else "console/channels/provider.html",
        driver=target.driver,
        account=saved,
        form=form,
        credentials=credentials,
        tested=tested,
    )


def _named_in(form: ProviderForm, target: Target) -> Target:
    """Only a new account's form has a name, and it must not be that of one already connected."""
    if "name" not in form:
        return target
    named = connecting.target(target.driver, form.name.data)
    if named.name in providers.connected():
        raise Invalid(("name", "Another account has this name."))
    return named


def _tested(target: Target, typed: Connection | None) -> Tested:
    try:
        if typed:
            balance = balance_check.try_typed(target, typed)
        else:
            balance = balance_check.try_saved(target.name)
    except NoAnswer as error:
        return Tested(False, str(error))
    if target.has_a_session:
        return Tested(True, "It let the account sign in.")
    if balance is None:
        return Tested(True, "It answered, and keeps no balance.")
    return Tested(True, f"It answered. The balance is {balance.amount:,} {balance.unit}.")
