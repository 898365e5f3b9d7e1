from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nuntius.web.charts import day_chart
from nuntius.web.formats import duration, percent


@pytest.mark.parametrize(
    ("part", "whole", "said"),
    [(1, 2, "50%"), (9_999, 10_000, "99.9%"), (1, 10_000, "0.1%"), (3, 3, "100%"), (0, 0, "–")],
)
def test_a_percentage_never_hides_a_failure(part, whole, said):
    assert percent(part, whole) == said


@pytest.mark.parametrize(
    ("seconds", "said"), [(0, "0 seconds"), (60, "1 minute"), (7_300, "2 hours"), (1e6, "11 days")]
)
def test_a_duration_is_given_in_its_largest_unit(seconds, said):
    assert duration(seconds) == said


@given(st.lists(st.tuples(st.integers(0, 10**7), st.integers(0, 50)), max_size=40))
def test_columns_stay_inside_the_chart_and_are_drawn_to_its_scale(counts):
    days = {
        date(2026, 1, 1) + timedelta(n): {"sent": sent, "failed": failed}
        for n, (sent, failed) in enumerate(counts)
    }

    chart = day_chart(days, ["sent", "failed"])

    top, _ = chart.grid[-1]
    for column, pair in zip(chart.columns, counts, strict=True):
        assert sum(pair) <= top
        height = sum(share.size for share in column.shares)
        assert height == pytest.approx(100 * sum(pair) / top, abs=0.01)
    assert sum(column.labelled for column in chart.columns) <= 5
