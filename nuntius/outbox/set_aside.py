"""Rows that raise are set aside, so that the rows behind them can go."""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import case, func, select, update

from nuntius import clock
from nuntius.database import db, run, transaction
from nuntius.identity import audit
from nuntius.logs import log
from nuntius.outbox import tasks
from nuntius.outbox.tasks import IS_LIVE, Claim, Task

TRIED_AGAIN_AFTER = timedelta(minutes=10)  # by itself, in case the fault has been mended

_NOBODY = "set aside"  # as a claim's token
_IS_SET_ASIDE = Task.set_aside_at.is_not(None)


@transaction()
def put(claim: Claim, error: Exception) -> None:
    """Set a row aside. A claimed row stays claimed, as its call may have been made.

    When it comes back it is settled like any abandoned claim, and so is never sent twice.
    """
    now = clock.now()
    cause = type(error).__name__  # the error's message may quote a user's words
    is_ours = Task.claim_token.is_(None) | (Task.claim_token == claim.claim_token)
    row = update(Task).where(Task.id == claim.id, Task.subject == claim.subject, is_ours)
    run(
        row.values(
            claim_token=case((Task.claim_token.is_not(None), _NOBODY)),
            set_aside_at=now,
            last_error=f"Nuntius could not handle it ({cause}).",
            **tasks.due_in(TRIED_AGAIN_AFTER, now),
        )
    )
    log.error("set_aside", cause=cause, **claim.for_the_log)


def count() -> int:
    return int(run(select(func.count()).where(_IS_SET_ASIDE, IS_LIVE)).scalar_one())


def oldest(most: int, *, of_tests: bool = False) -> Sequence[Task]:
    rows = select(Task).where(_IS_SET_ASIDE, ~IS_LIVE if of_tests else IS_LIVE)
    return db.session.scalars(rows.order_by(Task.id).limit(most)).all()


@transaction()
def retry(actor: str, row_id: int | None = None) -> int:
    """Retry one row, or with None all live rows. A row that raises again is set aside again."""
    rows = update(Task).where(_IS_SET_ASIDE, IS_LIVE if row_id is None else Task.id == row_id)
    now = clock.now()
    retried = run(rows.values(set_aside_at=None, **tasks.due_in(timedelta(0), now))).rowcount
    if retried:
        audit.record(actor, "set_aside.retried", "service", after={"rows": retried})
    return retried
