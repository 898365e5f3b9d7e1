"""Taking a backup, and making a restored one safe to start."""

from pathlib import Path

from sqlalchemy import delete, text, update

from nuntius import clock
from nuntius.database import db, run, transaction
from nuntius.errors import Conflict
from nuntius.operations.background import LANES
from nuntius.outbox import dispatcher, tasks
from nuntius.outbox.leases import LeaseRow
from nuntius.outbox.tasks import Task
from nuntius.reminders import scheduler
from nuntius.sms import providers, queue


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
    scheduler.queue_due()  # a reminder that has fallen due since may have gone too
    now, doubted = clock.now(), 0
    sending = providers.in_role("sending", providers.connected())
    run(delete(LeaseRow))
    for lane in sorted(tasks.lanes_due()):
        handed_to = (sending and sending.driver) if lane == queue.LANE else lane
        if handed_to:
            due = update(Task).where(
                Task.lane == lane, Task.claim_token.is_(None), Task.run_at <= now
            )
            claim = {"claim_token": "restored", "claimed_at": now, "claimed_for": handed_to}
            doubted += run(due.values(**claim, attempts=Task.attempts + 1)).rowcount
            dispatcher.recover(lane, LANES[lane.partition(":")[0]]())
    return doubted
