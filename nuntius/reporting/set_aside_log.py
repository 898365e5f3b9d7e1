"""What each row that is set aside is about, in words that staff know."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select

from nuntius.database import db, run
from nuntius.identity.organisations import Organisation
from nuntius.mail.emails import Email, Recipient
from nuntius.notifications import channels, driven_channel
from nuntius.notifications.records import Delivery, Notification
from nuntius.outbox import set_aside
from nuntius.outbox.lines import Line
from nuntius.outbox.tasks import Task

_KINDS = {
    "sms": "Text",
    "mail": "E-mail",
    "notifications": "Notification",
    "webhook": "Webhook event",
}


@dataclass(frozen=True)
class Entry:
    row: int
    kind: str
    record: str | None  # the public ID of a text, an e-mail or a notification
    client: Organisation | None
    cause: str | None
    at: datetime | None
    may_have_gone: bool


def oldest(most: int) -> list[Entry]:
    return [
        Entry(
            *(row.id, _kind_of(row), _record_of(row)),
            client=db.session.get(Organisation, Line.of(row.line).organisation_id),
            cause=row.last_error,
            at=row.set_aside_at,
            may_have_gone=row.claim_token is not None,
        )
        for row in set_aside.oldest(most)
    ]


def _kind_of(row: Task) -> str:
    kind, _, which = row.lane.partition(":")
    if kind == driven_channel.LANE_KIND and which in channels.every():
        return f"{channels.find(which).label} message"
    return _KINDS.get(kind, "Report or follow-up")


def _record_of(row: Task) -> str | None:
    kind = row.lane.partition(":")[0]
    if kind == "mail":
        email = select(Email.public_id).join(Recipient).where(Recipient.public_id == row.subject)
        return run(email).scalar()
    if kind == driven_channel.LANE_KIND and row.subject.isdecimal():
        of_delivery = select(Delivery.notification_id).filter_by(id=int(row.subject))
        return run(select(Notification.public_id).where(Notification.id.in_(of_delivery))).scalar()
    return row.subject.partition(" ")[0] if kind in ("sms", "notifications") else None
