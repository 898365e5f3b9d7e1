"""Finding notifications and their deliveries, and waiting for their outcomes."""

import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import get_args

from sqlalchemy import Select, func, or_, select

from nuntius import waiting_room
from nuntius.callers import Acting
from nuntius.database import db, run
from nuntius.dispatch.logged import LOGGED
from nuntius.errors import NotFound, TooMany
from nuntius.notifications import fallback, waiting
from nuntius.notifications.owners import Owner
from nuntius.notifications.records import SHOWN_AS, Delivery, Notification, State
from nuntius.paging import Page, page_of

LONGEST_WAIT = 30
SHOWN_STATES: tuple[str, ...] = (*get_args(State), LOGGED)

_LOOK_EVERY = 0.04


def find(acting: Acting, public_id: str) -> Notification:
    return _one(_sent_by(acting).filter_by(public_id=public_id))


def find_for_staff(public_id: str) -> Notification:
    return _one(select(Notification).filter_by(public_id=public_id))


def having(delivery_id: int) -> Notification:
    its = select(Delivery.notification_id).filter_by(id=delivery_id)
    return _one(select(Notification).where(Notification.id.in_(its)))


def page(acting: Acting, cursor: str | None, **wanted: str | None) -> Page[Notification]:
    given = {name: value for name, value in wanted.items() if value is not None}
    return page_of(_sent_by(acting).filter_by(**given), Notification.id, cursor, newest_first=True)


def page_for_staff(
    owner: Owner, cursor: str | None, search: str = "", having: str | None = None
) -> Page[Notification]:
    query = select(Notification).filter_by(**owner.columns)
    if search:
        names = ("public_id", "event", "reference", "correlation_id", "about_id")
        query = query.where(or_(*(getattr(Notification, name) == search for name in names)))
    if having:
        in_state = select(Delivery.id).filter_by(notification_id=Notification.id)
        query = query.where(in_state.where(SHOWN_AS.in_([having])).exists())
    return page_of(query, Notification.id, cursor, newest_first=True)


def latest_of_each() -> dict[Owner, datetime]:
    owner = (Notification.organisation_id, Notification.product_id)
    latest = select(func.max(Notification.id)).group_by(*owner)
    found = run(select(*owner, Notification.created_at).where(Notification.id.in_(latest)))
    return {Owner(row.organisation_id, row.product_id): row.created_at for row in found}


def about(owner: Owner, topic: str, own_id: str) -> Sequence[Notification]:
    """The notifications about one record, oldest first, from any of the product's servers."""
    query = select(Notification).filter_by(**owner.columns, topic=topic, about_id=own_id)
    return db.session.scalars(query.order_by(Notification.id)).all()


def deliveries(
    notification: Notification, cursor: str | None = None, state: State | None = None
) -> Page[Delivery]:
    query = select(Delivery).filter_by(notification_id=notification.id)
    return page_of(query.filter_by(state=state) if state else query, Delivery.id, cursor)


def shown_deliveries(
    notification: Notification, cursor: str | None, shown_as: str | None
) -> Page[Delivery]:
    """For pages, which tell what was only logged from what was sent."""
    query = select(Delivery).filter_by(notification_id=notification.id)
    return page_of(
        query.where(SHOWN_AS.in_([shown_as])) if shown_as else query, Delivery.id, cursor
    )


def shown_counts(notification_ids: Sequence[int]) -> dict[int, dict[str, int]]:
    counts = {id_: dict.fromkeys(("total", *SHOWN_STATES), 0) for id_ in notification_ids}
    keys = (Delivery.notification_id, SHOWN_AS)
    query = select(*keys, func.count()).where(Delivery.notification_id.in_(notification_ids))
    for id_, shown_as, count in run(query.group_by(*keys)):
        counts[id_][shown_as] = count
        counts[id_]["total"] += count
    return counts


def made_up_for(notifications: Sequence[Notification]) -> dict[int, Counter[str]]:
    """In mode `first`, count by state the deliveries that another channel has made up for."""
    counts = {each.id: Counter[str]() for each in notifications}
    keys = (Delivery.notification_id, Delivery.state)
    query = select(*keys, func.count()).where(
        Delivery.notification_id.in_([each.id for each in notifications if each.mode == "first"]),
        Delivery.state.in_(["failed", "undelivered", "unknown"]),
        fallback.IS_MADE_UP_FOR,
    )
    for id_, state, count in run(query.group_by(*keys)):
        counts[id_][state] = count
    return counts


def wait_for(public_id: str, seconds: float) -> None:
    """Return once nothing is under way or the time is up, and hold no connection meanwhile."""
    until = time.monotonic() + min(seconds, LONGEST_WAIT)
    notification = find_for_staff(public_id)
    db.session.close()
    # The notification is already accepted, so with no place to wait in it is answered as it stands.
    with suppress(TooMany), waiting_room.place(patience=seconds):
        while time.monotonic() < until and waiting.is_under_way(notification):
            db.session.close()
            time.sleep(_LOOK_EVERY)
    db.session.close()


def _sent_by(acting: Acting) -> Select[Notification]:
    owner = Owner.of(acting.client)
    return select(Notification).filter_by(**owner.columns, server_id=acting.caller.server_id)


def _one(query: Select[Notification]) -> Notification:
    if notification := db.session.scalar(query):
        return notification
    raise NotFound("There is no such notification.")
