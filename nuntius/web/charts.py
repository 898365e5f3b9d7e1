"""The geometry of charts, in percentages, which `macros/charts.html` draws as SVG attributes."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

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


def _round_step(tallest: int) -> int:
    least = max(1, math.ceil(tallest / GRID_LINES))
    power = 10 ** (len(str(least)) - 1)
    steps = (int(power * factor) for factor in (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10))
    return next(step for step in steps if step >= least)
