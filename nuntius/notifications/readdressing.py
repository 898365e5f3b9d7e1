"""A corrected number or address holds for what has not left yet, and for staff's retry of it."""

from sqlalchemy import select, update

from nuntius.database import run
from nuntius.notifications import channels
from nuntius.notifications.owners import Owner
from nuntius.notifications.queueing import Told
from nuntius.notifications.records import Delivery, Notification, Recipient

_COLUMNS = {"email": "email", "phone": "phone", "slack": "sealed_slack"}  # by contact


def readdress(owner: Owner, topic: str, about_id: str, told: Told) -> None:
    """Update unsent deliveries only if the ID and name match, as their words may be private."""
    unsent = run(
        select(Delivery.notification_id, Delivery.channel)
        .join(Notification, Notification.id == Delivery.notification_id)
        .where(Notification.topic == topic, Notification.about_id == about_id)
        .filter_by(**owner.columns)
        .where(Delivery.position == told.position, Delivery.state.in_(["queued", "failed"]))
    ).all()
    theirs = update(Recipient).filter_by(
        position=told.position, own_id=told.own_id, name=told.details["name"], erased_at=None
    )
    for contact, column in _COLUMNS.items():
        using_it = {name for name, it in channels.every().items() if it.contact == contact}
        if ids := {id_ for id_, channel in unsent if channel in using_it}:
            corrected = {name: told.details[name] for name in (column, "bad_contacts")}
            run(theirs.where(Recipient.notification_id.in_(ids)).values(corrected))
