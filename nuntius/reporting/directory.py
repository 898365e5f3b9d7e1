"""Reading many accounts at once, for lists. Each function's queries are fixed in number."""

from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Text, func, or_, select, tuple_, union_all

from nuntius.database import db, run
from nuntius.identity import organisations, twins
from nuntius.identity.names import END_OF_AN_ID, folded
from nuntius.identity.organisations import Organisation, Subscription
from nuntius.identity.products import Product
from nuntius.identity.servers import Server
from nuntius.paging import PAGE_SIZE, Page
from nuntius.settings import Setting


def names_of(public_ids: Collection[str]) -> dict[str, str]:
    """The names of the organisations and servers among these IDs."""
    servers = select(Server.public_id, Server.name).where(Server.public_id.in_(public_ids))
    labels = organisations.labels()
    clients = {each: labels[each] for each in public_ids if each in labels}
    return {"service": "The Service", **dict(run(servers).all()), **clients}


def named_with(parts: Sequence[str]) -> list[list[str]]:
    """For each part, the IDs or codes of the clients, servers and products whose names hold it.

    Compared here, since SQLite knows the capitals of no letter outside ASCII, such as Ɛ or É.
    """
    every = union_all(
        select(Organisation.public_id, Organisation.name).where(twins.is_live(Organisation.id)),
        select(Server.public_id, Server.name).where(twins.is_live(Server.id)),
        select(Product.code, Product.name),
    )
    known = [(key, folded(name)) for key, name in run(every)] if parts else []
    return [[key for key, name in known if part in name] for part in map(folded, parts)]


def clients(search: str, after: str | None) -> Page[Organisation]:
    """By name. The cursor is the public ID of the last one shown."""
    order = (func.lower(Organisation.name, type_=Text), Organisation.id)
    query = (
        select(Organisation)
        .where(twins.is_live(Organisation.id))
        .order_by(*order)
        .limit(PAGE_SIZE + 1)
    )
    if search:
        [named] = named_with([search])
        referenced = select(Subscription.organisation_id).filter_by(reference=search)
        ways: list[ColumnElement[bool]] = [
            Organisation.public_id.in_(named),
            Organisation.id.in_(referenced),
        ]
        if len(end := search[:200].lstrip("…")) >= END_OF_AN_ID:
            ways.append(Organisation.public_id.iendswith(end, autoescape=True))
        query = query.where(or_(*ways))
    if after and (last := run(select(*order).where(Organisation.public_id == after)).first()):
        query = query.where(tuple_(*order) > tuple(last))
    found = db.session.scalars(query).all()
    shown = found[:PAGE_SIZE]
    return Page(shown, shown[-1].public_id if len(found) > PAGE_SIZE else None)


def product_names(organisation_ids: Collection[int]) -> dict[int, list[str]]:
    names: dict[int, list[str]] = {id_: [] for id_ in organisation_ids}
    query = select(Subscription.organisation_id, Product.name).join(Product).order_by(Product.name)
    for id_, name in run(query.where(Subscription.organisation_id.in_(organisation_ids))):
        names[id_].append(name)
    return names


def subscriber_counts() -> dict[int, int]:
    """By the product's ID."""
    query = select(Subscription.product_id, func.count()).group_by(Subscription.product_id)
    return dict(run(query).all())


def own_settings(organisation: Organisation) -> dict[str, Any]:
    """The settings in which an organisation differs from the Service."""
    query = select(Setting.key, Setting.value).filter_by(organisation_id=organisation.id)
    return dict(run(query).all())
