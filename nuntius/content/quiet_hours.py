"""Hours of the day, on a wall clock, in which nobody is to be woken."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

_TIME = r"([0-9]{1,2})(?:[:.h]?([0-9]{2}))? ?([ap]m)?"
_RANGE = re.compile(rf"{_TIME} ?(?:[-–—]|to) ?{_TIME}")
_HOW = "It must be two different times of day, such as 21:00-07:00, or none"
_STEP = timedelta(minutes=1)


@dataclass(frozen=True)
class QuietHours:
    """From `start` up to `end`, which may be on the next day."""

    start: time
    end: time

    def __str__(self) -> str:
        return f"{self.start:%H:%M}-{self.end:%H:%M}"

    def covers(self, moment: datetime, zone: str) -> bool:
        shown = moment.astimezone(ZoneInfo(zone)).time()
        if self.start < self.end:
            return self.start <= shown < self.end
        return not self.end <= shown < self.start

    def end_after(self, moment: datetime, zone: str) -> datetime:
        """When the quiet hours that cover this moment are over."""
        ends = _occurrences(self.end, moment, zone)
        return min(end for end in ends if end > moment and not self.covers(end, zone))

    def start_before(self, moment: datetime, zone: str) -> datetime:
        """When the quiet hours that cover this moment began."""
        starts = (it for it in _occurrences(self.start, moment, zone) if it <= moment)
        return max(it for it in starts if not self.covers(it - _STEP, zone))


def _occurrences(shown: time, near: datetime, zone: str) -> Iterator[datetime]:
    """A change of the clocks may repeat or skip a time, so each minute it could mean is given."""
    today = near.astimezone(ZoneInfo(zone)).date()
    for days in range(-2, 3):
        local = datetime.combine(today + timedelta(days=days), shown, ZoneInfo(zone))
        first, last = sorted(local.replace(fold=fold).astimezone(UTC) for fold in (0, 1))
        yield from (first + step * _STEP for step in range((last - first) // _STEP + 1))


def read(typed: object) -> QuietHours:
    """As people write them: `21:00-07:00`, `21.30 - 6` or `9pm to 7am`. Raises ValueError."""
    if isinstance(typed, QuietHours):
        return typed
    found = _RANGE.fullmatch(" ".join(str(typed).lower().split()))
    if found is None:
        raise ValueError(_HOW)
    hours = QuietHours(_time(*found.groups()[:3]), _time(*found.groups()[3:]))
    if hours.start == hours.end:
        raise ValueError(_HOW)
    return hours


def _time(hours: str, minutes: str | None, half: str | None) -> time:
    hour, minute = int(hours), int(minutes or 0)
    if minute > 59 or (not 1 <= hour <= 12 if half else (hour, minute) > (24, 0)):
        raise ValueError(_HOW)
    return time(hour % 12 + 12 * (half == "pm") if half else hour % 24, minute)
