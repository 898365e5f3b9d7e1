"""The organisations that a server acts for, as it may see them. A test key sees the live ones."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Select, and_, select

from nuntius.callers import Caller
from nuntius.database import db
from nuntius.errors import NotFound
from nuntius.identity import members, organisations, twins
from nuntius.identity.members import Member
from nuntius.identity.organisations import Organisation, Subscription
from nuntius.identity.servers import Server, acts_for
from nuntius.paging import Page, page_of


@dataclass(frozen=True)
class Customer:
    organisation: Organisation
    subscription: Subscription | None  # an organisation's own server has none


def page(caller: Caller, cursor: str | None, reference: str | None) -> Page[Customer]:
    query = _served_by(caller)
    if reference is not None:
        named = _subscriptions_of(caller).filter_by(reference=reference)
        query = query.where(
            Organisation.id.in_(named.with_only_columns(Subscription.organisation_id))
        )
    found = page_of(query, Organisation.id, cursor)
    return Page(_as_customers(caller, found.data), found.next_cursor)


def find(caller: Caller, public_id: str) -> Customer:
    if found := db.session.scalar(_served_by(caller).where(Organisation.public_id == public_id)):
        return _as_customers(caller, [found])[0]
    raise NotFound("There is no such organisation.")


def is_shared(organisation: Organisation) -> bool:
    return len(organisations.subscriptions_of(organisation)) > 1


def members_of(caller: Caller, organisation: Organisation) -> Sequence[Member] | None:
    """The members, or None unless the caller may change them."""
    if caller.is_test or "provision" not in caller.scopes or is_shared(organisation):
        return None
    return members.of(organisation)


def _served_by(caller: Caller) -> Select[Organisation]:
    is_caller = Server.id == twins.live_server(caller.server_id)
    return select(Organisation).join(Server, and_(is_caller, acts_for(Organisation.id.expression)))


def _subscriptions_of(caller: Caller) -> Select[Subscription]:
    return select(Subscription).filter_by(product_id=caller.product_id)


def _as_customers(caller: Caller, served: Sequence[Organisation]) -> list[Customer]:
    among = Subscription.organisation_id.in_([each.id for each in served])
    held = db.session.scalars(_subscriptions_of(caller).where(among))
    terms = {each.organisation_id: each for each in held}
    return [Customer(each, terms.get(each.id)) for each in served]
