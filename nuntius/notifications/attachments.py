"""What a notification's e-mails will carry. Each takes its own list as its delivery begins."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from sqlalchemy import ForeignKey, Index, bindparam, select
from sqlalchemy.orm import Mapped, mapped_column

from nuntius.database import Base, Prepared, among, insert_many, run
from nuntius.database.schema import only_where
from nuntius.mail.attachments.files import NamesAFile
from nuntius.mail.attachments.records import Attached, Stored
from nuntius.notifications.records import Delivery, Notification

EVERYONE = -1  # in place of a recipient's position


class NotificationAttachment(NamesAFile, Base):
    __tablename__ = "notification_attachments"
    __table_args__ = (
        Index(None, "notification_id", "position"),
        Index(None, "file_id", **only_where("file_id IS NOT NULL")),
    )

    notification_id: Mapped[int] = mapped_column(ForeignKey(Notification.id, ondelete="CASCADE"))
    position: Mapped[int]


class Shown(NamedTuple):
    shared: list[Stored]
    own: defaultdict[int, list[Stored]]  # by the ID of the delivery that carries them


def add(notification_id: int, attached: Attached, positions: Collection[int]) -> None:
    """`positions` are the recipients'. Someone named twice has only their first position."""
    by_position = {EVERYONE: attached.shared} | {at: attached.own.get(at, ()) for at in positions}
    rows = [
        {"notification_id": notification_id, "position": position, **each._asdict()}
        for position, stored in by_position.items()
        for each in stored
    ]
    insert_many(NotificationAttachment, rows)


_OF = Prepared(
    select(*(getattr(NotificationAttachment, name) for name in ("position", *Stored._fields)))
    .filter_by(notification_id=bindparam("notification"))
    .where(among(NotificationAttachment.position, "positions"))
    .order_by(NotificationAttachment.id)
)


def carried_to(notification_id: int, position: int) -> list[Stored]:
    return [stored for _, stored in _of(notification_id, [position])]


def shown_with(notification_id: int, deliveries: Iterable[Delivery]) -> Shown:
    """The attachments to show, leaving out erased ones."""
    by_email = {each.position: each.id for each in deliveries if each.channel == "email"}
    shown = Shown([], defaultdict(list))
    for position, stored in _of(notification_id, by_email):
        if stored.filename:
            (shown.shared if position == EVERYONE else shown.own[by_email[position]]).append(stored)
    return shown


def _of(notification_id: int, positions: Collection[int]) -> list[tuple[int, Stored]]:
    """The shared attachments, followed by these recipients' own."""
    wanted = {"notification": notification_id, "positions": [EVERYONE, *positions]}
    return [(position, Stored(*stored)) for position, *stored in _OF.run(wanted)]


def lacking_a_file(notification_id: int, positions: Collection[int]) -> set[int]:
    """The recipients whose e-mail cannot be sent again, because a file has been deleted."""
    gone = select(NotificationAttachment.position).filter_by(
        notification_id=notification_id, file_id=None
    )
    lacking = set(run(gone).scalars())
    return set(positions) if EVERYONE in lacking else lacking.intersection(positions)
