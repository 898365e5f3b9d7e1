"""Begins each delivery: as a text, an e-mail, an inbox item, or a row in its channel's own lane.

It makes no calls, so a turn is one short transaction and a crash repeats nothing. A notification's
row goes to the back after each turn, so large ones take turns and hold no lock for long.
"""

import time
from collections.abc import Sequence
from itertools import groupby

from sqlalchemy import bindparam, select
from structlog.contextvars import bound_contextvars

from nuntius import clock
from nuntius.blocklist.entries import OPTED_OUT
from nuntius.database import Prepared, run
from nuntius.database.faults import isolating_faults
from nuntius.dispatch import routing
from nuntius.dispatch.channel import Stop
from nuntius.dispatch.delivery_hooks import Tried
from nuntius.dispatch.fairness import Turns
from nuntius.logs import log
from nuntius.notifications import (
    driven_channel,
    dues,
    inbox,
    last_checks,
    legs,
    rendering,
    states,
    values,
)
from nuntius.notifications.dues import Due
from nuntius.notifications.records import IS_TO_BEGIN, Delivery, Notification
from nuntius.notifications.states import Change, ended
from nuntius.notifications.stops import RESTORED
from nuntius.outbox import tasks
from nuntius.outbox.lanes import Claimer, Lane, Turn
from nuntius.outbox.lines import BULK
from nuntius.outbox.tasks import Claim
from nuntius.providers.channels.contract import Note
from nuntius.sms.accepting import Draft

FEW_AT_ONCE = 15  # notifications
DELIVERIES_AT_ONCE = 15  # of each
LONG_TURN = 0.1  # seconds of work, past which the next turn takes fewer notifications
BREATH = 0.01  # between turns, for whoever is waiting to write

# Not a join: with stale statistics, PostgreSQL would read every waiting delivery for each
# notification.
_ITS_ID = select(Notification.id).filter_by(public_id=bindparam("notification")).scalar_subquery()
_NOT_BEGUN = select(Delivery.id).where(Delivery.notification_id == _ITS_ID, IS_TO_BEGIN)
_NEXT = Prepared(_NOT_BEGUN.order_by(Delivery.id).limit(DELIVERIES_AT_ONCE))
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
        lines = [it for it in lines if not it.is_test] or lines  # tests go behind live work
        # A large notification fills its share of a turn, so only one is taken.
        requests = self._turns.take(
            claimer, [it for it in lines if it.priority != BULK], self._at_once
        )
        requests += self._turns.take(claimer, [it for it in lines if it.priority == BULK], 1)
        if claims := [claim for [claim] in requests]:
            began = time.thread_time()
            _begin_some_of(claims)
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


def _begin_some_of(claims: Sequence[Claim]) -> None:
    named = {_notification_in(claim) for claim in claims}
    ready = dues.load([id_ for name in named for (id_,) in _NEXT.run({"notification": name})])
    states.apply(_begin_in_lock_order(ready))
    # Asked only now that they are locked, since a report may have just given a delivery its turn.
    public_ids = {due.row.notification_id: due.occasion.public_id for due in ready}
    with_more = {public_ids[id_] for id_ in states.with_some_to_begin(public_ids)}
    one_for_each = {_notification_in(claim): claim for claim in claims}
    kept = [one_for_each[name] for name in with_more]
    for claim in kept:
        tasks.release(claim, 0, None, tried=False)
    tasks.finish([claim for claim in claims if claim not in kept])


def _begin_in_lock_order(ready: Sequence[Due]) -> list[Change]:
    """Lock balances, links, notifications, then inboxes.

    Deleting a person can cancel an inbox item until its notification is locked.
    """
    # An opt-out is known now, so no text is paid for and held only to fail as it leaves.
    stops = last_checks.on_the_block_list([due for due in ready if due.row.channel != "email"])
    changes = [ended(id_, *stop) for id_, stop in stops.items() if stop == OPTED_OUT]
    ready = [due for due in ready if stops.get(due.row.id) != OPTED_OUT]
    changes += isolating_faults(_begin_outward, ready, _give_up)
    if items := [due for due in ready if due.row.channel == "inbox"]:
        wanted = states.still_queued([due.row.id for due in ready])
        items = [due for due in items if due.row.id in wanted]
        changes += isolating_faults(_begin_each, items, _give_up)
    return changes


def _begin_outward(ready: Sequence[Due]) -> list[Change]:
    changes = _begin_each([due for due in ready if due.row.channel != "inbox"])
    dues.keep_links(ready)
    return changes


def _begin_each(ready: Sequence[Due]) -> list[Change]:
    """A sender's texts are kept together, with one charge and one insert."""
    changes = []
    for sender, theirs in groupby(ready, key=lambda due: due.occasion.sender):
        begun = [_begin(due) for due in theirs]
        changes += [it for it in begun if isinstance(it, Change)]
        if texts := [it for it in begun if isinstance(it, Draft)]:
            changes += legs.begin_texts(sender.acting, texts)
    return changes


def _give_up(due: Due) -> list[Change]:
    log.exception("delivery_not_begun", delivery=due.row.id)
    return [Change(due.row.id, "failed", "error", "Nuntius could not prepare it.")]


def _begin(due: Due) -> Change | Draft:
    note = due.note()
    if isinstance(note, Stop):
        return ended(due.row.id, *note)
    begin = {"sms": legs.draft_text, "email": legs.begin_email, "inbox": _put_in_inbox}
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
    states.note_attempts([Tried(due.row.id, clock.now(), "sent", None)])
    return Change(due.row.id, "sent")
