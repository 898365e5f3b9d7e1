"""An appointment in a restored backup may since have been moved or cancelled.

So the scheduler does not look at it until a person lets it go, or its product sends it again.
"""

from sqlalchemy import Select, select, update

from nuntius import clock
from nuntius.database import run, transaction
from nuntius.identity import twins
from nuntius.outbox.parking import NEVER
from nuntius.reminders.appointments import Appointment

AT_ONCE = 2000

IS_NOT_HELD = Appointment.look_at.is_distinct_from(NEVER)


def hold_all() -> None:
    """Hold every live appointment. Tests' reminders reach nobody, so they need no hold."""
    live = update(Appointment).where(twins.is_live(Appointment.organisation_id))
    run(live.where(Appointment.look_at.is_not(None)).values(look_at=NEVER))


def appointments(organisation_id: int | None) -> Select[Appointment]:
    """The held appointments of one organisation, or with None of all."""
    held = select(Appointment).where(Appointment.look_at == NEVER)
    return held.filter_by(organisation_id=organisation_id) if organisation_id else held


def let_go(held: Select[Appointment]) -> int:
    """A reminder that has fallen due meanwhile goes late, unless its appointment has begun."""
    some = held.with_only_columns(Appointment.id).limit(AT_ONCE)
    done = 0
    while ids := run(some).scalars().all():
        with transaction():
            run(update(Appointment).where(Appointment.id.in_(ids)).values(look_at=clock.now()))
        done += len(ids)
    return done
