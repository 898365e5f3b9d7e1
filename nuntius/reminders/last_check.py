"""A reminder carries a fingerprint, which is held against its appointment at each hand-over."""

from sqlalchemy import bindparam, select

from nuntius import clock
from nuntius.database import db
from nuntius.notifications.owners import Owner
from nuntius.reminders import plans
from nuntius.reminders.appointments import Appointment
from nuntius.reminders.plans import WHY_NOT, Reminder

_FIND = select(Appointment).filter_by(
    **{name: bindparam(name) for name in (*Owner._fields, "own_id")}
)


def fingerprint_of(appointment: Appointment, reminder: Reminder) -> str:
    return f"{_time_of(appointment)} {reminder.channel} {reminder.offset}"


def _time_of(appointment: Appointment) -> str:
    """With the count of its moves, so that moving it back revives nothing that was waiting."""
    return f"{appointment.booking.fingerprint}#{appointment.moves}"


def why_outdated(owner: Owner, own_id: str, fingerprint: str) -> str | None:
    time, channel, offset = fingerprint.split()
    appointment = db.session.scalar(_FIND, {**owner.columns, "own_id": own_id})
    if appointment is None:
        return "The appointment is no longer kept."
    if _time_of(appointment) != time:
        return WHY_NOT["moved"]
    on_its_channel = plans.offsets_of(owner).get(channel, ())
    reason = plans.why_too_late(appointment, int(offset), on_its_channel, clock.now())
    return reason and WHY_NOT[reason]
