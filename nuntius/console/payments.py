"""Packs and payments: what is on sale, the ways to pay, and the payments that need staff."""

from typing import Any, get_args

from flask import Response, flash, request
from wtforms import Field, SelectField, StringField

from nuntius import settings
from nuntius.console.credentials import Credentials
from nuntius.console.routing import actor, route
from nuntius.content import money
from nuntius.errors import NotFound
from nuntius.fields import checked
from nuntius.identity import passwords
from nuntius.payments import decisions, following, gateways, packs, records
from nuntius.payments.decisions import Confirmation, Resolution
from nuntius.payments.gateways import Connection
from nuntius.payments.packs import NewPack
from nuntius.payments.records import Payment
from nuntius.reporting import payment_export
from nuntius.reporting.payment_export import Period
from nuntius.web import exports, payment_pages, redirect_to, render
from nuntius.web.formats import counted
from nuntius.web.forms import REQUIRED, Form, NumberField, password_again
from nuntius.web.readers import reader


class MoneyField(NumberField):
    """Typed as 1,250.50, and read as subunits."""

    def process_formdata(self, valuelist: list[Any]) -> None:
        typed = "".join(valuelist[:1]).strip()
        self.data = money.subunits_in(typed) if typed else None


class PackForm(Form):
    credits = NumberField("Credits", REQUIRED, render_kw={"inputmode": "numeric"})
    price = MoneyField(
        "Price", REQUIRED, description="Such as 50.00.", render_kw={"inputmode": "decimal"}
    )
    currency = SelectField("Currency", choices=list(get_args(money.Currency)))


class GatewayForm(Form):
    password = password_again("The key decides whose account the money goes to.")


class DecisionForm(Form):
    """A decision is refused if the gateway has said more since the page was opened."""

    news = StringField("What happened")  # shown as a notice, and never typed

    def stale_fields(self) -> list[Field]:
        return [each for each in self.shown.changed_since() if each is self.news]


class ResolveForm(DecisionForm):
    take_back = NumberField(
        "Credits to take back",
        description="This many were bought with the money that went back. Put 0 to take none.",
        render_kw={"inputmode": "numeric"},
    )
    note = StringField("What was done", REQUIRED, description="Only staff see it.")


class ConfirmForm(DecisionForm):
    amount = MoneyField(
        "Amount that arrived",
        description="Leave it empty if it is the price.",
        render_kw={"inputmode": "decimal"},
    )
    credits = NumberField(
        "Credits to add",
        description="Leave it empty to add what the money pays for, at the pack’s rate.",
        render_kw={"inputmode": "numeric"},
    )
    note = StringField("Note", REQUIRED, description="Such as the bank’s own reference.")
    password = password_again()


@route("/payments", get="staff")
def payments() -> Response:
    if wanted := request.args.get("reference", "").strip():
        try:
            return redirect_to(".payment", public_id=records.find_for_staff(wanted).public_id)
        except NotFound:
            flash("No payment has that reference.", "warn")
    return render(
        "console/payments/list.html",
        waiting=records.needing_staff(),
        packs=packs.on_sale(),
        connected=gateways.connected(),
        offered=gateways.offered(),
        only_for_trying=gateways.only_for_trying(),
        connectable=gateways.connectable(),
        in_force=settings.current(),
        page=records.page(None, request.args.get("cursor")),
        months=payment_export.months_paid_in(),
    )


@route("/payments.csv", get="staff")
def export_payments() -> Response:
    period = checked(Period, month=request.args.get("month") or None)
    return exports.download(f"payments-{period.month or 'all'}.csv", *payment_export.table(period))


@route("/packs/new", get="admin", post="admin")
def new_pack() -> Response:
    form = PackForm(currency=packs.usual_currency())
    if form.validate_on_submit():
        with form.refusals():
            pack = packs.add(form.read(NewPack), actor())
            price = money.written(pack.price, pack.currency)
            return redirect_to(
                ".payments", f"On sale: {counted(pack.credits, 'credit')} for {price}."
            )
    return render("console/payments/pack.html", form=form)


@route("/pack/<id:public_id>/withdraw", get="admin", post="admin")
def withdraw_pack(public_id: str) -> Response:
    pack, form = packs.find(public_id), Form()
    if form.validate_on_submit():
        packs.withdraw(pack, actor())
        return redirect_to(".payments", "The pack is no longer on sale.")
    return render("console/payments/withdraw.html", pack=pack, form=form)


@route("/gateway/<id:driver>", get="admin", post="admin")
def connect_gateway(driver: str) -> Response:
    stored = gateways.connected().get(driver)
    credentials = Credentials(gateways.fields_of(driver), stored.credentials() if stored else {})
    form = credentials.added_to(GatewayForm)()
    if form.validate_on_submit():
        with form.refusals(credentials.places):
            connection = checked(Connection, credentials=credentials.typed_in(form))
            passwords.confirm(reader(), form.password.data or "")
            gateways.connect(driver, connection, actor())
            return redirect_to(".payments", f"{driver.title()} is saved.")
    page = "console/payments/gateway.html"
    return render(page, driver=driver, form=form, webhook_url=gateways.webhook_url())


@route("/gateway/<id:driver>/pause", post="admin")
def pause_gateway(driver: str) -> Response:
    paused = request.form.get("paused") == "yes"
    gateways.pause(driver, paused, actor())
    done = "It is paused. Payments that have started still count." if paused else "It is resumed."
    return redirect_to(".payments", done)


@route("/payment/<id:public_id>", get="staff", post="admin")
def payment(public_id: str) -> Response:
    found = records.find_for_staff(public_id)
    page = "console/payments/payment.html"
    if found.gateway == gateways.MANUAL:
        return _confirm(found, page)
    form = ResolveForm(news=found.explanation, take_back=decisions.credits_refunded(found) or None)
    if form.validate_on_submit():
        with form.refusals():
            resolution = form.read(Resolution)
            taken = decisions.resolve(found.reference, resolution, actor())
            done = f"{found.reference} is dealt with."
            if resolution.take_back:
                all_there_was = ", which was all there was" if taken < resolution.take_back else ""
                done += f" Took {counted(taken, 'credit')}{all_there_was}."
            return redirect_to(".payments", done)
    return render(page, payment=found, form=form)


@route("/payment/<id:public_id>/settle", get="admin", post="admin")
def settle_payment(public_id: str) -> Response:
    found = records.find_for_staff(public_id)
    decisions.require_confirmable(found)
    return _confirm(found, "console/payments/settle.html")


def _confirm(found: Payment, page: str) -> Response:
    paid_for = decisions.credits_paid_for(found) if found.can_be_settled else 0
    form = ConfirmForm(news=found.explanation, credits=paid_for or None)
    if form.validate_on_submit():
        with form.refusals():
            confirmation = form.read(Confirmation)
            passwords.confirm(reader(), form.password.data or "")
            decisions.confirm(found.reference, confirmation, actor())
            added = counted(found.credits_added or 0, "more credit")
            return redirect_to(".payments", f"{found.organisation.name} has {added}.")
    return render(page, payment=found, form=form)


@route("/payment/<id:public_id>/check", post="admin")
def check_payment(public_id: str) -> Response:
    if silence := following.ask(records.find_for_staff(public_id)):
        flash(silence, "bad")
    done = None if silence else "This is how the gateway says it stands."
    return redirect_to(".payment", done, public_id=public_id)


@route("/payment/<id:public_id>/cancel", get="admin", post="admin")
def cancel_payment(public_id: str) -> Response:
    return payment_pages.cancel(records.find_for_staff(public_id))


@route("/payment/<id:public_id>/receipt", get="staff")
def receipt(public_id: str) -> Response:
    return payment_pages.receipt(records.find_for_staff(public_id))
