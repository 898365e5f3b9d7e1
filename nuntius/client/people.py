"""A product's own users, and their inboxes."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from .connection import KEEP, Keep, Routes, at
from .records import Pages, Record


class Person(Record):
    id: str
    name: str | None
    email: str | None
    phone: str | None
    has_slack: bool
    locale: str | None
    timezone: str | None
    muted: list[str]
    muted_by_person: list[str]


class InboxItem(Record):
    id: str
    kind: str
    data: dict[str, Any]
    created_at: datetime
    read_at: datetime | None


class InboxPages(Pages[InboxItem]):
    @property
    def unread_count(self) -> int:
        return int(self._first["unread_count"])


class People(Routes):
    def put(
        self,
        id: str | int,
        *,
        name: str | Keep | None = KEEP,
        email: str | Keep | None = KEEP,
        phone: str | Keep | None = KEEP,
        slack: str | Keep | None = KEEP,
        locale: str | Keep | None = KEEP,
        timezone: str | Keep | None = KEEP,
        muted: Sequence[str] | Keep = KEEP,
    ) -> Person:
        """What is left out stays as it was, and None removes it. A person's own mutes stay."""
        contacts = {"name": name, "email": email, "phone": phone, "slack": slack}
        choices = {"locale": locale, "timezone": timezone, "muted": muted}
        kept = self._connection.put(at("notify/person/{}", id), **contacts, **choices)
        return Person.model_validate(kept)

    def get(self, id: str | int) -> Person:
        return Person.model_validate(self._connection.get(at("notify/person/{}", id)))

    def list(
        self, *, email: str | None = None, phone: str | None = None, cursor: str | None = None
    ) -> Pages[Person]:
        """In the order of their IDs."""
        wanted = {"email": email, "phone": phone, "cursor": cursor}
        return Pages(self._connection, Person, "notify/person", **wanted)

    def delete(self, id: str | int) -> None:
        """Their inbox goes with them."""
        self._connection.remove(at("notify/person/{}", id))


class Inbox(Routes):
    def list(
        self, person: str | int, *, unread: bool = False, cursor: str | None = None
    ) -> InboxPages:
        """Newest first."""
        path = at("notify/person/{}/inbox", person)
        return InboxPages(self._connection, InboxItem, path, unread=unread, cursor=cursor)

    def mark_read(self, person: str | int, item: str) -> InboxItem:
        path = at("notify/person/{}/inbox/{}/read", person, item)
        return InboxItem.model_validate(self._connection.call("POST", path))

    def mark_all_read(self, person: str | int) -> int:
        """Returns how many were unread."""
        path = at("notify/person/{}/inbox/read-all", person)
        return int(self._connection.call("POST", path)["marked"])

    def delete(self, person: str | int, item: str) -> None:
        self._connection.remove(at("notify/person/{}/inbox/{}", person, item))
