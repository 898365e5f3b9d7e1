"""Clients: the list, one client at a glance, its details, and suspending it."""

from datetime import date, timedelta

from flask import Response, request
from wtforms import SelectField, StringField

from nuntius import clock, settings
from nuntius.config import config
from nuntius.console.routing import actor, route
from nuntius.credit import ledger, statements
from nuntius.credit.counters import texts_counted
from nuntius.identity import organisations, servers
from nuntius.identity.organisations import NewOrganisation, Organisation
from nuntius.mail import usage as email_usage
from nuntius.reporting import directory
from nuntius.sms import usage
from nuntius.sms.pumping import countries
from nuntius.web import redirect_to, render
from nuntius.web.forms import REQUIRED, Form, time_zones

DAYS_CHARTED = 30
YEARS_LISTED = 3
SUSPENDED = "notify.suspended"


class ClientForm(Form):
    name = StringField("Name", REQUIRED)
    country = StringField(
        "Country", description="Two letters, such as GH. Lets numbers be given in national form."
    )
    timezone = SelectField("Time zone", choices=time_zones, validate_choice=False)


def render_client(template: str, client: Organisation, **context: object) -> Response:
    """One of the tabs of a client's page."""
    in_force = settings.current(client.id)
    return render(f"console/clients/{template}", client=client, in_force=in_force, **context)


@route("/clients", get="staff")
def clients() -> Response:
    search = request.args.get("search", "").strip()
    page = directory.clients(search, request.args.get("cursor"))
    ids = [each.id for each in page.data]
    return render(
        "console/clients/list.html",
        page=page,
        search=search,
        products=directory.product_names(ids),
        credit=statements.credit_of_each(ids),
        texts=statements.texts_of_each(ids, clock.month_of(clock.now())),
        in_force=settings.for_each(ids),
    )


@route("/clients/new", get="admin", post="admin")
def new_client() -> Response:
    form = ClientForm(timezone=config().timezone.key)
    if form.validate_on_submit():
        with form.refusals():
            added = organisations.add(form.read(NewOrganisation), actor())
            return redirect_to(".client", f"{added.name} is added.", public_id=added.public_id)
    return render("console/clients/details.html", form=form, client=None)


@route("/client/<id:public_id>", get="staff")
def client(public_id: str) -> Response:
    found, now = organisations.find(public_id), clock.now()
    days = [clock.day_of(now) - timedelta(days=back) for back in range(DAYS_CHARTED)]
    used = usage.daily_totals(found, since=days[-1])
    return render_client(
        "summary.html",
        found,
        credit=ledger.credit_of(found.id),
        texts=texts_counted(found.id, clock.month_of(now)),
        days={day: vars(used.get(day, usage.Totals())) for day in days},
        subscriptions=organisations.subscriptions_of(found),
        allowances_used=statements.allowances_used(found, clock.month_of(now)),
        servers=servers.acting_for(found),
    )


@route("/client/<id:public_id>/edit", get="admin", post="admin")
def edit_client(public_id: str) -> Response:
    found = organisations.find(public_id)
    form = ClientForm(obj=found)
    if form.validate_on_submit():
        with form.refusals():
            countries.change_details(found, form.read(NewOrganisation), actor())
            return redirect_to(".client", "The details are saved.", public_id=public_id)
    return render("console/clients/details.html", form=form, client=found)


@route("/client/<id:public_id>/suspend", get="admin", post="admin")
def suspend_client(public_id: str) -> Response:
    found = organisations.find(public_id)
    if request.method != "POST":
        return render("console/clients/suspend.html", client=found)
    settings.change(SUSPENDED, True, found, actor())
    return redirect_to(".client", public_id=public_id)


@route("/client/<id:public_id>/resume", post="admin")
def resume_client(public_id: str) -> Response:
    found = organisations.find(public_id)
    if settings.current().suspended:
        settings.change(SUSPENDED, False, found, actor())
    else:  # reset, so that a later suspension of the whole Service applies to it
        settings.reset(SUSPENDED, found, actor())
    return redirect_to(".client", f"{found.name} can send again.", public_id=public_id)


@route("/client/<id:public_id>/usage", get="staff")
def client_usage(public_id: str) -> Response:
    found, today = organisations.find(public_id), clock.day_of(clock.now())
    since = date(today.year - YEARS_LISTED, 1, 1)
    used, emails = usage.daily_totals(found, since), email_usage.by_month(found, since)
    texts = usage.by_month(used)
    months = {
        month: (texts.get(month, usage.Totals()), emails[month])
        for month in sorted({*texts, *emails}, reverse=True)
    }
    chosen = request.args.get("month", "")
    if chosen not in months:
        chosen = next(iter(months), clock.month_of(today))
    first = date.fromisoformat(f"{chosen}-01")
    span = (first + timedelta(days=on) for on in range(31))
    days = {day: vars(used.get(day, usage.Totals())) for day in span if day.month == first.month}
    return render_client("usage.html", found, months=months, chosen=chosen, days=days)
