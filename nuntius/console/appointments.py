"""A client's appointments, each one's timeline, and its reminder offsets as real times."""

from collections.abc import Sequence
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

from flask import Response, request
from markupsafe import Markup
from wtforms import DateTimeLocalField
from wtforms.validators import Optional

from nuntius import clock
from nuntius.client.checks.appointments import YEARS
from nuntius.client.checks.bookings import REMINDER
from nuntius.console.notification_owners import OWNER_PATH, find_place
from nuntius.console.notification_rules import in_words
from nuntius.console.routing import blueprint, route
from nuntius.notifications import channels, people, switches
from nuntius.notifications.owners import Owner
from nuntius.reminders import appointments, diary, plans, reading
from nuntius.reminders.appointments import Attendee
from nuntius.reminders.reading import Foreseen
from nuntius.web import is_partial, render
from nuntius.web.forms import Form


class ExampleForm(Form):
    example = DateTimeLocalField("For an appointment at", [Optional()], format="%Y-%m-%dT%H:%M")


@route(f"{OWNER_PATH}/appointments", get="staff")
def client_appointments(public_id: str, code: str) -> Response:
    place, past = find_place(public_id, code), request.args.get("when") == "past"
    search, cursor = (_asked_for(name) for name in ("search", "cursor"))
    zone = place.owner.live.organisation.timezone
    form = ExampleForm(request.args)
    starts_at = _example_start(form, ZoneInfo(zone))
    page = diary.page(place.owner, cursor or None, past=past, search=search)
    return render(
        f"console/appointments/{'_offsets' if is_partial() else 'list'}.html",
        place=place,
        page=page,
        names=_names_kept(place.owner, [each.customer for each in page.data]),
        past=past,
        search=search,
        zone=zone,
        example=form.example,
        starts_at=starts_at,
        offsets=_examples(place.owner.live, starts_at),
        channels=channels.every(),
        in_words=in_words,
    )


def _asked_for(name: str) -> str:
    return request.args.get(name, "").replace("\x00", "").strip()


def _names_kept(owner: Owner, attendees: Sequence[Attendee]) -> dict[str, str | None]:
    known = people.names_and_locales(owner, [each.own_id for each in attendees if each.own_id])
    return {own_id: name for own_id, (name, _) in known.items()}


def _example_start(form: ExampleForm, zone: ZoneInfo) -> datetime:
    """What was typed if it is a time, or else 09:00 a week from now."""
    typed = form.example.data
    if typed is None or typed.year not in YEARS:
        typed = datetime.combine(clock.now().astimezone(zone) + timedelta(days=7), time(9))
        form.example.data, form.example.raw_data = typed, None
    return typed.replace(tzinfo=zone).astimezone(UTC)


def _examples(owner: Owner, starts_at: datetime) -> list[Foreseen]:
    off = switches.stops_for(owner, REMINDER)
    found = [
        Foreseen(each, off.get(each.channel) or reading.why_skipped(each))
        for each in plans.for_example(owner, starts_at)
    ]
    return sorted(found, key=lambda each: each.reminder.goes_at)


@route(f"{OWNER_PATH}/appointment/<own:own_id>", get="staff")
def appointment(public_id: str, code: str, own_id: str) -> Response:
    place = find_place(public_id, code)
    found = appointments.find(place.owner, own_id)
    return render(
        "console/appointments/appointment.html",
        place=place,
        appointment=found,
        names=_names_kept(place.owner, found.attendees),
        timeline=diary.timeline(found),
        is_reminded=found.id in reading.shown_as_reminded(found),
        channels=channels.every(),
        in_words=in_words,
    )


@blueprint.app_template_filter()
def on_its_clock(moment: datetime, zone: str) -> Markup:
    """Such as "Mon 29 Mar, 09:00 BST": an appointment is kept by its own zone, not the reader's."""
    local = moment.astimezone(ZoneInfo(zone))
    year = "" if local.year == clock.now().year else f" {local.year}"
    said = f"{local:%a} {local.day} {local:%b}{year}, {local:%H:%M %Z}"
    return Markup('<time datetime="{}">{}</time>').format(local.isoformat("T", "seconds"), said)
