"""What concerns one person besides their texts and e-mails: mutes, blocks and every delivery.

A delivery that was muted or skipped never became a text or an e-mail, so no other log has it.
"""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from sqlalchemy import ColumnElement, Select, and_, select, union
from sqlalchemy.orm import defer

from nuntius.blocklist.entries import Block
from nuntius.content import addresses, numbers
from nuntius.database import db
from nuntius.identity import organisations
from nuntius.identity.organisations import Organisation
from nuntius.identity.products import Product
from nuntius.notifications import owners
from nuntius.notifications.owners import Owner
from nuntius.notifications.people import Person
from nuntius.notifications.records import SHOWN_AS, Delivery, Notification, Recipient
from nuntius.paging import PAGE_SIZE, Page, page_of
from nuntius.reporting.known_as import contact_of, id_columns, ids_with
from nuntius.reporting.scope import Scope

Row = tuple[Any, ...]
QueryT = TypeVar("QueryT", bound=Select[*Row])


@dataclass(frozen=True)
class Found:
    addresses: Collection[str]  # that the term can be read as
    people: Sequence[Person]
    blocks: Sequence[Block]
    deliveries: Page[Delivery]  # newest first
    notifications: Mapping[int, Notification]
    owners: Mapping[Owner, tuple[Organisation, Product | None]]

    @property
    def is_known(self) -> bool:
        return bool(self.people or self.blocks or self.deliveries.data)

    def name_of(self, delivery: Delivery) -> str | None:
        to, owner = delivery.recipient, self.notifications[delivery.notification_id].owner
        stored = (it.name for it in self.people if (it.owner, it.own_id) == (owner, to.own_id))
        return to.name or next(stored, None) or to.label


def find(
    scope: Scope, cursor: str | None, *, product_id: int | None = None, state: str | None = None
) -> Found | None:
    """The term is a number or an address. Given a product, it may also be that product's ID."""
    at = _addresses_in(scope.term or "")
    own_id = None if product_id is None else scope.term
    if not (at or own_id):
        return None

    def in_scope(owned: Any) -> list[ColumnElement[bool]]:
        """Avoid the client's index, by which the database would read all of the client's rows."""
        of_product = [] if product_id is None else [owned.product_id + 0 == product_id]
        return [scope.whose(owned.organisation_id, by_index=False), *of_product]

    stored = _joined(select(Person), id_columns(Person, Person), _ids(at, own_id))
    by_id = stored.where(*in_scope(Person)).order_by(*id_columns(Person, Person))
    people = db.session.scalars(by_id.limit(PAGE_SIZE)).all()
    place = (Delivery.notification_id, Delivery.position)
    theirs = (
        _joined(select(Delivery), place, _recipients(at, own_id))
        .join(Notification, Notification.id == Delivery.notification_id)
        .where(*in_scope(Notification), *scope.on_its_days(Notification.created_at))
        .where(*([SHOWN_AS.in_([state])] if state else []))
    )
    deliveries = page_of(theirs, Delivery.id, cursor, newest_first=True)
    also_at = {address for each in people for address in (each.phone, each.email) if address}
    blocks = _blocks(at | also_at, scope)
    notifications = _notifications_of(deliveries.data)
    named = owners.named({it.owner for it in people} | {it.owner for it in notifications.values()})
    return Found(at, people, blocks, deliveries, notifications, named)


def _addresses_in(term: str) -> set[str]:
    with suppress(addresses.BadAddress, numbers.BadNumber):
        if "@" in term:
            return {addresses.normalise(term)}
        return numbers.readings(term, organisations.countries())
    return set()


def _ids(at: Collection[str], own_id: str | None) -> list[Select[int, int, str]]:
    found = [select(ids_with(address).subquery()) for address in at]
    if own_id:
        found.append(select(*id_columns(Person, Person)).filter_by(own_id=own_id))
    return found


def _recipients(at: Collection[str], own_id: str | None) -> list[Select[int, int]]:
    """Recipients given with the address, or given only by an ID that has that address."""
    places = select(Recipient.notification_id, Recipient.position)
    found = [places.where(Recipient.own_id == own_id)] if own_id else []
    for address in at:
        given = getattr(Recipient, contact_of(address))
        by_id = places.join_from(Recipient, Notification).where(given.is_(None))
        its_ids = _ids([address], None)
        found.append(places.where(given == address))
        found.append(_joined(by_id, id_columns(Notification, Recipient), its_ids))
    return found


def _joined(query: QueryT, columns: Sequence[Any], keys: Sequence[Select[*Row]]) -> QueryT:
    """A join, because for `(a, b) IN (… UNION …)` SQLite reads the whole table."""
    wanted = union(*keys).subquery()
    return query.join(wanted, and_(*(a == b for a, b in zip(columns, wanted.c, strict=True))))


def _blocks(at: Collection[str], scope: Scope) -> Sequence[Block]:
    applies = scope.whose(Block.organisation_id, by_index=False)
    if not scope.is_test:  # a block on everything stops no test
        applies |= Block.organisation_id.is_(None)
    found = select(Block).where(Block.address.in_(at), applies)
    return db.session.scalars(found.order_by(Block.id)).all()


def _notifications_of(deliveries: Sequence[Delivery]) -> dict[int, Notification]:
    query = select(Notification).where(
        Notification.id.in_({it.notification_id for it in deliveries})
    )
    light = query.options(defer(Notification.shared_values), defer(Notification.content))
    return {each.id: each for each in db.session.scalars(light)}
