"""When an appointment's texts and WhatsApp messages leave, given the quiet hours."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta

from nuntius.client.checks.bookings import Booking
from nuntius.content.quiet_hours import QuietHours

USUAL_HOURS = QuietHours(time(21), time(7))  # for reminders, where none are set
LAST_CALL = timedelta(hours=2)  # the usual hours hold no reminder that is this near
SHORT_NOTICE = timedelta(hours=1)
HEAD_START = timedelta(minutes=30)  # before quiet hours: 18,000 texts at ten a second
EARLIEST_BY = timedelta(hours=26)  # the longest quiet hours, a clock change and HEAD_START
URGENT_WITHIN = timedelta(days=1)


@dataclass(frozen=True)
class Timing:
    """When one reminder may leave."""

    due_at: datetime
    starts_at: datetime
    zone: str | None = None  # of those whom it could wake. None on a channel that wakes nobody
    setting: QuietHours | None = None
    lag: timedelta = timedelta(0)  # as a fallback, its turn may come this much later

    @property
    def usual_hours(self) -> QuietHours | None:
        """The quiet hours that apply to this reminder if none are set."""
        if self.zone is None or self.starts_at - self.due_at <= LAST_CALL:
            return None
        return None if USUAL_HOURS.covers(self.starts_at, self.zone) else USUAL_HOURS

    @property
    def wanted_at(self) -> datetime:
        """When it is due, or before the quiet hours if they would hold it for too long."""
        wanted_at = self._in_time(self.due_at)
        if not self.lag or wanted_at + self.lag >= self.starts_at:
            return wanted_at
        early = self._in_time(wanted_at + self.lag) - self.lag
        return early if self.allowed_from(early) == early else wanted_at

    def _in_time(self, moment: datetime) -> datetime:
        hours, held_until = self.setting or self.usual_hours, self.allowed_from(moment)
        is_too_long = moment < held_until >= self.starts_at - SHORT_NOTICE
        if hours and self.zone and is_too_long:
            return hours.start_before(moment, self.zone) - HEAD_START
        return moment

    def allowed_from(self, moment: datetime) -> datetime:
        hours = self.setting or self.usual_hours
        if hours and self.zone and hours.covers(moment, self.zone):
            return hours.end_after(moment, self.zone)
        return moment

    def leaves_at(self, now: datetime) -> datetime:
        """When it would leave if it is still unsent, which may be after the appointment begins."""
        return self.allowed_from(max(self.wanted_at, now))


def is_urgent(before: Booking | None, after: Booking, now: datetime) -> bool:
    """Whether this is a late move or cancellation, which someone must hear of before
    setting out."""
    if after.status != "cancelled" and not (before and after.has_moved_from(before)):
        return False
    times = [after, before] if before and before.is_expected else [after]
    return any(it.starts_at - URGENT_WITHIN <= now < (it.ends_at or it.starts_at) for it in times)
