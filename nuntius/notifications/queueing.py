"""Keeping a notification: its recipients, their deliveries and one outbox row, in one transaction.

A higher package, such as reminders, calls `queue` inside its own transaction.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from typing import Any

from sqlalchemy import select

from nuntius import clock, logs
from nuntius.callers import Acting, Client
from nuntius.client.checks.notifications import Audience, Mode
from nuntius.content.calendar_files import Entry
from nuntius.content.quiet_hours import QuietHours
from nuntius.credit.charging import SUSPENDED
from nuntius.database import Prepared, among, db, insert_many, transaction
from nuntius.dispatch.channel import Stop
from nuntius.errors import Problems
from nuntius.fields import MessageKind
from nuntius.ids import new_id
from nuntius.mail.attachments.records import Attached
from nuntius.notifications import attachments, rules, states, switches
from nuntius.notifications.chains import STANDING_BY
from nuntius.notifications.contacts import Contacts, why_bad
from nuntius.notifications.owners import Owner
from nuntius.notifications.records import Delivery, Notification, Recipient
from nuntius.notifications.requests import NotificationRecipient
from nuntius.notifications.topics import About
from nuntius.outbox import tasks


@dataclass(frozen=True, repr=False)
class Told:
    """One recipient, checked."""

    position: int
    own_id: str | None
    audience: Audience
    details: Mapping[str, Any]  # the columns of `HasGivenDetails`
    values: Mapping[str, Any]
    via: Sequence[str] | None
    sealed_values: str | None = None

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
    kind: MessageKind = "transactional"
    content: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    about: About | None = None
    calendar_entry: Entry | None = None  # each e-mail carries it, as a file for that person alone
    reference: str | None = None
    correlation_id: str | None = None
    secret_names: Sequence[str] = ()  # `secret_values.sealed` takes these out of the values
    sealed_values: str | None = None
    is_urgent: bool = False  # no quiet hours hold it
    quiet_hours: QuietHours | None = None  # its own, which it keeps where none are set
    mode: Mode = "all"  # "first" tries each person's channels in order, until one succeeds
    fallback_after: int | None = None  # minutes
    scheduled_for: datetime | None = None  # nothing begins, or is charged, before then
    attached: Attached = field(default_factory=Attached)  # for its e-mails


def checked_recipients(client: Client, by_place: Mapping[str, NotificationRecipient]) -> list[Told]:
    """Call it outside any transaction. A place, such as `to.3`, starts the key of any problem."""
    contacts, problems, told = Contacts(client), Problems(), []
    for position, (place, addressee) in enumerate(by_place.items()):
        with problems:
            told.append(Told.of(addressee, position, contacts, f"{place}."))
    problems.refuse_any()
    return told


@transaction()
def queue(acting: Acting, order: Order) -> Notification:
    [public_id] = queue_many([(acting, order)])
    return db.session.scalars(select(Notification).filter_by(public_id=public_id)).one()


_IDS = Prepared(
    select(Notification.public_id, Notification.id).where(
        among(Notification.public_id, "public_ids")
    )
)


@transaction()
def queue_many(orders: Sequence[tuple[Acting, Order]]) -> list[str]:
    """Returns public IDs. It refuses nothing: a delivery that cannot go is kept with its reason."""
    rows = [_notification(acting, order) for acting, order in orders]
    insert_many(Notification, rows)
    public_ids = [row["public_id"] for row in rows]
    ids = dict(_IDS.run({"public_ids": public_ids}))
    stops = cache(switches.stops_for)
    recipients, deliveries, waiting, done = [], [], [], []
    for public_id, (acting, order) in zip(public_ids, orders, strict=True):
        id_, client = ids[public_id], acting.client
        recipients += [_recipient(id_, told) for told in order.to]
        attachments.add(id_, order.attached, [told.position for told in order.to])
        its = _deliveries(id_, client, order, stops(Owner.of(client), order.event))
        deliveries += its
        if any(each["state"] == "queued" for each in its):
            waiting.append(
                states.lane_row(public_id, client.id, len(order.to), order.scheduled_for)
            )
        else:
            done.append(id_)
    insert_many(Recipient, recipients)
    insert_many(Delivery, deliveries)
    tasks.add(*waiting)
    if done:
        states.finish_those_done(done)
    return public_ids


def _notification(acting: Acting, order: Order) -> dict[str, Any]:
    topic, about_id, fingerprint = order.about or (None, None, None)
    return {
        "public_id": new_id("ntf"),
        **Owner.of(acting.client).columns,
        "server_id": acting.caller.server_id,
        "event": order.event,
        "kind": order.kind,
        "is_urgent": order.is_urgent,
        "quiet_hours": order.quiet_hours and str(order.quiet_hours),
        "mode": order.mode,
        "fallback_after": order.fallback_after,
        "reference": order.reference,
        "correlation_id": order.correlation_id or logs.correlation_id() or new_id("req"),
        "topic": topic,
        "about_id": about_id,
        "fingerprint": fingerprint,
        "shared_values": dict(order.values),
        "secret_names": list(order.secret_names) or None,
        "sealed_values": order.sealed_values,
        "content": dict(order.content),
        "calendar_entry": order.calendar_entry and order.calendar_entry.model_dump(mode="json"),
        "people": len(order.to),
        **_why_turned_down(acting.client),
        "created_at": clock.now(),
        "scheduled_for": order.scheduled_for,
    }


def _why_turned_down(client: Client) -> Mapping[str, str | None]:
    return vars(SUSPENDED) if client.settings.suspended else {"reason": None, "detail": None}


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
    notification_id: int, client: Client, order: Order, off: Mapping[str, Stop]
) -> list[dict[str, Any]]:
    via = rules.channels_for(Owner.of(client), order.event) if order.via is None else order.via
    turned_down = _why_turned_down(client)
    usual = {"state": "failed" if turned_down["reason"] else "queued", **turned_down}
    standing_by = {"state": "queued", **STANDING_BY._asdict()}

    def at_its_turn(told: Told, channel: str) -> Mapping[str, Any]:
        if channel in off:
            return {"state": "skipped", **off[channel]._asdict()}
        if usual["state"] == "queued" and (bad := why_bad(told.details["bad_contacts"], channel)):
            return {"state": "failed", **bad._asdict()}
        return usual

    def deliveries_to(told: Told) -> Iterator[dict[str, Any]]:
        in_reserve = False
        for channel in dict.fromkeys(via if told.via is None else told.via):
            start = standing_by if in_reserve else at_its_turn(told, channel)
            is_queued = start["state"] == "queued"
            yield {
                "notification_id": notification_id,
                "position": told.position,
                "channel": channel,
                **start,
                "begun": False,
                "in_reserve": in_reserve,
                "sealed_values": told.sealed_values if is_queued else None,
            }
            in_reserve = is_queued and order.mode == "first"

    return [delivery for told in order.to for delivery in deliveries_to(told)]
