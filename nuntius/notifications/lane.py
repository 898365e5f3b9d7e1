"""Begins each delivery: as a text, an e-mail, an inbox item, or a row in its channel's own lane.

It makes no calls, so a turn is one short transaction and a crash repeats nothing. A notification's
row goes to the back after each turn, so large ones take turns and hold no lock for long.
"""

from collections import defaultdict
from collections.abc import Sequence

from structlog.contextvars import bound_contextvars

from nuntius import clock, settings
from nuntius.database import OUTAGES, Direct
from nuntius.database.transactions import savepoint
from nuntius.logs import log
from nuntius.notifications import channel_lane, inbox, last_checks, legs, rendering, states, values
from nuntius.notifications.last_checks import RESTORED, Due, ended
from nuntius.notifications.states import Change
from nuntius.outbox import tasks
from nuntius.outbox.delivery_hooks import Stop, Tried
from nuntius.outbox.lanes import Claimer, Turn
from nuntius.outbox.tasks import Claim
from nuntius.providers.channels.contract import Note

FEW_AT_ONCE = 15  # notifications
DELIVERIES_AT_ONCE = 15  # of each
BREATH = 0.01  # between turns, for whoever is waiting to write

_NOT_BEGUN = "SELECT id FROM deliveries WHERE state = 'queued' AND begun = false"
_FIRST_FEW = f"{_NOT_BEGUN} AND notification_id = n.id ORDER BY id LIMIT :most"
_OF_EACH = "SELECT n.public_id, d.id FROM notifications n JOIN {} WHERE n.public_id IN :public_ids"
_NEXT = Direct(
    _OF_EACH.format(f"deliveries d ON d.id IN ({_FIRST_FEW})"),
    on_postgresql=_OF_EACH.format(f"LATERAL ({_FIRST_FEW}) d ON true"),
)
_OUTWARD = Direct(
    f"{_NOT_BEGUN} AND channel <> 'inbox'"
    " AND notification_id = (SELECT id FROM notifications WHERE public_id = :notification)"
)


class NotificationLane:
    def turn(self, answers: Sequence[tuple[Claim, None]], claimer: Claimer | None) -> Turn[None]:
        if claimer is None:
            return Turn()
        held = settings.suspended_clients()
        claims = claimer.take(FEW_AT_ONCE, priority=states.FEW, held=held)
        if len(claims) < FEW_AT_ONCE:
            claims += claimer.take(1, priority=states.CROWD, held=held)
        if claims:
            states.apply(_begin_in_lock_order(last_checks.load(_next_of(claims))))
        return Turn(again_in=BREATH) if claims else Turn()

    def recover(self, abandoned: Sequence[Claim]) -> None:
        """No claim here outlives its turn, so these come from a restored backup.

        An inbox item that was made since has been lost with the rest, and is made again.
        """
        doubted = []
        for claim in abandoned:
            tasks.release(claim, 0, None, tried=False)
            doubted += _OUTWARD.run({"notification": _notification_in(claim)})
        states.apply([Change(id_, "unknown", *RESTORED) for (id_,) in doubted])


def _notification_in(claim: Claim) -> str:
    return claim.subject.partition(" ")[0]


def _next_of(claims: Sequence[Claim]) -> set[int]:
    wanted = {"public_ids": [*map(_notification_in, claims)], "most": DELIVERIES_AT_ONCE + 1}
    next_of = defaultdict(list)
    for public_id, delivery_id in sorted(_NEXT.run(wanted)):
        next_of[public_id].append(delivery_id)
    delivery_ids, done = set(), []
    for claim in claims:
        found = next_of[_notification_in(claim)]
        delivery_ids.update(found[:DELIVERIES_AT_ONCE])
        if len(found) > DELIVERIES_AT_ONCE:
            tasks.release(claim, 0, None, tried=False)
        else:
            done.append(claim)
    tasks.finish(done)
    return delivery_ids


def _begin_in_lock_order(dues: Sequence[Due]) -> list[Change]:
    """Balances, notifications, then inboxes. Deleting a person may cancel an item until then."""
    changes = _begin_all([due for due in dues if due.row.channel != "inbox"])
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
        return begin.get(due.row.channel, channel_lane.begin)(due, note)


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
