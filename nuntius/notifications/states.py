"""The one writer of a delivery's state. Callers say what happened, and the rest follows here."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Boolean, and_, bindparam, case, exists, func, null, select, update

from nuntius import clock
from nuntius.client.checks.notifications import Mode
from nuntius.database import Prepared, among, bindparams, insert_many
from nuntius.dispatch import trail
from nuntius.dispatch.delivery_hooks import Tried
from nuntius.dispatch.trail import Moved, Whose
from nuntius.identity import twins
from nuntius.ids import new_id
from nuntius.notifications import announcing, fallback, late_changes, stops
from nuntius.notifications.chains import News
from nuntius.notifications.fallback import Queued
from nuntius.notifications.records import (
    IS_TO_BEGIN,
    LARGEST_FEW,
    STATES,
    Attempt,
    Delivery,
    Notification,
    State,
)
from nuntius.outbox import tasks
from nuntius.outbox.lines import BULK, SINGLE, Line
from nuntius.outbox.tasks import NewTask
from nuntius.reasons import Reason

LANE = "notifications"
SCHEDULED = " scheduled"  # ends the subject of a row that waits for `send_at`

MOVES: dict[State, Collection[State]] = {
    "queued": STATES,  # and to itself: it has begun, or must begin again
    "sent": {"sent", "delivered", "undelivered", "failed"},  # to itself with a remark
    "unknown": {"sent", "delivered", "undelivered", "failed"},
}
_MOVES_IN_RESERVE = MOVES | {"skipped": {"cancelled"}}  # so that no late report can begin it


@dataclass(frozen=True)
class Change:
    """A move that is not allowed is ignored: it is late or repeated news."""

    delivery_id: int
    state: State
    reason: Reason | None = None
    detail: str | None = None
    leg: str | None = None
    provider_id: str | None = None
    afresh: bool = False  # it certainly has not gone, and is to be begun again
    in_reserve: bool = False  # with `afresh`: but only if the channels before it do not succeed
    only_if_unknown: bool = False
    timed_from: datetime | None = None  # when `fallback_after` starts to count, if not now


def afresh(delivery_id: int, *, in_reserve: bool = False) -> Change:
    return Change(delivery_id, "queued", afresh=True, in_reserve=in_reserve)


def ended(
    delivery_id: int, reason: Reason | None, detail: str | None, leg: str | None = None
) -> Change:
    """The change that ends a delivery which certainly has not gone."""
    return Change(delivery_id, stops.state_after(reason), reason, detail, leg)


class _Locked(NamedTuple):
    public_id: str
    organisation_id: int
    people: int
    mode: Mode
    correlation_id: str
    has_finished: bool  # at least once, though it may have been reopened


class _Row(NamedTuple):
    id: int
    notification_id: int
    channel: str
    state: State
    in_reserve: bool
    leg: str | None


_WANTED = among(Delivery.id, "deliveries")
_AFRESH = bindparam("afresh", type_=Boolean)

# A notification's lock guards its deliveries, so exactly one change is the one that finishes it.
_LOCK = Prepared(
    select(Notification.id, *(getattr(Notification, name) for name in _Locked._fields[:-1]))
    .add_columns(Notification.finished_at.is_not(None) | (Notification.finishes > 0))
    .where(Notification.id.in_(select(Delivery.notification_id).where(_WANTED)))
    .order_by(Notification.id)
    .with_for_update(key_share=True)
)
_ROWS = Prepared(select(*(getattr(Delivery, name) for name in _Row._fields)).where(_WANTED))
_WRITE = Prepared(
    update(Delivery)
    .where(Delivery.id == bindparam("delivery_id"))
    .values(
        **bindparams("state", "reason", "detail"),
        changed_at=bindparam("now"),
        begun=~_AFRESH,
        leg=case((_AFRESH, None), else_=func.coalesce(bindparam("leg"), Delivery.leg)),
        provider_id=func.coalesce(Delivery.provider_id, bindparam("provider_id")),
        sealed_values=case((bindparam("waits", type_=Boolean), Delivery.sealed_values)),
        in_reserve=case(
            (_AFRESH, bindparam("in_reserve", type_=Boolean)), else_=Delivery.in_reserve
        ),
        awaited_until=case((_AFRESH, None), else_=Delivery.awaited_until),
        timed_out=and_(~_AFRESH, Delivery.timed_out),
    )
)
_REOPEN = Prepared(
    update(Notification).where(among(Notification.id, "ids")).values(finished_at=None)
)
_OF_IT = exists().where(Delivery.notification_id == Notification.id)
_AWAITS_A_REPORT = _OF_IT.where(Delivery.awaited_until.is_not(None))
# Not EXISTS, which PostgreSQL may turn into a join that reads every waiting delivery.
_ONE_OF_IT = select(Delivery.id).where(Delivery.notification_id == Notification.id).limit(1)
_OTHERS_TO_BEGIN = Prepared(
    select(Notification.id).where(
        among(Notification.id, "ids"),
        _ONE_OF_IT.where(IS_TO_BEGIN, ~_WANTED).scalar_subquery().is_not(None),
    )
)
_DROP_SECRETS = Prepared(
    update(Notification)
    .where(among(Notification.id, "ids"), Notification.sealed_values.is_not(None))
    .where(Notification.finished_at.is_not(None), ~_AWAITS_A_REPORT)
    .values(sealed_values=null())
)
_FINISH = Prepared(
    update(Notification)
    .where(among(Notification.id, "ids"), Notification.finished_at.is_(None))
    .where(~_OF_IT.where(Delivery.state == "queued"))
    .values(
        finished_at=bindparam("now"),
        finishes=Notification.finishes + 1,
        sealed_values=case((_AWAITS_A_REPORT, Notification.sealed_values)),
    )
    .returning(*announcing.COLUMNS)
)


def lock(delivery_ids: list[int]) -> dict[int, _Locked]:
    """Lock their notifications."""
    return {row[0]: _Locked(*row[1:]) for row in _LOCK.run({"deliveries": delivery_ids})}


def still_queued(delivery_ids: list[int]) -> set[int]:
    """Lock their notifications, so that the answer holds until the transaction ends."""
    lock(delivery_ids)
    return {id_ for id_, row in _rows(delivery_ids).items() if row.state == "queued"}


def _rows(delivery_ids: list[int]) -> dict[int, _Row]:
    return {row[0]: _Row(*row) for row in _ROWS.run({"deliveries": delivery_ids})}


def apply(changes: Sequence[Change], overdue: Collection[int] = ()) -> None:
    """Call it once in a transaction, with all of its changes: that is what keeps the lock order.

    The `overdue` are deliveries for which a timer of mode `first` has gone off.
    """
    delivery_ids = list({change.delivery_id for change in changes}.union(overdue))
    if not delivery_ids:
        return
    locked, rows = lock(delivery_ids), _rows(delivery_ids)
    part_of = {id_: row.notification_id for id_, row in rows.items()}
    reserves = {id_ for id_, row in rows.items() if row.in_reserve}
    now = clock.now()
    made = list(_allowed(changes, {id_: row.state for id_, row in rows.items()}, reserves))
    in_chains = [id_ for id_, whose in part_of.items() if locked[whose].mode == "first"]
    late = [id_ for id_, whose in part_of.items() if locked[whose].has_finished]
    with late_changes.announced(late):
        _WRITE.run_each([{**vars(it), "now": now, "waits": it.state == "queued"} for _, it in made])
        trail.states_changed(_for_the_log(it, rows[it.delivery_id], locked) for _, it in made)
        queued = [
            Queued(part_of[it.delivery_id], it.delivery_id, not it.in_reserve)
            for _, it in made
            if it.afresh
        ]
        if in_chains:
            timed_from = {
                it.delivery_id: it.timed_from or now
                for was, it in made
                if was == "queued" and not it.afresh
            }
            queued += fallback.advance(in_chains, News(now, timed_from, overdue))
    if queued:
        _reopen(queued, locked)
    finish_those_done(list(locked))
    if in_chains:
        _DROP_SECRETS.run({"ids": list(locked)})


def _for_the_log(change: Change, row: _Row, locked: Mapping[int, _Locked]) -> tuple[Whose, Moved]:
    """A large notification's lines name no delivery, so that each turn logs them as one."""
    of = locked[row.notification_id]
    which = () if of.people > LARGEST_FEW else (row.id, change.leg or row.leg)
    whose = Whose(of.public_id, of.correlation_id, twins.is_twin(of.organisation_id), *which)
    return whose, Moved(row.channel, change.state, change.reason)


def _allowed(
    changes: Sequence[Change], states: dict[int, State], reserves: Collection[int]
) -> Iterator[tuple[State, Change]]:
    """The changes that are legal moves, each with the state that it moves from."""
    for change in changes:
        was = states[change.delivery_id]
        moves = _MOVES_IN_RESERVE if change.delivery_id in reserves else MOVES
        if change.only_if_unknown and was != "unknown":
            continue
        if was in ("queued", "failed") if change.afresh else change.state in moves.get(was, ()):
            states[change.delivery_id] = change.state
            yield was, change


def _reopen(queued: Sequence[Queued], locked: Mapping[int, _Locked]) -> None:
    _REOPEN.run({"ids": list({it.notification_id for it in queued})})
    to_begin = {it.delivery_id: it.notification_id for it in queued if it.is_to_begin}
    # One lane row serves a whole notification, so add none if it has one already.
    in_hand = with_some_to_begin(to_begin.values(), besides=to_begin)
    tasks.add(*(lane_row(*locked[id_][:3]) for id_ in sorted(set(to_begin.values()) - in_hand)))


def with_some_to_begin(
    notification_ids: Collection[int], besides: Collection[int] = ()
) -> set[int]:
    """Those of these locked notifications that have deliveries to begin, and so a lane row."""
    wanted = {"ids": list(set(notification_ids)), "deliveries": list(besides)}
    return {id_ for (id_,) in _OTHERS_TO_BEGIN.run(wanted)} if notification_ids else set()


def lane_row(
    notification: str, organisation_id: int, people: int, scheduled_for: datetime | None = None
) -> NewTask:
    """The outbox row that makes the lane begin a notification's remaining deliveries."""
    # The subject is unique, since the lane may be finishing an earlier row.
    subject = notification + (SCHEDULED if scheduled_for else f" {new_id('run')}")
    line = Line(organisation_id, priority=BULK if people > LARGEST_FEW else SINGLE)
    return NewTask(LANE, subject, line, run_at=scheduled_for)


def finish_those_done(notification_ids: list[int]) -> None:
    announcing.announce(_FINISH.run({"ids": notification_ids, "now": clock.now()}))


def note_attempts(tried: Sequence[Tried]) -> None:
    insert_many(Attempt, [each._asdict() for each in tried])
