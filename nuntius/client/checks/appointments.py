"""What a caller may say of an appointment."""

from datetime import UTC, datetime
from typing import Annotated

from pydantic import AfterValidator, Field

from .bookings import Booking, Status
from .fields import Input, Moment, TimeZone
from .notifications import DetailFields, OrBlank, OwnId
from .problems import Conflict, Invalid, refuse_any
from .values import Values

MOST_STAFF = 50
YEARS = range(2000, 2200)


def _to_the_second(at: datetime) -> datetime:
    """Drop fractions, so that a product which stores less precision does not seem to move it."""
    if at.year not in YEARS:
        raise ValueError(f"Its year must be from {YEARS[0]} to {YEARS[-1]}")
    return at.astimezone(UTC).replace(microsecond=0)


Instant = Annotated[Moment, AfterValidator(_to_the_second)]


class AttendeeFields(DetailFields):
    id: OwnId | None = Field(None, description="Your own user ID. Left out for a stranger.")
    values: Values = Field(default_factory=dict, description="These win over the appointment's.")


class AppointmentFields(Input):
    """Every field but the people, whom the server and the fake each check in their own way."""

    status: Status | None = None
    starts_at: Instant | None = Field(None, description="ISO 8601, with an offset.")
    ends_at: Instant | None = Field(None, description="Left out, the length stays as it was.")
    timezone: Annotated[TimeZone | None, OrBlank] = Field(
        None, description="For showing its times. Without one, the organisation's."
    )
    booked_at: Instant | None = Field(None, description="Left out, the time of the first PUT.")
    values: Values | None = None
    version: Annotated[int, Field(ge=0, lt=2**63)] | None = Field(
        None, description="One lower than the last is a 409."
    )
    reminder_sent: bool | None = Field(None, description="For display only.")
    silent: bool = Field(
        False, description="Store this change and tell nobody. Reminders still go."
    )


def require_start_and_customer(starts_at: datetime | None, customer: AttendeeFields | None) -> None:
    given = {"starts_at": starts_at, "customer": customer}
    refuse_any((name, "A new appointment needs it.") for name, it in given.items() if it is None)


def require_latest(version: int | None, kept: int | None) -> None:
    if version is not None and version < (kept or 0):
        raise Conflict(f"Version {kept} is kept, and this one is older.")


def rebooked(kept: Booking, wanted: AppointmentFields) -> Booking:
    starts_at, ends_at = wanted.starts_at or kept.starts_at, wanted.ends_at
    if "ends_at" not in wanted.model_fields_set and kept.ends_at:
        ends_at = starts_at + (kept.ends_at - kept.starts_at)
    if ends_at and ends_at < starts_at:
        raise Invalid(("ends_at", "It is before the start."))
    return Booking(wanted.status or kept.status, starts_at, ends_at)
