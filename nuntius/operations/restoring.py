"""Making a restored database safe to use. It cannot know what happened after its backup."""

from dataclasses import asdict
from datetime import datetime

from sqlalchemy import delete, func, or_, select, update

from nuntius import clock, restores
from nuntius.database import copies, run, transaction
from nuntius.identity import audit
from nuntius.logs import log
from nuntius.mail import holding as held_mail
from nuntius.notifications import holding as held_notifications
from nuntius.operations.lanes import KINDS
from nuntius.outbox import due, scheduler
from nuntius.outbox.leases import LeaseRow
from nuntius.outbox.tasks import IS_LIVE, IS_WAITING, RESTORED, Task
from nuntius.payments import receipts
from nuntius.reminders import holding as held_reminders
from nuntius.reminders import scheduler as reminders
from nuntius.sms import holding, sessions

ACTOR = "nuntius"


def declare(actor: str) -> dict[str, int]:
    """Declare a restore that Nuntius cannot detect. If it is detected after all, act only once."""
    done: list[dict[str, int]] = []
    copies.check(lambda: done.append(make_safe(actor)))
    found = done[0] if done else make_safe(actor)
    scheduler.recover_abandoned(KINDS)
    return found


@transaction()
def make_safe(actor: str) -> dict[str, int]:
    """Returns how much is in doubt, and how much is held."""
    # A reminder that has fallen due since may have gone, even one that an earlier restore held.
    held_reminders.let_go(held_reminders.appointments(None))
    reminders.queue_due(is_restored=True)
    now = clock.now()
    in_doubt = _doubt_what_was_due(now)
    sessions.hold_all()
    holding.hold_the_unclaimed(now, actor)
    held_mail.hold_the_unclaimed()
    held_notifications.hold_the_unclaimed()
    held_reminders.hold_all()
    held_notifications.doubt_those_not_begun()
    receipts.begin_a_series()
    found = {"in_doubt": in_doubt, **asdict(restores.held())}
    audit.record(actor, restores.RESTORED, restores.SUBJECT, after=found)
    log.warning("database_restored", **found)
    return found


def _doubt_what_was_due(now: datetime) -> int:
    """Mark rows that may have been sent since the backup. Their lanes settle them as abandoned."""
    run(delete(LeaseRow))
    # A wait between tries may have been cut short since, and a row set aside may have been retried.
    was_tried = (Task.attempts + Task.deferrals > 0) | Task.set_aside_at.is_not(None)
    # Any hold may have been lifted, including an earlier restore's.
    scheduled = (holding, held_mail, held_notifications)
    was_due = or_(Task.held_from <= now, *(each.was_due_by(now) for each in scheduled))
    by_a_faster_clock = Task.timed_at > now  # so its `run_at` cannot be compared with this one
    could_have_gone = (Task.run_at <= now) | was_tried | was_due | by_a_faster_clock
    run(
        update(Task)
        .where(could_have_gone)
        .values(run_at=now, dormant_since=None, set_aside_at=None)
    )
    run(update(Task).where(Task.claim_token.is_not(None)).values(claim_token=RESTORED))
    for lane in sorted(due.lanes()):
        for line, lease in scheduler.kind_of(lane, KINDS).leases_for(lane).items():
            waiting = update(Task).where(
                Task.lane == lane, Task.line == line.key, IS_WAITING, Task.run_at <= now
            )
            claim = {"claim_token": RESTORED, "claimed_at": now, "claimed_for": lease}
            run(waiting.values(**claim, attempts=Task.attempts + 1))
    return int(run(select(func.count()).where(Task.claim_token == RESTORED, IS_LIVE)).scalar_one())
