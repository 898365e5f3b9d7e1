"""What a queued delivery is waiting for, as far as its sender needs to know."""

from collections.abc import Collection, Iterable
from datetime import datetime

from sqlalchemy import bindparam, func, select

from nuntius import settings
from nuntius.database import Prepared
from nuntius.dispatch import quiet
from nuntius.notifications import dues
from nuntius.notifications.people import Person
from nuntius.notifications.records import HAS_ITS_TURN, Delivery, Notification, Recipient

_ITS = (Delivery.notification_id == bindparam("notification"), HAS_ITS_TURN)
_FIRST = Prepared(
    select(Delivery.id, Delivery.begun).where(*_ITS).order_by(Delivery.begun, Delivery.id).limit(1)
)
# Quiet hours depend only on the channel and the zone, so one delivery of each pair is enough.
_ONE_OF_EACH_KIND = Prepared(
    dues.with_people(select(func.min(Delivery.id)))
    .where(*_ITS)
    .group_by(Delivery.channel, func.coalesce(Recipient.timezone, Person.timezone))
)


def is_under_way(notification: Notification) -> bool:
    """False if it is scheduled, or all that is queued is standing by or held for quiet hours."""
    if notification.is_scheduled:
        return False
    first = _FIRST.run({"notification": notification.id})
    if not first:
        return False
    [(delivery_id, has_begun)] = first
    if not (has_begun and _may_be_held(notification) and _held_until([delivery_id])):
        return True
    samples = _one_of_each_kind(notification)
    return len(_held_until(samples)) < len(samples)


def last_leaves_at(notification: Notification) -> datetime | None:
    """When quiet hours let the last of its held messages go."""
    samples = _one_of_each_kind(notification) if _may_be_held(notification) else []
    return max(_held_until(samples).values(), default=None)


def leaves_at(notification: Notification, deliveries: Iterable[Delivery]) -> dict[int, datetime]:
    """By ID, for those that quiet hours hold, or will as soon as they begin."""
    asked = [
        each.id
        for each in deliveries
        if each.state == "queued" and not each.in_reserve and each.channel in quiet.CHANNELS
    ]
    return _held_until(asked) if asked and _may_be_held(notification) else {}


def _may_be_held(notification: Notification) -> bool:
    if notification.is_urgent or notification.finished_at:
        return False
    return bool(
        notification.quiet_hours or settings.current(notification.organisation_id).quiet_hours
    )


def _one_of_each_kind(notification: Notification) -> list[int]:
    return [id_ for (id_,) in _ONE_OF_EACH_KIND.run({"notification": notification.id})]


def _held_until(delivery_ids: Collection[int]) -> dict[int, datetime]:
    return {id_: hold.until for id_, hold in dues.holds(delivery_ids).items()}
