"""A product's own users, and their inboxes."""

from datetime import datetime
from typing import Any

from pydantic import Field

from nuntius.api.filters import WantedAddress, wanted_number
from nuntius.api.routing import route
from nuntius.api.views import PageOf, Paging, View
from nuntius.callers import Acting
from nuntius.client.checks.fields import PhoneNumber
from nuntius.notifications import inbox, people
from nuntius.notifications.owners import Owner
from nuntius.notifications.people import PersonChange


class Person(View):
    id: str = Field(validation_alias="own_id")
    name: str | None
    email: str | None
    phone: str | None
    has_slack: bool = Field(description="The address itself is never read back.")
    locale: str | None
    timezone: str | None
    muted: list[str] = Field(description="The product's entries and the person's own.")
    muted_by_person: list[str] = Field(
        description="Those that they chose on their own page, which no product can lift."
    )


class PersonFilter(Paging):
    email: WantedAddress | None = None
    phone: PhoneNumber | None = None


class InboxItem(View):
    id: str = Field(validation_alias="uid", description="The `uid` of its delivery.")
    kind: str = Field(description="The event.")
    data: dict[str, Any]
    created_at: datetime
    read_at: datetime | None


class Inbox(PageOf[InboxItem]):
    unread_count: int


class InboxFilter(Paging):
    unread: bool = Field(False, description="Only those not yet read.")


class MarkedRead(View):
    marked: int


@route("PUT", "/notify/person/<own:id>", {200: Person}, keys="any")
def set_person(acting: Acting, id: str, body: PersonChange) -> Person:
    """Keep a person's contact details, locale, time zone and mutes."""
    return Person.model_validate(people.change(acting.client, id, body))


@route("GET", "/notify/person", {200: PageOf[Person]})
def list_people(acting: Acting, query: PersonFilter) -> PageOf[Person]:
    """List the people who are kept, in the order of their IDs."""
    phone = wanted_number(acting.client, query.phone, "phone")
    page = people.page(Owner.of(acting.client), query.cursor, email=query.email, phone=phone)
    return PageOf[Person].model_validate(page)


@route("GET", "/notify/person/<own:id>", {200: Person})
def read_person(acting: Acting, id: str) -> Person:
    """Read what is kept of a person."""
    return Person.model_validate(people.find(Owner.of(acting.client), id))


@route("DELETE", "/notify/person/<own:id>", {204: None}, keys="any")
def remove_person(acting: Acting, id: str) -> None:
    """Forget a person, and empty their inbox."""
    people.remove(Owner.of(acting.client), id)


@route("GET", "/notify/person/<own:id>/inbox", {200: Inbox})
def read_inbox(acting: Acting, id: str, query: InboxFilter) -> Inbox:
    """List a person's inbox, newest first."""
    page = inbox.page(Owner.of(acting.client), id, query.cursor, only_unread=query.unread)
    return Inbox.model_validate(page)


@route("POST", "/notify/person/<own:id>/inbox/<id:item>/read", {200: InboxItem}, keys="any")
def mark_item_read(acting: Acting, id: str, item: str) -> InboxItem:
    """Mark one item as read."""
    return InboxItem.model_validate(inbox.mark_read(Owner.of(acting.client), id, item))


@route("POST", "/notify/person/<own:id>/inbox/read-all", {200: MarkedRead}, keys="any")
def mark_inbox_read(acting: Acting, id: str) -> MarkedRead:
    """Mark every item as read."""
    return MarkedRead(marked=inbox.mark_all_read(Owner.of(acting.client), id))


@route("DELETE", "/notify/person/<own:id>/inbox/<id:item>", {204: None}, keys="any")
def remove_item(acting: Acting, id: str, item: str) -> None:
    """Delete one item."""
    inbox.remove(Owner.of(acting.client), id, item)
