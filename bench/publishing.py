"""Writes measured tables into docs/figures.md, between the comments that mark their places."""

import re
from datetime import UTC, datetime
from pathlib import Path

PAGE = Path(__file__).parents[1] / "docs" / "figures.md"


def publish(name, text, page=PAGE):
    place = re.compile(f"(<!-- measured: {name} -->\n).*?(<!-- end -->)", re.DOTALL)
    written, places = place.subn(lambda it: f"{it[1]}\n{text}\n\n{it[2]}", page.read_text("utf-8"))
    if places != 1:
        raise LookupError(f"{page.name} must have one place marked `<!-- measured: {name} -->`.")
    page.write_text(written, "utf-8")


def table(name, headings, rows):
    """Its corner says what was measured and when, since one table can be published alone."""
    headings = [f"`{name}`, {datetime.now(UTC):%Y-%m-%d}", *headings]
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join(f"| {' | '.join(map(str, cells))} |" for cells in lines)


def table_of_figures(name, figures_by_database):
    """A row for each figure, and a column for each database that gave any."""
    columns = {title: its for title, its in figures_by_database.items() if its}
    rows = {}
    for title, figures in columns.items():
        for figure in figures:
            rows.setdefault((figure.name, figure.target), {})[title] = _cell(figure)
    cells = [[*row, *(found.get(title, "") for title in columns)] for row, found in rows.items()]
    return table(name, ["Target", *columns], cells)


def _cell(figure):
    value = f"**{figure.shown}**" if figure.is_missed else figure.shown
    return "<br>".join(filter(None, [f"{value} {figure.spread}".strip(), figure.note]))
