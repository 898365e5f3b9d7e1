"""A product's customers."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from .choices import Role
from .connection import KEEP, Keep, Routes, at
from .records import OneOf, Pages, Record

Members = Sequence[Mapping[str, str | None]]  # each has `email` and `role`


class Member(Record):
    email: str
    role: OneOf[Role]


class Organisation(Record):
    public_id: str
    name: str
    country: str | None
    timezone: str
    created_at: datetime
    reference: str | None = None
    hosts: list[str] | None = None
    texts_a_month: int | None = None
    members: list[Member] | None = None  # None in a list, or if this key may not change them
    warning: str | None = None  # why no invitation could be e-mailed


class Organisations(Routes):
    def add(
        self,
        name: str,
        *,
        country: str | None = None,
        timezone: str | None = None,
        reference: str | int | None = None,
        hosts: Sequence[str] | None = None,
        texts_a_month: int | None = None,
        members: Members | None = None,
        idempotency_key: str | None = None,
    ) -> Organisation:
        """`hosts`, `texts_a_month` and `members`, who are invited, need the `provision` scope."""
        details = {"name": name, "country": country, "timezone": timezone, "members": members}
        terms = {"reference": reference, "hosts": hosts, "texts_a_month": texts_a_month}
        added = self._connection.send("organisation", {**details, **terms}, idempotency_key)
        return Organisation.model_validate(added)

    def get(self, public_id: str) -> Organisation:
        return Organisation.model_validate(self._connection.get(at("organisation/{}", public_id)))

    def find(self, reference: str | int) -> Organisation | None:
        """Find an organisation by your own ID for it."""
        found = Pages(self._connection, Organisation, "organisation", reference=str(reference))
        return next(iter(found), None)

    def list(self, *, cursor: str | None = None) -> Pages[Organisation]:
        return Pages(self._connection, Organisation, "organisation", cursor=cursor)

    def change(
        self,
        public_id: str,
        *,
        name: str | Keep = KEEP,
        country: str | Keep | None = KEEP,
        timezone: str | Keep = KEEP,
        reference: str | int | Keep | None = KEEP,
        hosts: Sequence[str] | Keep = KEEP,
        texts_a_month: int | Keep = KEEP,
        members: Members | Keep = KEEP,
    ) -> Organisation:
        """What is left out stays, members included. One whose `role` is None is removed."""
        details = {"name": name, "country": country, "timezone": timezone, "members": members}
        terms = {"reference": reference, "hosts": hosts, "texts_a_month": texts_a_month}
        path = at("organisation/{}", public_id)
        changed = self._connection.call("PATCH", path, body={**details, **terms}, absent=KEEP)
        return Organisation.model_validate(changed)

    def end_subscription(self, public_id: str) -> None:
        """Its credit and history stay. Only staff can subscribe it again."""
        self._connection.remove(at("organisation/{}", public_id))
