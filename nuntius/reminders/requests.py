"""What a caller may say of an appointment. Most fields are in `client/checks/appointments.py`."""

from typing import Annotated

from pydantic import Field

from nuntius.client.checks.appointments import MOST_STAFF, AppointmentFields, AttendeeFields
from nuntius.client.checks.notifications import Audience
from nuntius.fields import Input
from nuntius.notifications.requests import ChannelName, Details, Via


class AttendeeRequest(AttendeeFields, Details):
    via: Via | None = Field(None, description="Left out, the organisation's rules decide.")


class AppointmentRequest(AppointmentFields):
    """What is left out stays as it was. A new appointment needs `starts_at` and `customer`."""

    customer: AttendeeRequest | None = None
    staff: Annotated[list[AttendeeRequest], Field(max_length=MOST_STAFF)] | None = None


class ResendRequest(Input):
    channel: ChannelName
    audience: Audience | None = Field(None, alias="class", description="Left out, both.")
