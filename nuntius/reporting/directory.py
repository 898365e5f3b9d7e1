"""Reading many accounts at once, for lists. Each function's queries are fixed in number."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import Text, func, or_, select, tuple_

from nuntius.database import db, run
from nuntius.identity.organisations import Organisation, Subscription
from nuntius.identity.products import Product
from nuntius.identity.servers import Server
from nuntius.paging import PAGE_SIZE, Page
from nuntius.settings import Setting


def names_of(public_ids: Collection[str]) -> dict[str, str]:
    """Of the organisations and servers among these."""
    return {
        row.public_id: row.name
        for model in (Organisation, Server)
        for row in run(select(model.public_id, model.name).where(model.public_id.in_(public_ids)))
    }


def clients(search: str, after: str | None) -> Page[Organisation]:
    """By name. The cursor is the public ID of the last one shown."""
    order = (func.lower(Organisation.name, type_=Text), Organisation.id)
    query = select(Organisation).order_by(*order).limit(PAGE_SIZE + 1)
    if search:
        named = Organisation.name.icontains(search[:200], autoescape=True)
        query = query.where(or_(named, Organisation.public_id == search))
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
    """Where it differs from the Service."""
    query = select(Setting.key, Setting.value).filter_by(organisation_id=organisation.id)
    return dict(run(query).all())
