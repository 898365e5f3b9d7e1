"""Holding messages through quiet hours. It is asked as each is accepted, and again as it leaves."""

from datetime import datetime

from sqlalchemy import ColumnElement, ScalarSelect, bindparam, func, select, update

from nuntius import clock, settings
from nuntius.content.quiet_hours import QuietHours
from nuntius.database import run, transaction
from nuntius.outbox import tasks
from nuntius.outbox.lines import Line
from nuntius.outbox.tasks import Hold, Task
from nuntius.settings import Settings

CHANNELS = ("sms", "whatsapp")  # those that make a phone ring
LET_GO_AT_ONCE = 500

_IS_HELD = Task.held_under.is_not(None)


def hold_at(
    moment: datetime, in_force: Settings, zone: str, *, otherwise: QuietHours | None = None
) -> Hold | None:
    """The hold on a message leaving at `moment`, if any.

    `otherwise` applies if no hours are set.
    """
    hours = in_force.quiet_hours or otherwise
    if hours is None or not hours.covers(moment, zone):
        return None
    span = (hours.start_before(moment, zone), hours.end_after(moment, zone))
    return Hold(*span, str(in_force.quiet_hours))


def held_until(lane: str, **which: object) -> ScalarSelect[datetime]:
    """A subquery for the time at which quiet hours release the first of these rows."""
    row = Task.__table__.alias("held")
    theirs = (row.c[name] == value for name, value in {"lane": lane, **which}.items())
    first = select(func.min(row.c.run_at)).where(row.c.held_under.is_not(None), *theirs)
    return first.correlate_except(row).scalar_subquery()


def follow_the_setting() -> None:
    """Release rows whose quiet hours have since changed, so that they are checked again."""
    is_waiting = (_IS_HELD, Task.claim_token.is_(None), Task.run_at > clock.now())
    held = run(select(Task.line, Task.held_under).where(*is_waiting).distinct()).all()
    in_force = (
        settings.for_each({Line.of(line).organisation_id for line, _ in held}) if held else {}
    )
    for line, under in held:
        if under != str(in_force[Line.of(line).organisation_id].quiet_hours):
            while _let_some_go(*is_waiting, Task.line == line, Task.held_under == under):
                pass


@transaction()
def _let_some_go(*which: ColumnElement[bool]) -> bool:
    found = select(Task.id, Task.held_from, Task.run_at, Task.expires_at).where(*which)
    now, rows = clock.now(), []
    for it in run(found.order_by(Task.id).limit(LET_GO_AT_ONCE).with_for_update(skip_locked=True)):
        due = max(it.held_from, now)
        expiry = {"expires_at": it.expires_at and it.expires_at - (it.run_at - due)}
        rows.append({"task": it.id, **tasks.due_at(due, now), **tasks.NOT_HELD, **expiry})
    if rows:
        run(update(Task).where(Task.id == bindparam("task")), rows)
    return len(rows) == LET_GO_AT_ONCE
