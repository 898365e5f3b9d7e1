"""The pace, on a clock of the test's own. What a provider really sees is in the benchmark."""

from bisect import bisect_left
from itertools import pairwise
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nuntius.dispatch import pace as pacing
from nuntius.dispatch.pace import Pace


class Clock:
    now = 1000.0

    def sleep(self, seconds):
        self.now += seconds

    def stand_in(self, patch):
        time = SimpleNamespace(monotonic=lambda: self.now, sleep=self.sleep)
        patch.setattr(pacing, "time", time)
        return self


@pytest.fixture
def clock(monkeypatch):
    return Clock().stand_in(monkeypatch)


def slots_booked(pace, clock, seconds):
    slots, until = [], clock.now + seconds
    while clock.now < until:
        slots += [pace.book() for _ in range(pace.room())]
        clock.sleep(0.025)
    return slots


@settings(derandomize=True, database=None, max_examples=60)
@given(st.integers(1, 30), st.lists(st.sampled_from([0, 0, 0, 0.001, 0.3, 2]), max_size=150))
def test_however_requests_bunch_no_second_holds_too_many(per_second, gaps):
    with pytest.MonkeyPatch.context() as patch:
        clock, pace, written = Clock().stand_in(patch), Pace(per_second), []
        for gap in gaps:
            clock.sleep(gap)
            pace.admit()
            written.append(clock.now)

    assert all(bisect_left(written, at + 1) - n <= per_second for n, at in enumerate(written))


def test_slots_reach_the_pace_and_do_not_catch_up_after_a_lull(clock):
    pace = Pace(100)
    slots = slots_booked(pace, clock, 10)
    assert 95 <= (len(slots) - 1) / (slots[-1] - slots[0]) <= 100

    clock.sleep(30)

    assert min(b - a for a, b in pairwise(slots + slots_booked(pace, clock, 2))) >= 0.01


def test_a_complaint_halves_the_pace_for_a_while(clock):
    pace = Pace(100)
    for _ in range(30):  # a whole burst is refused at once
        pace.slow_down()
    assert 45 <= len(slots_booked(pace, clock, 1)) <= 60

    clock.sleep(5)
    assert len(slots_booked(pace, clock, 1)) >= 95

    pace.hold(3)
    assert slots_booked(pace, clock, 2.9) == []


def test_an_urgent_request_goes_ahead_of_those_booked_and_still_uses_a_slot(clock):
    pace = Pace(100)
    first, second = pace.book(), pace.book()

    assert pace.book(at_once=True) == clock.now
    assert pace.book() - second == pytest.approx(2 * (second - first))
