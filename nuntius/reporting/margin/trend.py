"""A year of months, side by side."""

from dataclasses import dataclass
from itertools import chain

from nuntius.reporting.margin import entries, months, rates
from nuntius.reporting.margin.figures import Figures, exchange_for
from nuntius.reporting.margin.rates import Exchange

MONTHS = 12
QUICK_TO_READ = 40_000  # rows of the books, which take about 50 ms


@dataclass(frozen=True)
class Trend:
    currency: str  # empty if no money moved
    months: dict[str, Figures]  # the oldest first, each at its own rates


def is_quick(last: str) -> bool:
    return not entries.has_more_rows_than(QUICK_TO_READ, months.after(last, 1 - MONTHS), last)


def up_to(last: str, currency: str | None) -> Trend:
    """With no currency given, it is the one that most of the year's credit was bought in."""
    names = [months.after(last, -back) for back in reversed(range(MONTHS))]
    by_month, every_rate = {month: entries.of_month(month) for month in names}, rates.every()
    shown_in = currency or exchange_for(chain.from_iterable(by_month.values()), []).currency

    def figures_of(month: str) -> Figures:
        exchange = Exchange(shown_in, (rate for rate in every_rate if rate.month == month))
        return Figures(by_month[month], exchange)

    return Trend(shown_in, {month: figures_of(month) for month in names})
