"""Taking a backup, and making a restored one safe to start."""

from pathlib import Path

from sqlalchemy import delete, text, update

from nuntius import clock
from nuntius.database import db, run, transaction
from nuntius.errors import Conflict
from nuntius.operations.lanes import KINDS
from nuntius.outbox import due, scheduler
from nuntius.outbox.leases import LeaseRow
from nuntius.outbox.tasks import IS_WAITING, RESTORED, Task
from nuntius.reminders import scheduler as reminders


def back_up(path: Path) -> None:
    if db.engine.dialect.name != "sqlite":
        raise Conflict("Back up PostgreSQL with its own tools, such as pg_dump.")
    try:
        path.touch(mode=0o600, exist_ok=False)
    except OSError as error:
        raise Conflict(f"Cannot make {path}: {error.strerror}.") from None
    run(text("VACUUM INTO :path"), {"path": str(path)})


@transaction()
def doubt_what_was_waiting() -> int:
    """It may have gone since the backup, so it is settled as if its sender had been killed."""
    reminders.queue_due()  # a reminder that has fallen due since may have gone too
    now, doubted = clock.now(), 0
    run(delete(LeaseRow))
    run(update(Task).where(Task.claim_token.is_not(None)).values(claim_token=RESTORED))
    run(update(Task).where(Task.run_at <= now).values(dormant_since=None))
    for lane in sorted(due.lanes()):
        for line, lease in scheduler.kind_of(lane, KINDS).leases_for(lane).items():
            waiting = update(Task).where(
                Task.lane == lane, Task.line == line.key, IS_WAITING, Task.run_at <= now
            )
            claim = {"claim_token": RESTORED, "claimed_at": now, "claimed_for": lease}
            doubted += run(waiting.values(**claim, attempts=Task.attempts + 1)).rowcount
    scheduler.recover_abandoned(KINDS)
    return doubted
