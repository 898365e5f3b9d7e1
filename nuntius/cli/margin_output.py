"""The report as `nuntius report` prints it."""

from collections.abc import Iterator, Mapping

from nuntius.cli.common import Record, fields, for_people
from nuntius.reporting.margin.figures import Figures
from nuntius.reporting.margin.report import CATEGORY_NAMES, NOT_KNOWN, Report, name_of_country
from nuntius.web import formats
from nuntius.web.formats import counted, number

_COUNTS = ("texts", "segments", "credits", "gift_credits", "texts_without_cost")


def as_record(report: Report) -> Record:
    unspent = report.unspent
    return {
        **fields(report, "month", "by", "currency", "lacks_rates_for"),
        "rates": [fields(each, "base", "quote", "rate") for each in report.rates],
        "total": _with_categories(report.total),
        "rows": [fields(row, "key", "name") | _with_categories(row.figures) for row in report.rows],
        "without_a_cost": [
            {"account": it.account or None, "country": it.country or None, "texts": it.texts}
            for it in report.without_a_cost
        ],
        "received": report.received.decimals(),
        "unspent": fields(unspent, "credits", "gift_credits", "held_by_waiting_texts")
        | {"value": unspent.value.decimals()},
    }


def _with_categories(figures: Figures) -> dict[str, object]:
    categories = {name: _figures(part) for name, part in figures.categories.items()}
    return _figures(figures) | {"categories": categories}


def _figures(figures: Figures) -> dict[str, object]:
    sums = ("cost", "earnings", "tax", "converted_cost", "converted_earnings", "converted_tax")
    return {
        **fields(figures, *_COUNTS),
        **{name: getattr(figures, name).decimals() for name in sums},
        "margin": None if figures.margin is None else figures.margin.decimals(),
        "margin_is_whole": figures.margin_is_whole,
    }


def as_text(report: Report) -> str:
    parts = [f"Margin for {formats.month(report.month)}", for_people(_summary(report))]
    if report.rows:
        parts += [for_people(list(_lines(report))), "\n".join(_notes(report))]
    return "\n\n".join(filter(None, parts))


def _summary(report: Report) -> Mapping[str, str]:
    total, unspent = report.total, report.unspent
    left = f"{counted(unspent.credits, 'credit')}, bought for {unspent.value}"
    return {
        "After everything": _margin(total) if report.rows else "no texts were handed over",
        "On what was sold": _margin(total.categories["sold"]),
        "Money received": str(report.received),
        "Unspent today": f"{left}; waiting texts hold {number(unspent.held_by_waiting_texts)}",
    }


def _lines(report: Report) -> Iterator[Record]:
    for name, figures in [
        *((row.name, row.figures) for row in report.rows),
        ("Total", report.total),
    ]:
        yield {report.by: name, **_cells(figures)}
        parts = {category: part for category, part in figures.categories.items() if part.texts}
        if list(parts) != ["sold"]:
            for category, part in parts.items():
                yield {report.by: f"  {CATEGORY_NAMES[category]}", **_cells(part)}


def _cells(figures: Figures) -> Record:
    cost = figures.cost.written()
    if figures.texts_without_cost:
        cost.append(f"{number(figures.texts_without_cost)} not known")
    return {
        **{name: number(getattr(figures, name)) for name in ("texts", "segments", "credits")},
        "cost": " and ".join(cost) or "0.00",
        "earnings": str(figures.earnings),
        "margin": _margin(figures),
    }


def _margin(figures: Figures) -> str:
    if figures.margin is None:
        return "needs a rate"
    return str(figures.margin) if figures.margin_is_whole else f"at most {figures.margin}"


def _notes(report: Report) -> Iterator[str]:
    for rate in report.rates:
        yield f"Converted at {rate}."
    for code in report.lacks_rates_for:
        command = f"nuntius rate set {report.month} {code} {report.currency} RATE"
        yield f"{code} is shown apart, as it has no rate. Give one with `{command}`."
    if tax := report.total.tax:
        yield f"The earnings include {tax} of tax, which is taken off the margin."
    if gifts := report.total.gift_credits:
        yield f"Credit that was a gift earns nothing: {number(gifts)} of it was used."
    if report.without_a_cost:
        yield "These texts have no known cost, so the margin leaves their cost out:"
        yield for_people(
            [
                {
                    "account": it.account or NOT_KNOWN,
                    "country": name_of_country(it.country),
                    "texts": number(it.texts),
                }
                for it in report.without_a_cost
            ]
        )
        yield "`nuntius provider cost` gives a cost to the texts that are handed over from then on."
