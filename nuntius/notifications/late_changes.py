"""Telling a notification's sender of each outcome that comes after it has finished."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Final, NamedTuple

from sqlalchemy import and_, select
from sqlalchemy.orm import aliased

from nuntius.database import Prepared, among
from nuntius.notifications.records import LARGEST_FEW, Delivery, Notification, State, uid_of
from nuntius.webhooks import events

CHANGED: Final = "notify.delivery_changed"


class _Standing(NamedTuple):
    """A delivery, and then its notification."""

    id: int
    position: int
    channel: str
    state: State
    reason: str | None
    public_id: str
    server_id: int
    organisation_id: int
    event: str
    reference: str | None
    correlation_id: str
    people: int


_Named = aliased(Delivery, name="named")
# In mode `first`, news of one delivery can change the same person's others.
_OF_THE_SAME_PEOPLE = Prepared(
    select(*(getattr(Delivery, name) for name in _Standing._fields[:5]))
    .add_columns(*(getattr(Notification, name) for name in _Standing._fields[5:]))
    .join_from(
        _Named,
        Delivery,
        and_(
            Delivery.notification_id == _Named.notification_id, Delivery.position == _Named.position
        ),
    )
    .join(Notification, Notification.id == Delivery.notification_id)
    .where(among(_Named.id, "deliveries"))
    .order_by(Delivery.id)
)


@contextmanager
def announced(delivery_ids: Collection[int]) -> Iterator[None]:
    """Raise an event for each outcome set in the `with` block. Lock the notifications first.

    A return to `queued` is no outcome, so staff's retry of a large notification does not raise ten
    thousand events in one transaction.
    """
    before = _standing(delivery_ids)
    yield
    events.tell_senders(
        [
            (now.server_id, _event(before[id_].state, now))
            for id_, now in _standing(delivery_ids).items()
            if now != before[id_] and now.state != "queued"
        ]
    )


def _standing(delivery_ids: Collection[int]) -> dict[int, _Standing]:
    rows = _OF_THE_SAME_PEOPLE.run({"deliveries": list(delivery_ids)}) if delivery_ids else []
    return {row[0]: _Standing(*row) for row in rows}


def _event(was: State, now: _Standing) -> events.Event:
    """The event has no counts, which would mean reading every delivery for each report."""
    data = {
        "notification": now.public_id,
        "event": now.event,
        "reference": now.reference,
        "correlation_id": now.correlation_id,
        "position": now.position,
        "uid": uid_of(now.public_id, now.position),
        "channel": now.channel,
        "was": was,
        "state": now.state,
        "reason": now.reason,
    }
    return events.Event(CHANGED, now.organisation_id, data, is_bulk=now.people > LARGEST_FEW)
