"""Seeing what an appointment's reminders would do."""

from datetime import datetime
from zoneinfo import ZoneInfo

import click

from nuntius import clock
from nuntius.cli.common import Answer, in_app
from nuntius.client.checks.appointments import YEARS
from nuntius.errors import Invalid
from nuntius.identity import organisations, products
from nuntius.identity.products import NO_PRODUCT
from nuntius.reminders import reading
from nuntius.reminders.plans import Reminder
from nuntius.reminders.reading import Foreseen

reminders = click.Group("reminders", help="Appointments' reminders.")


@reminders.command("preview")
@click.argument("org")
@click.argument("own_id", metavar="ID")
@click.option("--at", metavar="TIME", help="As of then. With no offset, in the appointment's zone.")
@click.option("--product", metavar="CODE", help="If several use that ID. Empty for no product.")
@in_app
def preview(org: str, own_id: str, at: str | None, product: str | None) -> Answer:
    """List each offset, when it would leave and what would happen to it. Nothing is sent."""
    product_id = products.find(product).id if product else None if product is None else NO_PRODUCT
    appointment = reading.among_products(organisations.find(org).id, own_id, product_id)
    zone = ZoneInfo(appointment.zone)
    foreseen = reading.foresee(appointment, clock.now() if at is None else _time(at, zone))
    return [_row(each, zone) for each in foreseen]


def _time(typed: str, zone: ZoneInfo) -> datetime:
    try:
        at = datetime.fromisoformat(typed.strip())
    except ValueError:
        at = None
    if at is None or at.year not in YEARS:
        raise Invalid(("--at", "It must be a time such as 2027-03-29T08:00."))
    return at if at.tzinfo else at.replace(tzinfo=zone)


def _row(foreseen: Foreseen, zone: ZoneInfo) -> dict[str, object]:
    reminder, stop = foreseen.reminder, foreseen.stop
    leaves_at = reminder.goes_at.astimezone(zone) if foreseen.will_go else None
    return {
        "channel": reminder.channel,
        "offset": reminder.offset,
        "due_at": reminder.due_at.astimezone(zone),
        "leaves_at": leaves_at,
        "outcome": "skipped" if stop else reminder.fate,
        "reason": stop and stop.reason,
        "detail": stop.detail if stop else _said_of(reminder),
    }


def _said_of(reminder: Reminder) -> str:
    if reminder.notification:
        return f"It has been queued, as {reminder.notification}."
    if reminder.follows:
        return f"It goes only if {reminder.follows} does not succeed."
    if reminder.is_moved_by_quiet_hours:
        return f"It goes {'before' if reminder.goes_at < reminder.due_at else 'after'} quiet hours."
    return "It goes when it falls due." if reminder.fate == "upcoming" else "It goes now."
