"""How an appointment stands, and the one mapping from a change in that to an event."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Final, Literal

Status = Literal["pending", "confirmed", "completed", "cancelled", "no_show"]
Event = Literal[
    "appointment_pending",
    "appointment_confirmed",
    "appointment_rescheduled",
    "appointment_cancelled",
    "appointment_no_show",
    "appointment_reminder",
]

REMINDER: Final = "appointment_reminder"
# The events that tell of a visit to come, and so can be answered.
STILL_ON = ("appointment_pending", "appointment_confirmed", "appointment_rescheduled", REMINDER)
EVENT_OF: dict[Status, Event] = {
    "pending": "appointment_pending",
    "confirmed": "appointment_confirmed",
    "completed": "appointment_confirmed",
    "cancelled": "appointment_cancelled",
    "no_show": "appointment_no_show",
}
NO_SHOW_IS_NEWS_FOR = timedelta(days=7)

_OVER = "The appointment is over."
_STANDS_AS: dict[Status, str] = {
    "pending": "The appointment is waiting to be confirmed.",
    "confirmed": "The appointment has since been confirmed.",
    "completed": _OVER,
    "cancelled": "The appointment is cancelled.",
    "no_show": "The appointment was missed.",
}


@dataclass(frozen=True)
class Booking:
    status: Status
    starts_at: datetime
    ends_at: datetime | None

    @property
    def fingerprint(self) -> str:
        """The same for the same two instants, whatever offset they were written with."""
        times = filter(None, (self.starts_at, self.ends_at))
        return "/".join(f"{each.astimezone(UTC):%Y%m%dT%H%M%S}Z" for each in times)

    @property
    def is_expected(self) -> bool:
        return self.status in ("pending", "confirmed")

    def has_moved_from(self, before: "Booking") -> bool:
        """Being reinstated is a move.

        Correcting the time of a visit that is not expected is not.
        """
        is_as_it_was = before.is_expected and before.fingerprint == self.fingerprint
        return self.is_expected and not is_as_it_was


def why_not_news(event: str, booking: Booking, now: datetime) -> str | None:
    """Why the event is untrue or too late for this booking, if it is. Not for reminders."""
    ended_at = booking.ends_at or booking.starts_at
    if event == "appointment_no_show":  # the one thing that can only be said afterwards
        ended_at += NO_SHOW_IS_NEWS_FOR
    if booking.status == "completed" or now >= ended_at:
        return _OVER
    is_a_move = event == "appointment_rescheduled"
    is_true = booking.is_expected if is_a_move else event == EVENT_OF[booking.status]
    return None if is_true else _STANDS_AS[booking.status]


def event_for(
    before: Booking | None, after: Booking, confirmed_for: str | None, now: datetime
) -> Event | None:
    """`confirmed_for` is the fingerprint of the time that the customer holds as confirmed."""
    if before is None and after.status == "no_show":  # history that is being imported
        return None
    event = _event_of_change(before, after, confirmed_for)
    return None if event is None or why_not_news(event, after, now) else event


def _event_of_change(
    before: Booking | None, after: Booking, confirmed_for: str | None
) -> Event | None:
    if before is None or before.status != after.status:
        event = EVENT_OF[after.status]
        if event != "appointment_confirmed" or confirmed_for != after.fingerprint:
            return event
    if before and before.fingerprint != after.fingerprint:
        return "appointment_rescheduled"
    return None


def held_as_confirmed(after: Booking, event: Event | None, confirmed_for: str | None) -> str | None:
    """What the customer holds as confirmed, once they have heard that event."""
    if event == "appointment_cancelled":
        return None
    if event and EVENT_OF[after.status] == "appointment_confirmed":
        return after.fingerprint
    return confirmed_for
