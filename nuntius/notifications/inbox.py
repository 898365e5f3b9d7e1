"""What a product shows under its bell. Every look-up names whose inbox it is."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import (
    CheckConstraint,
    ForeignKey,
    Index,
    UniqueConstraint,
    bindparam,
    delete,
    select,
    update,
)
from sqlalchemy.orm import Mapped, mapped_column

from nuntius import clock
from nuntius.database import (
    Base,
    Id,
    Prepared,
    bindparams,
    db,
    insert_many,
    run,
    transaction,
    upsert,
)
from nuntius.database.schema import only_where
from nuntius.errors import NotFound
from nuntius.notifications import states
from nuntius.notifications.owners import Owned, Owner
from nuntius.notifications.records import Delivery, Notification, Recipient
from nuntius.paging import Page, page_of
from nuntius.reasons import Reason


class Inbox(Owned, Base):
    """Its lock guards its items, and it keeps their count so that a read need not make it."""

    __tablename__ = "inboxes"
    __table_args__ = (
        UniqueConstraint("organisation_id", "product_id", "own_id"),
        CheckConstraint("unread >= 0", name="unread"),
    )

    id: Mapped[Id]
    own_id: Mapped[str]
    unread: Mapped[int]


class Item(Base):
    __tablename__ = "inbox_items"
    __table_args__ = (
        Index(None, "inbox_id", "id"),
        Index("ix_inbox_items_unread", "inbox_id", "id", **only_where("read_at IS NULL")),
    )

    id: Mapped[Id]
    uid: Mapped[str] = mapped_column(unique=True)
    inbox_id: Mapped[int] = mapped_column(ForeignKey(Inbox.id))
    kind: Mapped[str]
    data_json: Mapped[str]
    created_at: Mapped[datetime]
    read_at: Mapped[datetime | None]

    @property
    def data(self) -> Any:
        return json.loads(self.data_json)


@dataclass(frozen=True)
class InboxPage(Page[Item]):
    unread_count: int


_WHOSE = ("organisation_id", "product_id", "own_id")
_ONE_MORE = Prepared(
    upsert(Inbox)
    .values(**bindparams(*_WHOSE), unread=1)
    .on_conflict_do_update(index_elements=_WHOSE, set_={"unread": Inbox.unread + 1})
    .returning(Inbox.id)
)


def add(owner: Owner, own_id: str, uid: str, kind: str, data: Mapping[str, Any]) -> None:
    [(inbox_id,)] = _ONE_MORE.run({**owner.columns, "own_id": own_id})
    item = {"uid": uid, "inbox_id": inbox_id, "kind": kind, "data_json": json.dumps(data)}
    insert_many(Item, [item | {"created_at": clock.now()}])


def page(owner: Owner, own_id: str, cursor: str | None, *, only_unread: bool) -> InboxPage:
    inbox = db.session.scalar(select(Inbox).filter_by(**owner.columns, own_id=own_id))
    if inbox is None:
        return InboxPage([], None, 0)
    items = select(Item).filter_by(inbox_id=inbox.id)
    if only_unread:
        items = items.filter_by(read_at=None)
    found = page_of(items, Item.id, cursor, newest_first=True)
    return InboxPage(found.data, found.next_cursor, inbox.unread)


@transaction()
def mark_read(owner: Owner, own_id: str, uid: str) -> Item:
    """An item that has been read already keeps its first time."""
    inbox, item = _locked_item(owner, own_id, uid)
    if item.read_at is None:
        item.read_at = clock.now()
        inbox.unread -= 1
    return item


@transaction()
def mark_all_read(owner: Owner, own_id: str) -> int:
    inbox = _locked(owner, own_id)
    if inbox is None:
        return 0
    inbox.unread = 0
    unread = update(Item).filter_by(inbox_id=inbox.id, read_at=None)
    return run(unread.values(read_at=clock.now())).rowcount


@transaction()
def remove(owner: Owner, own_id: str, uid: str) -> None:
    inbox, item = _locked_item(owner, own_id, uid)
    inbox.unread -= item.read_at is None
    db.session.delete(item)


_DELETED: tuple[Reason, str] = (
    "cancelled",
    "The person was deleted before it reached their inbox.",
)
_MAY_YET_COME = (
    select(Delivery.id)
    .join(Delivery.recipient)
    .join(Notification, Notification.id == Delivery.notification_id)
    .filter_by(**bindparams(*Owner._fields))
    .where(Recipient.own_id == bindparam("own_id"), Delivery.channel == "inbox")
    .where((Delivery.state == "queued") | (Delivery.in_reserve & (Delivery.state == "skipped")))
)


@transaction()
def remove_whole(owner: Owner, own_id: str) -> bool:
    """Delete an inbox, and cancel items on their way to it. False if there was nothing."""
    coming = run(_MAY_YET_COME, {**owner.columns, "own_id": own_id}).all()
    states.apply([states.Change(id_, "cancelled", *_DELETED) for (id_,) in coming])
    if inbox := _locked(owner, own_id):
        run(delete(Item).filter_by(inbox_id=inbox.id))
        db.session.delete(inbox)
    return bool(inbox or coming)


def _locked(owner: Owner, own_id: str) -> Inbox | None:
    theirs = select(Inbox).filter_by(**owner.columns, own_id=own_id)
    return db.session.scalar(theirs.with_for_update())


def _locked_item(owner: Owner, own_id: str, uid: str) -> tuple[Inbox, Item]:
    inbox = _locked(owner, own_id)
    if inbox and (item := db.session.scalar(select(Item).filter_by(inbox_id=inbox.id, uid=uid))):
        return inbox, item
    raise NotFound("There is no such item in this person's inbox.")
