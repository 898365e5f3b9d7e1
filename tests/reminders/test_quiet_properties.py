"""Random offsets, hours and zones around changes of the clocks, played as the scheduler would."""

import random
from collections import Counter
from datetime import UTC, datetime, time
from zoneinfo import ZoneInfo

import pytest

from nuntius.content.quiet_hours import QuietHours
from nuntius.notifications.fallback_rules import FallbackRule
from nuntius.reminders import plans
from nuntius.reminders.appointments import Appointment, QueuedReminder
from tests.support.appointments import DAY, HOUR, MINUTE

CLOCK_CHANGES = {
    "Africa/Accra": [(6, 15)],
    "Asia/Kathmandu": [(6, 15)],
    "Pacific/Kiritimati": [(6, 15)],
    "Europe/London": [(3, 28), (10, 31)],
    "America/New_York": [(3, 14), (11, 7)],
    "America/Santiago": [(4, 4), (9, 5)],  # at midnight
    "Australia/Lord_Howe": [(4, 4), (10, 3)],  # by half an hour
}
OFFSETS = [10, 60, 90, 120, 121, 180, 360, 600, 645, 720, 1440, 2000, 2880]
ALL = FallbackRule("appointment_reminder", "all", [], None, "built_in")


class Case:
    def __init__(self, dice):
        self.dice, self.zone = dice, dice.choice(list(CLOCK_CHANGES))
        day = datetime(2027, *dice.choice(CLOCK_CHANGES[self.zone]), tzinfo=UTC)
        self.starts_at = day + dice.randrange(-48, 192) * 15 * MINUTE
        self.booked_at = self.starts_at - dice.choice([4 * DAY, dice.randrange(1, 1800) * MINUTE])
        self.offsets, self.hours = dice.sample(OFFSETS, dice.randint(1, 4)), self.some_hours()

    def some_hours(self):
        start, end = (time(n // 2, n % 2 * 30) for n in self.dice.sample(range(48), 2))
        return self.dice.choice([None, QuietHours(time(21), time(7)), QuietHours(start, end)])

    def is_quiet(self, moment, offset):
        """Written from the manual, with none of the planner's code."""

        def within(at, start, end):
            shown = at.astimezone(ZoneInfo(self.zone)).time()
            return start <= shown < end if start < end else shown >= start or shown < end

        if self.hours:
            return within(moment, self.hours.start, self.hours.end)
        night = (time(21), time(7))
        return within(moment, *night) and offset > 120 and not within(self.starts_at, *night)

    def plan(self, queued, now):
        it = Appointment(
            status="confirmed", starts_at=self.starts_at, booked_at=self.booked_at, moves=0
        )
        policy = plans.Policy({"sms": self.offsets}, self.hours, ALL)
        rows = [
            QueuedReminder(fingerprint=it.booking.fingerprint, channel="sms", minutes=n, moves=0)
            for n in queued
        ]
        return plans.plan(it, policy, {"sms": self.zone}, rows, now)

    def play(self, *, with_upsets):
        """Each offset that left, and when."""
        left, now = [], self.booked_at
        while True:
            planned = self.plan([offset for offset, _ in left], now)
            for each in (it for it in planned if it.goes_now):
                assert not self.is_quiet(now, each.offset), vars(self)
                assert now < self.starts_at, vars(self)
                left.append((each.offset, now))
            if not (looks := [it.leaves_at for it in planned if it.fate == "upcoming"]):
                return left
            now = min(looks)
            if with_upsets and self.dice.random() < 0.4:
                now += self.dice.randrange(600) * MINUTE  # Nuntius was down
                self.hours = self.some_hours()


@pytest.mark.parametrize("seed", [1, 2])
def test_none_leaves_in_quiet_hours_twice_together_or_out_of_order(seed):
    dice = random.Random(seed)
    for _ in range(1500):
        case = Case(dice)
        left = case.play(with_upsets=True)
        offsets, moments = [offset for offset, _ in left], [at for _, at in left]
        assert offsets == sorted(set(offsets), reverse=True), vars(case)
        assert moments == sorted(set(moments)), vars(case)


@pytest.mark.parametrize("seed", [3, 4])
def test_each_leaves_as_foreseen_and_the_last_is_never_lost(seed):
    dice, seen = random.Random(seed), Counter()
    for _ in range(1500):
        case = Case(dice)
        foreseen = case.plan([], case.booked_at)

        left = case.play(with_upsets=False)

        assert left == [(it.offset, it.leaves_at) for it in foreseen if it.is_to_come], vars(case)
        if case.starts_at - case.booked_at == 4 * DAY:
            assert left[-1][0] == min(case.offsets), vars(case)
            for offset, at in left:
                due_at = case.starts_at - offset * MINUTE
                assert at == due_at or case.is_quiet(due_at, offset), vars(case)
                assert at <= due_at or at < case.starts_at - HOUR, vars(case)
                seen["early" if at < due_at else "held" if at > due_at else "on time"] += 1
        seen.update(it.reason for it in foreseen)
    assert min(seen[each] for each in ("early", "held", "merged", "quiet_hours")) >= 20
