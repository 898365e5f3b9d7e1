"""How an appointment stands, and the one mapping from a change in that to an event."""

from dataclasses import dataclass
from datetime import UTC, datetime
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
EVENT_OF: dict[Status, Event] = {
    "pending": "appointment_pending",
    "confirmed": "appointment_confirmed",
    "completed": "appointment_confirmed",
    "cancelled": "appointment_cancelled",
    "no_show": "appointment_no_show",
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


def event_for(before: Booking | None, after: Booking, confirmed_for: str | None) -> Event | None:
    """`confirmed_for` is the fingerprint of the time that the customer holds as confirmed."""
    if before is None or before.status != after.status:
        event = EVENT_OF[after.status]
        if event != "appointment_confirmed" or confirmed_for != after.fingerprint:
            return event
    # Correcting the times of one that is over or called off is no news to anyone.
    if before and before.fingerprint != after.fingerprint and after.is_expected:
        return "appointment_rescheduled"
    return None


def held_as_confirmed(after: Booking, event: Event | None, confirmed_for: str | None) -> str | None:
    """What the customer holds as confirmed, once they have heard that event."""
    if event == "appointment_cancelled":
        return None
    if event and EVENT_OF[after.status] == "appointment_confirmed":
        return after.fingerprint
    return confirmed_for
