"""Telling a notification's sender that it has finished, and with what counts."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Any, Final, NamedTuple

from sqlalchemy import func, select

from nuntius import clock
from nuntius.client.checks.notifications import Mode
from nuntius.database import Prepared, among
from nuntius.dispatch.lanes import LaneWithoutCalls
from nuntius.notifications.records import LARGEST_FEW, STATES, Delivery, Notification
from nuntius.outbox import tasks
from nuntius.outbox.lines import Line
from nuntius.outbox.tasks import Claim, NewTask
from nuntius.webhooks import events

LANE = "finished-again"
FINISHED: Final = "notify.notification_finished"
GATHERED_FOR = 300  # seconds


class _Finished(NamedTuple):
    id: int
    public_id: str
    server_id: int
    organisation_id: int
    event: str
    reference: str | None
    correlation_id: str
    mode: Mode
    people: int
    finishes: int

    @property
    def can_wait(self) -> bool:
        """Late reports can finish a large notification many times. Each event counts every
        delivery, so the repeats are gathered into one."""
        return self.mode == "first" and self.people > LARGEST_FEW and self.finishes > 1


COLUMNS = [getattr(Notification, name) for name in _Finished._fields]

_STILL_FINISHED = Prepared(
    select(*COLUMNS).where(
        among(Notification.public_id, "public_ids"), Notification.finished_at.is_not(None)
    )
)
_COUNT = Prepared(
    select(Delivery.notification_id, Delivery.state, func.count())
    .where(among(Delivery.notification_id, "ids"))
    .group_by(Delivery.notification_id, Delivery.state)
)


def announce(rows: Iterable[Sequence[Any]]) -> None:
    """Announce notifications that have just finished. Each row holds `COLUMNS`."""
    finished = [_Finished(*row) for row in rows]
    _tell([it for it in finished if not it.can_wait])
    tasks.add_unless_there(*(_for_later(it) for it in finished if it.can_wait))


def _for_later(finished: _Finished) -> NewTask:
    """One outbox row per notification and period, due once the period is over."""
    period = int(clock.now().timestamp()) // GATHERED_FOR
    run_at = datetime.fromtimestamp((period + 1) * GATHERED_FOR, UTC) + clock.MAY_DIFFER_BY
    return NewTask(LANE, f"{finished.public_id} {period}", Line(finished.organisation_id), run_at)


class FinishedAgainLane(LaneWithoutCalls):
    """Sends the gathered events. It skips a reopened notification, which will finish again."""

    in_flight = 10

    def settle(self, claims: Sequence[Claim]) -> None:
        tasks.finish(claims)
        public_ids = [claim.subject.partition(" ")[0] for claim in claims]
        _tell([_Finished(*row) for row in _STILL_FINISHED.run({"public_ids": public_ids})])


def _tell(finished: Sequence[_Finished]) -> None:
    counted, told = counts_of([it.id for it in finished]), []
    for it in finished:
        data = {
            "notification": it.public_id,
            "event": it.event,
            "reference": it.reference,
            "correlation_id": it.correlation_id,
            "counts": counted[it.id],
        }
        told.append((it.server_id, events.Event(FINISHED, it.organisation_id, data)))
    events.tell_senders(told)


def counts_of(notification_ids: list[int]) -> dict[int, dict[str, int]]:
    counted: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for id_, state, count in _COUNT.run({"ids": notification_ids}) if notification_ids else []:
        counted[id_][state] = count
    return {
        id_: {"total": counted[id_].total()} | {state: counted[id_][state] for state in STATES}
        for id_ in notification_ids
    }
