"""The built-in wording, for every event, class and channel. Its texts keep to the GSM alphabet."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from nuntius.client.checks.bookings import Event
from nuntius.client.checks.notifications import Audience
from nuntius.notifications import channels
from nuntius.notifications.channels import Channel
from nuntius.notifications.topics import Slot
from nuntius.providers.channels.contract import Words

NAMELESS = "a customer"

_WHEN = "{appointment_date} at {appointment_time}"
_YOURS = "Your appointment with {organisation_name}"
_THEIRS = "The appointment with {customer_label}"
# The appointment goes ahead without them, so the wording of a cancellation would mislead.
TAKEN_OFF = {
    "subject": "You are off an appointment – {appointment_date}",
    "body": f"Hello,\n\nYou are no longer on the appointment on {_WHEN}.\n\n{{organisation_name}}",
}
_LABELS = {"service_name": "Service: ", "location": "Where: "}
_LINKS = ("map_url", "calendar_url", "manage_url")
_TITLES = {"dr", "miss", "mr", "mrs", "ms", "prof", "rev"}


class _Said(NamedTuple):
    subject: str
    sentence: str
    is_still_on: bool = True


_SAID: dict[Audience, dict[Event, _Said]] = {
    "customer": {
        "appointment_pending": _Said(
            "We have your request", f"{_YOURS} on {_WHEN} is waiting to be confirmed."
        ),
        "appointment_confirmed": _Said(
            "Your appointment is confirmed", f"{_YOURS} is confirmed for {_WHEN}."
        ),
        "appointment_rescheduled": _Said(
            "Your appointment has changed", f"{_YOURS} has changed. It is now on {_WHEN}."
        ),
        "appointment_cancelled": _Said(
            "Your appointment is cancelled", f"{_YOURS} on {_WHEN} is cancelled.", False
        ),
        "appointment_no_show": _Said(
            "We missed you",
            f"We missed you at {{organisation_name}} on {_WHEN}. Please get in touch to rebook.",
            False,
        ),
        "appointment_reminder": _Said(
            "A reminder of your appointment", f"Reminder: {_YOURS} is on {_WHEN}."
        ),
    },
    "internal": {
        "appointment_pending": _Said(
            "To confirm: {customer_label}", f"{_THEIRS} on {_WHEN} is waiting to be confirmed."
        ),
        "appointment_confirmed": _Said(
            "Confirmed: {customer_label}", f"{_THEIRS} is confirmed for {_WHEN}."
        ),
        "appointment_rescheduled": _Said(
            "Changed: {customer_label}", f"{_THEIRS} has changed. It is now on {_WHEN}."
        ),
        "appointment_cancelled": _Said(
            "Cancelled: {customer_label}", f"{_THEIRS} on {_WHEN} is cancelled.", False
        ),
        "appointment_no_show": _Said(
            "Missed: {customer_label}", f"{_THEIRS} on {_WHEN} was missed.", False
        ),
        "appointment_reminder": _Said(
            "Coming up: {customer_label}", f"Reminder: {_THEIRS} is on {_WHEN}."
        ),
    },
}


def built_in() -> dict[Slot, Words]:
    return {
        Slot(event, channel.name, audience): _words(channel, event, audience, said)
        for audience, by_event in _SAID.items()
        for event, said in by_event.items()
        for channel in channels.every().values()
    }


def _words(channel: Channel, event: Event, audience: Audience, said: _Said) -> Words:
    is_customer = audience == "customer"
    if channel.name == "email":
        opening = "{greeting}," if is_customer else "Hello,"
        more = "{appointment_details}" if said.is_still_on else ""
        body = f"{opening}\n\n{said.sentence}{more}\n\n{{organisation_name}}"
        return Words(body, f"{said.subject} – {{appointment_date}}")
    if channel.name == "whatsapp":  # Meta lets a business open a conversation only by a template
        whom = "{organisation_name}" if is_customer else "{customer_label}"
        return Words(
            template=event if is_customer else f"{event}_staff",
            language="en",
            parameters=[whom, "{appointment_date}", "{appointment_time}"],
        )
    return Words(said.sentence, said.subject if "subject" in channel.takes else "")


def well_known(values: Mapping[str, Any]) -> dict[str, str]:
    """The given values that have a built-in meaning, such as a label or a link."""
    given = ((name, values.get(name)) for name in (*_LABELS, *_LINKS))
    return {name: text for name, text in given if isinstance(text, str) and text.strip()}


def details(values: Mapping[str, Any]) -> str:
    """A paragraph of those well-known values that were given, since wording has no conditions."""
    lines = [f"{_LABELS.get(name, '')}{text}" for name, text in well_known(values).items()]
    return "\n".join(["\n", *lines]) if lines else ""


def first_name(name: str) -> str:
    untitled = (word for word in name.split() if word.lower().rstrip(".") not in _TITLES)
    return next(untitled, "").rstrip(",")
