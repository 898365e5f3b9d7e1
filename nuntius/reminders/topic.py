"""Where appointments plug into notifications."""

from typing import get_args

from nuntius.client.checks.bookings import REMINDER, Event
from nuntius.notifications import topics
from nuntius.reminders import last_check, replanning, wording
from nuntius.reminders.appointments import TOPIC

_GIVE_A_TIME = ("appointment_pending", "appointment_confirmed", REMINDER)


APPOINTMENTS = topics.Topic(
    TOPIC,
    get_args(Event),
    wording.built_in(),
    last_check.check_for,
    follow_zone=replanning.follow_a_persons_zone,
    timed_events=[REMINDER],
    corrections=dict.fromkeys(("appointment_rescheduled", "appointment_cancelled"), _GIVE_A_TIME),
)
