"""What `make bench ARGS=--publish` writes into the page of figures."""

import pytest

from bench.harness import Figure
from bench.publishing import publish, table_of_figures

PAGE = """\
The method.

<!-- measured: pace -->
An old table.
<!-- end -->

<!-- measured: codes -->
Another table.
<!-- end -->
"""


@pytest.fixture
def page(tmp_path):
    (tmp_path / "figures.md").write_text(PAGE)
    return tmp_path / "figures.md"


def test_a_ratio_is_the_median_of_its_rounds_and_a_miss_is_bold():
    rounds = {"SQLite": [(9, 10), (20, 20), (4, 5)], "PostgreSQL": [(1, 2), (3, 4), (7, 10)]}
    figures = {name: [Figure.ratio("Sending", its, at_least=0.8)] for name, its in rounds.items()}
    assert table_of_figures("pace", figures).splitlines()[2:] == [
        "| Sending | ≥ 0.8× | 0.90× (0.80 to 1.00) | **0.70×** (0.50 to 0.75) |"
    ]


def test_only_the_table_that_was_measured_is_replaced(page):
    publish("pace", "A new table.", page)
    assert page.read_text() == PAGE.replace("An old table.", "\nA new table.\n")


def test_a_table_with_no_place_on_the_page_is_refused(page):
    with pytest.raises(LookupError, match="measured: email"):
        publish("email", "A new table.", page)
    assert page.read_text() == PAGE
