"""Begins each delivery: as a text, an e-mail, an inbox item, or a row in its channel's own lane.

It makes no calls, so a turn is one short transaction and a crash repeats nothing. A notification's
row goes to the back after each turn, so large ones take turns and hold no lock for long.
"""

import time
from collections.abc import Sequence

from sqlalchemy import bindparam, false, select
from structlog.contextvars import bound_contextvars

from nuntius import clock
from nuntius.blocklist.entries import OPTED_OUT
from nuntius.database import OUTAGES, Prepared, run
from nuntius.database.transactions import savepoint
from nuntius.dispatch import routing
from nuntius.dispatch.channel import Stop
from nuntius.dispatch.delivery_hooks import Tried
from nuntius.dispatch.fairness import Turns
from nuntius.logs import log
from nuntius.notifications import (
    driven_channel,
    inbox,
    last_checks,
    legs,
    rendering,
    states,
    values,
)
from nuntius.notifications.last_checks import RESTORED, Due, ended
from nuntius.notifications.records import Delivery, Notification
from nuntius.notifications.states import Change
from nuntius.outbox import tasks
from nuntius.outbox.lanes import Claimer, Lane, Turn
from nuntius.outbox.lines import BULK
from nuntius.outbox.tasks import Claim
from nuntius.providers.channels.contract import Note

FEW_AT_ONCE = 15  # notifications
DELIVERIES_AT_ONCE = 15  # of each
LONG_TURN = 0.1  # seconds of work, past which the next turn takes fewer notifications
BREATH = 0.01  # between turns, for whoever is waiting to write

_NOT_BEGUN = (
    select(Delivery.id)
    .join(Notification, Notification.id == Delivery.notification_id)
    .where(Notification.public_id == bindparam("notification"))
    .where(Delivery.state == "queued", Delivery.begun == false())
)
_NEXT = Prepared(_NOT_BEGUN.order_by(Delivery.id).limit(DELIVERIES_AT_ONCE + 1))
_OUTWARD = _NOT_BEGUN.where(Delivery.channel != "inbox")


class NotificationLane(Lane[None]):
    def __init__(self) -> None:
        self._turns = Turns()
        self._at_once = 1

    def turn(self, answers: Sequence[tuple[Claim, None]], claimer: Claimer | None) -> Turn[None]:
        if claimer is None:
            return Turn()
        lines = routing.due_lines(states.LANE)
        self._turns.forget_all_but(lines)
        # A large notification fills its share of a turn, so only one is taken.
        requests = self._turns.take(
            claimer, [it for it in lines if it.priority != BULK], self._at_once
        )
        requests += self._turns.take(claimer, [it for it in lines if it.priority == BULK], 1)
        if claims := [claim for [claim] in requests]:
            began = time.thread_time()
            states.apply(_begin_in_lock_order(last_checks.load(_next_of(claims))))
            factor = 0.5 if time.thread_time() - began > LONG_TURN else 2
            self._at_once = max(1, min(int(self._at_once * factor), FEW_AT_ONCE))
        return Turn(again_in=BREATH if claims else None)

    def recover(self, abandoned: Sequence[Claim]) -> None:
        """No claim here outlives its turn, so these come from a restored backup.

        An inbox item that was made since has been lost with the rest, and is made again.
        """
        doubted: list[int] = []
        for claim in abandoned:
            tasks.release(claim, 0, None, tried=False)
            doubted += run(_OUTWARD, {"notification": _notification_in(claim)}).scalars()
        states.apply([Change(id_, "unknown", *RESTORED) for id_ in doubted])


def _notification_in(claim: Claim) -> str:
    return claim.subject.partition(" ")[0]


def _next_of(claims: Sequence[Claim]) -> set[int]:
    delivery_ids, done = set(), []
    for claim in claims:
        found = [id_ for (id_,) in _NEXT.run({"notification": _notification_in(claim)})]
        delivery_ids.update(found[:DELIVERIES_AT_ONCE])
        if len(found) > DELIVERIES_AT_ONCE:
            tasks.release(claim, 0, None, tried=False)
        else:
            done.append(claim)
    tasks.finish(done)
    return delivery_ids


def _begin_in_lock_order(dues: Sequence[Due]) -> list[Change]:
    """Balances, notifications, then inboxes. Deleting a person may cancel an item until then."""
    # An opt-out is known now, so no text is paid for and held only to fail as it leaves.
    stops = last_checks.on_the_block_list([due for due in dues if due.row.channel != "email"])
    changes = [ended(id_, *stop) for id_, stop in stops.items() if stop == OPTED_OUT]
    dues = [due for due in dues if stops.get(due.row.id) != OPTED_OUT]
    changes += _begin_all([due for due in dues if due.row.channel != "inbox"])
    if items := [due for due in dues if due.row.channel == "inbox"]:
        wanted = states.still_queued([due.row.id for due in dues])
        changes += _begin_all([due for due in items if due.row.id in wanted])
    return changes


def _begin_all(dues: Sequence[Due]) -> list[Change]:
    """A fault in one delivery would otherwise undo every turn, and hold up everybody's."""
    try:
        with savepoint():
            return [_begin(due) for due in dues]
    except OUTAGES:
        raise
    except Exception:
        if len(dues) > 1:
            return [change for due in dues for change in _begin_all([due])]
        log.exception("delivery_not_begun", delivery=dues[0].row.id)
        return [Change(dues[0].row.id, "failed", "error", "Nuntius could not prepare it.")]


def _begin(due: Due) -> Change:
    note = due.note()
    if isinstance(note, Stop):
        return ended(due.row.id, *note)
    begin = {"sms": legs.begin_text, "email": legs.begin_email, "inbox": _put_in_inbox}
    with bound_contextvars(correlation_id=due.occasion.correlation_id):
        return begin.get(due.row.channel, driven_channel.begin)(due, note)


def _put_in_inbox(due: Due, note: Note) -> Change:
    occasion = due.occasion
    data = occasion.content.get("inbox")
    if data is None:
        said = {"subject": rendering.subject_of(note), "body": note.filled(note.words.body)}
        data = values.with_moments_written(due.given_values, due.reader)
        data |= {part: text for part, text in said.items() if text}
    inbox.add(occasion.owner, note.to, note.uid, note.event, data)
    states.note_attempts([Tried(due.row.id, clock.now(), "sent", None, occasion.correlation_id)])
    return Change(due.row.id, "sent")
