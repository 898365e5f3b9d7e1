"""Keeping a notification: its recipients, their deliveries and one outbox row, in one transaction.

This is also the door for a package above, which calls `queue` inside its own transaction.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from nuntius import clock, logs
from nuntius.accounts.callers import Acting, Client
from nuntius.credit.charging import SUSPENDED
from nuntius.database import db, insert_many, transaction
from nuntius.errors import Problems
from nuntius.ids import new_id
from nuntius.mail.emails import Kind
from nuntius.notifications import rules, states, switches
from nuntius.notifications.contacts import Contacts
from nuntius.notifications.owners import Owner
from nuntius.notifications.records import Delivery, Notification, Recipient
from nuntius.notifications.requests import Audience, NotificationRecipient
from nuntius.notifications.topics import About
from nuntius.outbox.legs import Stop


@dataclass(frozen=True, repr=False)
class Told:
    """One recipient, checked. It is plain JSON with no secret in the clear, so it can be kept."""

    position: int
    own_id: str | None
    audience: Audience
    details: Mapping[str, str | None]
    values: Mapping[str, Any]
    via: Sequence[str] | None

    @classmethod
    def of(
        cls, addressee: NotificationRecipient, position: int, contacts: Contacts, place: str
    ) -> "Told":
        details = contacts.columns(addressee, place)
        return cls(
            position, addressee.id, addressee.audience, details, addressee.values, addressee.via
        )


@dataclass(frozen=True, repr=False)
class Order:
    event: str
    to: Sequence[Told]  # each with a position of its own
    values: Mapping[str, Any] = field(default_factory=dict)
    via: Sequence[str] | None = None  # None: as the organisation's rules decide
    kind: Kind = "transactional"
    content: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    about: About | None = None
    reference: str | None = None
    correlation_id: str | None = None


def checked_recipients(client: Client, by_place: Mapping[str, NotificationRecipient]) -> list[Told]:
    """Call it outside any transaction. A place, such as `to.3`, starts the key of any problem."""
    contacts, problems, told = Contacts(client), Problems(), []
    for position, (place, addressee) in enumerate(by_place.items()):
        with problems:
            told.append(Told.of(addressee, position, contacts, f"{place}."))
    problems.refuse_any()
    return told


def queue(acting: Acting, order: Order) -> Notification:
    return queue_many([(acting, order)])[0]


@transaction()
def queue_many(orders: Sequence[tuple[Acting, Order]]) -> list[Notification]:
    """Refuses nothing: a delivery that cannot go is kept with its reason."""
    kept = {_notification(acting, order): order for acting, order in orders}
    db.session.add_all(kept)
    db.session.flush()
    insert_many(Recipient, [_recipient(it.id, told) for it in kept for told in kept[it].to])
    stops = cache(switches.stops_for)
    deliveries = [
        each for it in kept for each in _deliveries(it, kept[it], stops(it.owner, it.event))
    ]
    insert_many(Delivery, deliveries)
    waiting = {each["notification_id"] for each in deliveries if each["state"] == "queued"}
    states.take_up(
        *((it.public_id, it.organisation_id, it.people) for it in kept if it.id in waiting)
    )
    if done := [it for it in kept if it.id not in waiting]:
        states.finish_those_done([it.id for it in done])
        for notification in done:
            db.session.refresh(notification)
    return list(kept)


def _notification(acting: Acting, order: Order) -> Notification:
    topic, about_id, fingerprint = order.about or (None, None, None)
    notification = Notification(
        public_id=new_id("ntf"),
        **Owner.of(acting.client).columns,
        server_id=acting.caller.server_id,
        event=order.event,
        kind=order.kind,
        reference=order.reference,
        correlation_id=order.correlation_id or logs.correlation_id() or new_id("req"),
        topic=topic,
        about_id=about_id,
        fingerprint=fingerprint,
        shared_values=dict(order.values),
        content=dict(order.content),
        people=len(order.to),
        created_at=clock.now(),
    )
    if acting.client.settings.suspended:
        notification.reason, notification.detail = SUSPENDED.reason, SUSPENDED.detail
    return notification


def _recipient(notification_id: int, told: Told) -> dict[str, Any]:
    return {
        "notification_id": notification_id,
        "position": told.position,
        "own_id": told.own_id,
        "audience": told.audience,
        "values_json": json.dumps(told.values) if told.values else None,
        **told.details,
    }


def _deliveries(
    notification: Notification, order: Order, off: Mapping[str, Stop]
) -> list[dict[str, Any]]:
    via = rules.channels_for(notification.owner, order.event) if order.via is None else order.via
    shared = {"notification_id": notification.id, "begun": False}
    usual = shared | {
        "state": "failed" if notification.reason else "queued",
        "reason": notification.reason,
        "detail": notification.detail,
    }
    stopped = {
        channel: shared | {"state": "skipped", **stop._asdict()} for channel, stop in off.items()
    }
    return [
        {**stopped.get(channel, usual), "position": told.position, "channel": channel}
        for told in order.to
        for channel in dict.fromkeys(via if told.via is None else told.via)
    ]
