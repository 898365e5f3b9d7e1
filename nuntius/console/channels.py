"""How the text providers and mailers are doing, and steering an account of a text provider."""

from collections.abc import Callable
from functools import partial

from flask import Response, flash, g, request

from nuntius.console.routing import actor, blueprint, route
from nuntius.database import db
from nuntius.dispatch import quotas
from nuntius.errors import Conflict, Invalid
from nuntius.identity.organisations import Organisation
from nuntius.mail import mailers, routes
from nuntius.outbox import set_aside
from nuntius.providers.mail.registry import DRIVERS as MAIL_DRIVERS
from nuntius.providers.sms.registry import DRIVERS
from nuntius.providers.titles import title_of
from nuntius.reporting import account_health
from nuntius.reporting import channels as health
from nuntius.sms import connecting, providers
from nuntius.sms.destinations import route_changes
from nuntius.sms.destinations.routes import Role
from nuntius.sms.senders import reply_numbers
from nuntius.sms.trials import records as trials
from nuntius.web import is_partial, redirect_to, render

_ROLES: dict[str, tuple[Role | None, str]] = {
    "sending": ("sending", "sends from now on"),
    "standby": ("standby", "is the standby"),
    "none": (None, "is the standby no longer"),
}


blueprint.add_app_template_filter(title_of, "driver_title")


@blueprint.app_template_filter()
def account_title(name: str) -> str:
    if "account_titles" not in g:
        g.account_titles = health.titles()
    return str(g.account_titles.get(name, name))


@route("/channels", get="staff")
def channels() -> Response:
    found, texts_due = health.every(), health.texts_due()
    return render(
        "console/channels/_providers.html" if is_partial() else "console/channels/list.html",
        channels=found,
        days_judged=health.DAYS_JUDGED,
        cost_counts=health.cost_counts(),
        last_passes=trials.last_passes([each.provider for each in found]),
        newest_trials=trials.newest_of_each(),
        texts_due=texts_due,
        watching=texts_due > 0 and health.can_move(found),
        numbers=reply_numbers.current(),
        drivers=sorted(DRIVERS),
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


@route("/provider/<id:name>/role", post="admin")
def set_provider_role(name: str) -> Response:
    if (asked := request.form.get("role", "")) not in _ROLES:
        raise Invalid(("role", f"The role must be one of: {', '.join(_ROLES)}."))
    role, said = _ROLES[asked]
    return _after(name, partial(route_changes.give_role, name, role), said)


@route("/provider/<id:name>/pause", post="admin")
def pause_provider(name: str) -> Response:
    said = "is paused, and is handed nothing more"
    return _after(name, partial(connecting.pause, name, True), said)


@route("/provider/<id:name>/resume", post="admin")
def resume_provider(name: str) -> Response:
    return _after(name, partial(connecting.pause, name, False), "is resumed")


def _after(name: str, change: Callable[[str], None], said: str) -> Response:
    """Make a change, then go to the list of channels with its result or its refusal."""
    title = providers.find(name).title
    try:
        change(actor())
    except Conflict as refusal:
        flash(str(refusal), "bad")
        return redirect_to(".channels")
    return redirect_to(".channels", f"{title} {said}.")
