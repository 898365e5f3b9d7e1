"""The geometry of charts, in percentages, which `macros/charts.html` draws as SVG attributes."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from fractions import Fraction

GRID_LINES = 4
MOST_DAYS_LABELLED = 5  # as many as fit on a phone


@dataclass(frozen=True)
class Share:
    name: str
    count: int
    start: float
    size: float


@dataclass(frozen=True)
class Column:
    day: date
    middle: float
    labelled: bool
    shares: list[Share]


@dataclass(frozen=True)
class DayChart:
    columns: list[Column]
    width: float  # of a column
    grid: list[tuple[int, float]]  # a count, and its distance from the top
    totals: dict[str, int]


@dataclass(frozen=True)
class Bar:
    name: str
    x: float
    y: float
    height: float


@dataclass(frozen=True)
class Group:
    month: str
    middle: float
    bars: list[Bar]


@dataclass(frozen=True)
class MonthChart:
    groups: list[Group]
    width: float  # of a bar
    grid: list[tuple[str, float]]  # an amount, and its distance from the top
    zero: float  # the zero line's distance from the top
    series: set[str]


def shares(counts: Mapping[str, int], whole: int | None = None) -> list[Share]:
    """The counts laid end to end, leaving out those that are nothing."""
    whole, start, laid = whole or sum(counts.values()), 0.0, []
    for name, count in counts.items():
        if count > 0:
            size = 100 * count / whole
            laid.append(Share(name, count, round(start, 3), round(size, 3)))
            start += size
    return laid


def day_chart(days: Mapping[date, Mapping[str, int]], series: Sequence[str]) -> DayChart:
    """Name every day, the empty ones too. The first series is at the bottom."""
    counts = {day: {name: days[day].get(name, 0) for name in series} for day in sorted(days)}
    step = _round_step(max((sum(each.values()) for each in counts.values()), default=0))
    slot = 100 / max(len(counts), 1)
    label_every = math.ceil(len(counts) / MOST_DAYS_LABELLED)
    columns = [
        Column(
            day,
            middle=round(slot * (place + 0.5), 3),
            labelled=(len(counts) - 1 - place) % label_every == 0,
            shares=shares(each, step * GRID_LINES),
        )
        for place, (day, each) in enumerate(counts.items())
    ]
    grid = [(step * line, 100 - 100 * line / GRID_LINES) for line in range(GRID_LINES + 1)]
    totals = {name: sum(each[name] for each in counts.values()) for name in series}
    return DayChart(columns, round(slot * 0.68, 3), grid, totals)


def month_chart(months: Mapping[str, Mapping[str, Fraction]]) -> MonthChart:
    """Each month's amounts stand side by side. One that is negative hangs below the line."""
    amounts = [Fraction(), *(amount for each in months.values() for amount in each.values())]
    step = _round_step(math.ceil(max(amounts) - min(amounts)))
    bottom = math.floor(min(amounts) / step) * step
    top = max(math.ceil(max(amounts) / step) * step, bottom + step)
    slot = 100 / len(months)
    width = 0.78 * slot / max(1, *map(len, months.values()))

    def from_the_top(amount: Fraction | int) -> float:
        return round(float(100 * (top - amount) / (top - bottom)), 3)

    def group(place: int, month: str) -> Group:
        middle = slot * (place + 0.5)
        left, bars = middle - width * len(months[month]) / 2, []
        for index, (name, amount) in enumerate(months[month].items()):
            upper, lower = sorted([from_the_top(amount), from_the_top(0)])
            bars.append(Bar(name, round(left + index * width, 3), upper, round(lower - upper, 3)))
        return Group(month, round(middle, 3), bars)

    return MonthChart(
        groups=[group(place, month) for place, month in enumerate(months)],
        width=round(width, 3),
        grid=[(_shortened(line), from_the_top(line)) for line in range(bottom, top + 1, step)],
        zero=from_the_top(0),
        series={name for each in months.values() for name in each},
    )


def _shortened(amount: int) -> str:
    """To fit beside an axis: 150, 1.5k or 15M."""
    units = ((10**9, "bn"), (10**6, "M"), (10**3, "k"))
    unit, mark = next((each for each in units if abs(amount) >= each[0]), (1, ""))
    return f"{amount / unit:g}{mark}".replace("-", "−")


def _round_step(tallest: int) -> int:
    least = max(1, math.ceil(tallest / GRID_LINES))
    power = 10 ** (len(str(least)) - 1)
    steps = (int(power * factor) for factor in (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10))
    return next(step for step in steps if step >= least)
