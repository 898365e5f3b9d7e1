"""Whether the Service made money in a month, and the exports that prove it."""

from collections.abc import Sequence
from fractions import Fraction

from flask import Response, request

from nuntius import settings
from nuntius.console.routing import route
from nuntius.errors import NotFound
from nuntius.fields import Code, CurrencyCode, Input, Month, checked
from nuntius.identity.names import folded
from nuntius.paging import page_among
from nuntius.reporting import text_export
from nuntius.reporting.margin import entries, export, months, report, trend
from nuntius.reporting.margin.figures import Figures
from nuntius.reporting.margin.report import Asked, Report, Row
from nuntius.reporting.margin.trend import Trend
from nuntius.sms import providers
from nuntius.web import charts, exports, render

_WORDS = {"category_names": report.CATEGORY_NAMES, "name_of_country": report.name_of_country}


class _Year(Input):
    month: Month
    currency: CurrencyCode | None


class _Texts(Input):
    month: Month
    account: Code | None


@route("/margin", get="staff")
def margin() -> Response:
    made, search = report.of(_asked()), request.args.get("q", "").strip()
    return render(
        "console/margin/report.html",
        report=made,
        page=page_among(_listed(made, search), request.args.get("cursor")),
        search=search,
        months=_to_choose_from(made.month),
        this_month=months.current(),
        connected=providers.connected(),
        **(_year(made.month, made.currency) if trend.is_quick(made.month) else {}),
        **_WORDS,
    )


@route("/margin/year", get="staff")
def margin_year() -> Response:
    """The year's chart. With large books, the report's page loads it afterwards to open sooner."""
    asked = checked(_Year, month=_asked().month, currency=request.args.get("currency") or None)
    return render("console/margin/year.html", **_year(asked.month, asked.currency))


@route("/margin/row", get="staff")
def margin_row() -> Response:
    made, key = report.of(_asked()), request.args.get("key") or None
    row = next((each for each in made.rows if each.key == key), None)
    if row is None:
        raise NotFound(f"That {made.by} has no texts in this month.")
    days_kept = settings.current().message_days
    return render("console/margin/row.html", report=made, row=row, days_kept=days_kept, **_WORDS)


@route("/margin.csv", get="staff")
def export_margin() -> Response:
    made = report.of(_asked())
    return exports.download(f"margin-{made.month}-by-{made.by}.csv", *export.table(made))


@route("/margin/texts.csv", get="staff")
def export_handed_over() -> Response:
    """With no `account`, every account's. An empty one means those whose account is not known."""
    account = request.args.get("account")
    month = checked(_Texts, month=_asked().month, account=account or None).month
    name = "-".join(filter(None, ["texts", month, account]))
    lines = text_export.in_the_books(month, account)
    return exports.download(f"{name}.csv", text_export.HEADER, lines)


def _asked() -> Asked:
    given = {name: value for name in Asked.model_fields if (value := request.args.get(name))}
    return checked(Asked, **given)


def _to_choose_from(chosen: str) -> list[str]:
    """The latest first."""
    known, first = [months.current()], entries.first_month()
    while first and known[-1] > first:
        known.append(months.after(known[-1], -1))
    return sorted({*known, chosen}, reverse=True)


def _listed(made: Report, search: str) -> Sequence[Row]:
    rows, wanted = made.rows, folded(search)
    if wanted:
        rows = [row for row in rows if wanted in folded(row.name) or search == row.key]
    if request.args.get("order") == "margin":
        rows = sorted(rows, key=lambda row: _lowest_first(row.figures, made.currency or ""))
    return rows


def _lowest_first(figures: Figures, currency: str) -> tuple[bool, Fraction]:
    """A margin that cannot be compared with the rest comes before them, so that it is seen."""
    margin = figures.margin
    if margin is None or margin.currencies - {currency}:
        return False, Fraction()
    return True, margin.of(currency)


def _year(last: str, currency: str | None) -> dict[str, object]:
    year = trend.up_to(last, currency)
    return {"last": last, "year": year, "chart": _chart(year)}


def _chart(year: Trend) -> charts.MonthChart:
    """A month that is not all in the one currency is left empty."""
    bars: dict[str, dict[str, Fraction]] = {}
    for month, figures in year.months.items():
        earnings, cost = figures.converted_earnings, figures.converted_cost
        bars[month] = {}
        if earnings.currencies | cost.currencies <= {year.currency}:
            earned, spent = earnings.of(year.currency), cost.of(year.currency)
            kept = earned - figures.converted_tax.of(year.currency)
            whole = "loss" if figures.is_a_loss else "margin"
            margin = whole if figures.margin_is_whole else "margin_at_most"
            bars[month] = {"earnings": earned, "cost": spent, margin: kept - spent}
    return charts.month_chart(bars)
