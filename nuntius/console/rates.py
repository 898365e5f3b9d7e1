"""Exchange rates."""

from flask import Response, request
from wtforms import StringField

from nuntius.console.routing import actor, route
from nuntius.errors import Invalid
from nuntius.fields import checked
from nuntius.paging import page_among
from nuntius.reporting.margin import months
from nuntius.reporting.margin import rates as exchange_rates
from nuntius.reporting.margin.rates import NewRate, Pair, Rate
from nuntius.web import formats, redirect_to, render
from nuntius.web.forms import REQUIRED, Form

_RATE = "/rate/<id:month>/<id:base>/<id:quote>"


class RateForm(Form):
    rate = StringField("Rate", REQUIRED, render_kw={"inputmode": "decimal"})


class NewRateForm(RateForm):
    month = StringField("Month", REQUIRED, description="Such as 2027-01.")
    base = StringField("From", REQUIRED, description="A currency, such as USD.")
    quote = StringField("To", REQUIRED, description="Another, such as GHS.")


@route("/rates", get="staff")
def rates() -> Response:
    page = page_among(exchange_rates.every(), request.args.get("cursor"))
    return render("console/margin/rates.html", page=page)


@route("/rates/new", get="admin", post="admin")
def new_rate() -> Response:
    suggested = {name: request.args.get(name) for name in ("base", "quote")}
    form = NewRateForm(month=request.args.get("month") or months.current(), **suggested)
    if form.validate_on_submit():
        with form.refusals():
            new = form.read(NewRate)
            if there := exchange_rates.stored(new):
                raise Invalid(("rate", f"That month has {there}. Change that one instead."))
            return _saved(exchange_rates.set_rate(new, actor()))
    return render("console/margin/rate.html", form=form, rate=None)


@route(_RATE, get="admin", post="admin")
def edit_rate(**pair: str) -> Response:
    saved = exchange_rates.find(checked(Pair, **pair))
    form = RateForm(rate=saved.rate)
    if form.validate_on_submit():
        with form.refusals():
            if saved.base != pair["base"]:
                raise Invalid(("rate", f"It was changed to {saved}. Open it afresh to change it."))
            return _saved(exchange_rates.set_rate(form.read(NewRate, **pair), actor()))
    return render("console/margin/rate.html", form=form, rate=saved)


@route(f"{_RATE}/remove", get="admin", post="admin")
def remove_rate(**named: str) -> Response:
    pair, form = checked(Pair, **named), Form()
    rate = exchange_rates.find(pair)
    if form.validate_on_submit():
        exchange_rates.remove(pair, actor())
        return redirect_to(".rates", "The rate is removed.")
    return render("console/margin/remove_rate.html", form=form, rate=rate)


def _saved(rate: Rate) -> Response:
    return redirect_to(".margin", f"In {formats.month(rate.month)}, {rate}.", month=rate.month)
