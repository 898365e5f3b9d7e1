"""How the providers and mailers are doing, and connecting and steering a text provider."""

from collections.abc import Callable
from functools import partial

from flask import Response, flash, request
from wtforms import StringField

from nuntius.console.credentials import Credentials
from nuntius.console.routing import actor, route
from nuntius.database import db
from nuntius.dispatch import quotas
from nuntius.errors import Conflict, Invalid
from nuntius.identity.organisations import Organisation
from nuntius.mail import mailers, routes
from nuntius.outbox import set_aside
from nuntius.providers.contract import NoAnswer
from nuntius.providers.mail.contract import Tested
from nuntius.providers.mail.registry import DRIVERS as MAIL_DRIVERS
from nuntius.providers.sms.contract import Balance
from nuntius.providers.sms.registry import DRIVERS
from nuntius.reporting import account_health
from nuntius.reporting import channels as health
from nuntius.sms import balance_check, connecting, providers
from nuntius.sms.connecting import Connection
from nuntius.sms.destinations import route_changes
from nuntius.sms.destinations.routes import Role
from nuntius.web import is_partial, redirect_to, render
from nuntius.web.forms import REQUIRED, Form, NumberField

_ROLES: dict[str, tuple[Role | None, str]] = {
    "sending": ("sending", "sends from now on"),
    "standby": ("standby", "is the standby"),
    "none": (None, "is the standby no longer"),
}


class ProviderForm(Form):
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


@route("/channels", get="staff")
def channels() -> Response:
    found = health.every()
    connected, texts_due = {each.provider.driver for each in found}, health.texts_due()
    return render(
        "console/channels/_providers.html" if is_partial() else "console/channels/list.html",
        channels=found,
        days_judged=health.DAYS_JUDGED,
        texts_due=texts_due,
        watching=texts_due > 0 and health.can_move(found),
        unconnected=[driver for driver in sorted(DRIVERS) if driver not in connected],
        mailers={each: quotas.used_this_month(each) for each in mailers.in_order()},
        mailers_in_use=routes.in_use(mailers.in_order()),
        clients_resting={
            it: db.session.get(Organisation, it.organisation_id)
            for it in account_health.clients_resting()
        },
        health_of=account_health.of,
        set_aside=set_aside.count(),
        mail_drivers=list(MAIL_DRIVERS),
    )


@route("/provider/<id:driver>", get="admin", post="admin")
def provider(driver: str) -> Response:
    target = connecting.target(driver)
    credentials = Credentials(target.fields, target.saved_credentials)
    saved, tested = providers.connected().get(driver), None
    form = credentials.added_to(ProviderForm)(obj=saved)
    if not target.takes_groups:
        del form["group_size"]
    if form.validate_on_submit():
        with form.refusals(credentials.places):
            address = (form.base_url.data or "").strip()
            typed = credentials.typed_in(form)
            connection = form.read(Connection, credentials=typed, base_url=address)
            if "test" in request.form:
                tested = _tested(driver, connection)
            else:
                connecting.connect(target, connection, actor())
                done = "updated" if saved else "connected"
                return redirect_to(".channels", f"{driver.title()} is {done}.")
    return render(
        "console/channels/_tested.html" if is_partial() else "console/channels/provider.html",
        driver=driver,
        is_new=saved is None,
        form=form,
        credentials=credentials,
        tested=tested,
    )


@route("/provider/<id:driver>/test", post="admin")
def test_provider(driver: str) -> Response:
    tested = _tested(driver, None)
    flash(f"{driver.title()}: {tested.said}", "good" if tested.works else "bad")
    return redirect_to(".channels")


@route("/provider/<id:driver>/role", post="admin")
def set_provider_role(driver: str) -> Response:
    if (asked := request.form.get("role", "")) not in _ROLES:
        raise Invalid(("role", f"The role must be one of: {', '.join(_ROLES)}."))
    role, said = _ROLES[asked]
    return _after(partial(route_changes.give_role, driver, role), f"{driver.title()} {said}.")


@route("/provider/<id:driver>/pause", post="admin")
def pause_provider(driver: str) -> Response:
    connecting.pause(driver, True, actor())
    return redirect_to(".channels", f"{driver.title()} is paused, and is handed nothing more.")


@route("/provider/<id:driver>/resume", post="admin")
def resume_provider(driver: str) -> Response:
    return _after(partial(connecting.pause, driver, False), f"{driver.title()} is resumed.")


def _after(change: Callable[[str], None], said: str) -> Response:
    """The list of channels, saying that the change is made or why it is not."""
    try:
        change(actor())
    except Conflict as refusal:
        flash(str(refusal), "bad")
        return redirect_to(".channels")
    return redirect_to(".channels", said)


def _tested(driver: str, typed: Connection | None) -> Tested:
    target = connecting.target(driver)
    try:
        balance = (
            balance_check.try_typed(target, typed) if typed else balance_check.try_saved(driver)
        )
    except NoAnswer as error:
        return Tested(False, str(error))
    return Tested(True, _said(balance))


def _said(balance: Balance | None) -> str:
    if balance is None:
        return "It answered, and keeps no balance."
    return f"It answered. The balance is {balance.amount:,} {balance.unit}."
