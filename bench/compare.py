"""The same benchmarks from this checkout and another, in alternating rounds."""

import json
import math
import os
import re
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from bench import side
from bench.harness import Figure

HERE = Path(__file__).parents[1]
TOLERANCE = 0.1


def compare(benchmarks, other, database, seconds, *, quick):
    """Each benchmark has one round. The time that is left goes first to those that look worse."""
    ends_at, comparisons = time.monotonic() + seconds, [_Comparison(each) for each in benchmarks]
    with _side(HERE, database, quick) as ours, _side(other, database, quick) as theirs:
        for place, comparison in enumerate(comparisons):
            comparison.add_round(ours, theirs, ours_first=place % 2 == 0)
            print(comparison, file=sys.stderr, flush=True)  # as progress, since the whole is long
        while there_is_time_for := [
            each for each in comparisons if time.monotonic() + each.round_takes < ends_at
        ]:
            comparison = min(there_is_time_for, key=lambda it: it.rounds - 2 * it.looks_worse)
            comparison.add_round(ours, theirs, ours_first=not comparison.ours_went_first)
    return comparisons


@contextmanager
def _side(checkout, database, quick):
    """Gives a function that runs a benchmark there."""
    command = [sys.executable, "-P", side.__file__, database, "quick" if quick else "full"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    with subprocess.Popen(command, cwd=checkout, env=environment, **pipes) as process:

        def run(benchmark):
            print(benchmark.__module__, benchmark.__name__, file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        yield run


class _Comparison:
    def __init__(self, benchmark):
        self._benchmark = benchmark
        self._figures = defaultdict(lambda: ([], []))  # by name: ours, and theirs
        self._trouble = set()
        self.rounds = 0

    def add_round(self, *sides, ours_first):
        began = time.monotonic()
        for place in (0, 1) if ours_first else (1, 0):
            answer = sides[place](self._benchmark)
            if isinstance(answer, str):
                self._trouble.add(answer)
                continue
            for figure in (Figure(**each) for each in answer):
                self._figures[figure.name][place].append(figure)
        self.rounds, self.ours_went_first = self.rounds + 1, ours_first
        self.round_takes = time.monotonic() - began if self._figures else math.inf

    @property
    def looks_worse(self):
        return any(is_worse for *_, is_worse in self._rows())

    def _rows(self):
        for name, (ours, theirs) in self._figures.items():
            if ours and theirs:
                here, there = (median(_own(it)[0] for it in each) for each in (ours, theirs))
                unit = _own(ours[0])[1]
                change = there - here if unit == "/s" else here - there
                yield name, here, there, unit, change > TOLERANCE * there

    def __str__(self):
        lines = [f" {self._benchmark.__name__} (rounds: {self.rounds})"]
        for name, here, there, unit, is_worse in self._rows():
            ratio = f"{here / there:.2f}x" if there else ""
            figures = f"{here:10,.2f}{there:10,.2f} {unit:3}{ratio:>7}"
            lines.append(f"  {name:52}{figures}{'  WORSE' if is_worse else ''}")
        return "\n".join([*lines, *(f"  {each}" for each in self._trouble)])


def _own(figure):
    """A value and its unit. A ratio's note begins with Nuntius's own side of it."""
    if figure.unit == "x" and (first := re.match(r"[\d,.]+", figure.note)):
        unit = "/s" if "a second" in figure.note else "ms" if " ms" in figure.note else ""
        return float(first[0].replace(",", "")), unit
    return figure.value, figure.unit
