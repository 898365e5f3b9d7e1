"""The report as a spreadsheet: a line for each row, and then the total."""

from decimal import Decimal

from nuntius.reporting.margin.figures import Figures
from nuntius.reporting.margin.report import CATEGORY_NAMES, Report, Row


def table(report: Report) -> tuple[list[str], list[list[object]]]:
    rows = [*report.rows, Row(None, "Total", report.total)]
    lines = [_line(report, row) for row in rows]
    return list(lines[-1]), [[line.get(heading, 0) for heading in lines[-1]] for line in lines]


def _line(report: Report, row: Row) -> dict[str, object]:
    """The total has every heading that any row has."""
    figures = row.figures
    margin, currency = _margin(figures)
    line = {
        "Month": report.month,
        report.by.title(): row.name,
        "ID": row.key,
        **_sums(figures),
        "Margin": margin,
        "Margin currency": currency,
        "Margin is whole": figures.margin_is_whole,
        "Texts with no known cost": figures.texts_without_cost,
        "Gift credits used": figures.gift_credits,
    }
    for category, part in figures.categories.items():
        line |= {f"{CATEGORY_NAMES[category]}: {name}": it for name, it in _sums(part).items()}
    return line


def _sums(figures: Figures) -> dict[str, object]:
    """Each currency has its own column, unconverted, as an invoice has it."""
    return {
        "Texts": figures.texts,
        "Segments": figures.segments,
        "Credits used": figures.credits,
        **{f"Cost in {code}": amount for code, amount in figures.cost.decimals().items()},
        **{f"Earnings in {code}": amount for code, amount in figures.earnings.decimals().items()},
        **{f"Tax in {code}": amount for code, amount in figures.tax.decimals().items()},
    }


def _margin(figures: Figures) -> tuple[Decimal | None, str | None]:
    if figures.margin is None:
        return None, None
    currency, amount = next(iter(figures.margin.decimals().items()), (None, Decimal(0)))
    return amount, currency
