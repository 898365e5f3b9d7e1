"""Quiet hours as they are typed, and on the wall clock of any zone."""

import random
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo, available_timezones

import pytest

from nuntius.content import quiet_hours

MINUTE = timedelta(minutes=1)
CLOCK_CHANGES = {
    "Europe/London": ["2027-03-28T01:00Z", "2027-10-31T01:00Z"],
    "America/New_York": ["2027-03-14T07:00Z", "2027-11-07T06:00Z"],
    "America/Santiago": ["2027-04-04T03:00Z", "2027-09-05T04:00Z"],  # at midnight
    "Australia/Lord_Howe": ["2027-04-03T15:00Z", "2027-10-02T15:30Z"],  # by half an hour
    "Antarctica/Troll": ["2027-03-28T01:00Z", "2027-10-31T01:00Z"],  # by two hours
    "Pacific/Apia": ["2011-12-30T10:00Z"],  # by a whole day
}


@pytest.mark.parametrize(
    "typed", ["21:00-07:00", " 21:00 – 7:00 ", "21.00-07.00", "2100-0700", "9pm to 7 AM", "21-7"]
)
def test_hours_are_read_as_people_write_them(typed):
    assert str(quiet_hours.read(typed)) == "21:00-07:00"


def test_midnight_and_noon_are_read_in_either_style():
    assert {str(quiet_hours.read(it)) for it in ("12am-12pm", "24:00-12:00")} == {"00:00-12:00"}


@pytest.mark.parametrize("typed", ["21:00", "21:00-21:00", "25:00-07:00", "21:60-7", "13pm-7am", 7])
def test_anything_else_is_refused_with_an_example(typed):
    with pytest.raises(ValueError, match="such as 21:00-07:00"):
        quiet_hours.read(typed)


@pytest.mark.parametrize("seed", range(4))
def test_a_hold_ends_as_the_quiet_does_in_any_zone_and_across_a_clock_change(seed):
    chance, zones = random.Random(seed), sorted(available_timezones())
    for _ in range(100):
        zone = chance.choice([*CLOCK_CHANGES, chance.choice(zones)])
        change = datetime.fromisoformat(chance.choice(CLOCK_CHANGES.get(zone, ["2027-06-01T00Z"])))
        start = chance.randrange(0, 1440, 15)
        end = (start + chance.randrange(180, 1200, 15)) % 1440
        hours = quiet_hours.read(f"{start // 60}:{start % 60:02}-{end // 60}:{end % 60:02}")
        moment = change.astimezone(UTC) + chance.randrange(-900, 300) * MINUTE

        def is_quiet(at, zone=zone, start=start, end=end):
            shown = at.astimezone(ZoneInfo(zone))
            return (shown.hour * 60 + shown.minute - start) % 1440 < (end - start) % 1440

        case = (zone, str(hours), moment)
        assert hours.covers(moment, zone) == is_quiet(moment), case
        if is_quiet(moment):
            began, ends = hours.start_before(moment, zone), hours.end_after(moment, zone)
            around = [is_quiet(it) for it in (began - MINUTE, began, ends - MINUTE, ends)]
            assert (around, began <= moment < ends) == ([False, True, True, False], True), case
            assert ends - began <= ((end - start) % 1440 + 120) * MINUTE, case
