"""Clients whose sends keep failing on a channel with a driver, such as Slack or WhatsApp."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import func, select

from nuntius import clock
from nuntius.database import db, run
from nuntius.identity import twins
from nuntius.notifications import channels, switches
from nuntius.notifications.channels import Channel
from nuntius.notifications.owners import Owner
from nuntius.notifications.records import Attempt, Delivery, Notification

FAILURES = 3  # deliveries, with none taken since; fewer may be one recipient's bad address
WITHIN = timedelta(days=7)
LATEST_ATTEMPTS = 20_000  # how far back to look for those


class Failing(NamedTuple):
    owner: Owner
    channel: Channel
    last_error: str | None


def every() -> Iterator[Failing]:
    driven = [name for name, channel in channels.every().items() if channel.driver]
    newest = run(select(func.max(Attempt.id))).scalar() or 0
    account = (Notification.organisation_id, Notification.product_id, Delivery.channel)
    last_taken = func.max(Attempt.id).filter(Attempt.outcome == "sent").over(partition_by=account)
    recent = (
        select(*account, Attempt.id, Attempt.delivery_id, last_taken.label("last_taken"))
        .join_from(Attempt, Delivery)
        .join(Notification, Notification.id == Delivery.notification_id)
        .where(Attempt.id > newest - LATEST_ATTEMPTS, Attempt.at > clock.now() - WITHIN)
        .where(Attempt.outcome != "throttled", Delivery.channel.in_(driven))
        .where(twins.is_live(Notification.organisation_id))
        .subquery()
        .c
    )
    keys = (recent.organisation_id, recent.product_id, recent.channel)
    failing = (
        select(*keys, func.max(recent.id))
        .where(recent.id > func.coalesce(recent.last_taken, 0))
        .group_by(*keys)
        .having(func.count(recent.delivery_id.distinct()) >= FAILURES)
        .order_by(*keys)
    )
    for organisation_id, product_id, name, last_id in run(failing).all():
        owner, last = Owner(organisation_id, product_id), db.session.get(Attempt, last_id)
        if last and not _changed_since(owner, name, last.at):
            yield Failing(owner, channels.find(name), last.detail)


def _changed_since(owner: Owner, channel: str, moment: datetime) -> bool:
    """Whether the channel was edited or switched off since `moment`, which may have mended it."""
    switch = switches.of(owner, channel)
    return switch is not None and switch.changed_at > moment
