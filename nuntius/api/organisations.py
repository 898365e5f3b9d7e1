"""The organisations that a server acts for."""

from datetime import datetime

from pydantic import Field

from nuntius.api.idempotency import Made, make_once
from nuntius.api.routing import route
from nuntius.api.views import PageOf, Paging, View
from nuntius.callers import Caller
from nuntius.fields import Reference
from nuntius.identity.members import Role
from nuntius.provisioning import changes, customers, invitations
from nuntius.provisioning.customers import Customer
from nuntius.provisioning.requests import Onboarding, OrganisationChange


class Organisation(View):
    """Its last three fields are this product's subscription, and null for its own server."""

    public_id: str = Field(description="Send it as `X-Organisation`.")
    name: str
    country: str | None
    timezone: str
    created_at: datetime
    reference: str | None = None
    hosts: list[str] | None = None
    texts_a_month: int | None = None

    @staticmethod
    def of(customer: Customer) -> "Organisation":
        own, terms = customer.organisation, customer.subscription
        subscribed = ("reference", "hosts", "texts_a_month") if terms else ()
        return Organisation.model_validate(own).model_copy(
            update={name: getattr(terms, name) for name in subscribed}
        )


class Member(View):
    email: str
    role: Role


class OrganisationWithMembers(Organisation):
    members: list[Member] | None = Field(description="Null unless this key may change them.")


class SavedOrganisation(OrganisationWithMembers):
    warning: str | None = Field(description="Why no invitation could be e-mailed.")


class OrganisationFilter(Paging):
    reference: Reference | None = Field(None, description="Your own ID for it.")


@route("GET", "/organisation", {200: PageOf[Organisation]})
def list_organisations(caller: Caller, query: OrganisationFilter) -> PageOf[Organisation]:
    """List the organisations that this server may act for, or find one by your own ID."""
    page = customers.page(caller, query.cursor, query.reference)
    data = [Organisation.of(each) for each in page.data]
    return PageOf[Organisation](data=data, next_cursor=page.next_cursor)


@route("POST", "/organisation", {201: SavedOrganisation}, idempotent=True)
def add_organisation(caller: Caller, body: Onboarding) -> SavedOrganisation:
    """Add an organisation, subscribed to this server's product. Needs the `organisations` scope."""
    changes.require_may_add(caller, body)
    named = body.members or []

    def keep(_: None) -> Made[SavedOrganisation]:
        public_id = changes.add(caller, body).public_id
        return Made(_saved(caller, public_id, named), public_id)

    return make_once(
        caller,
        body,
        draft=lambda: invitations.count(caller, named),
        keep=keep,
        find=lambda public_id: _saved(caller, public_id, named),
    ).record


@route("GET", "/organisation/<id:public_id>", {200: OrganisationWithMembers})
def read_organisation(caller: Caller, public_id: str) -> OrganisationWithMembers:
    """Read an organisation, with this product's subscription."""
    found = customers.find(caller, public_id)
    members = customers.members_of(caller, found.organisation)
    return OrganisationWithMembers.model_validate(dict(Organisation.of(found), members=members))


@route("PATCH", "/organisation/<id:public_id>", {200: SavedOrganisation})
def change_organisation(
    caller: Caller, public_id: str, body: OrganisationChange
) -> SavedOrganisation:
    """Change an organisation, or this product's subscription. Needs the `provision` scope.

    While another product serves it too, a change of its name, country, zone or members is a 409.
    """
    caller.require("provision")
    changes.change(caller, public_id, body)
    return _saved(caller, public_id, body.members or [])


@route("DELETE", "/organisation/<id:public_id>", {204: None})
def end_subscription(caller: Caller, public_id: str) -> None:
    """End this product's subscription. Credit and history stay. Needs the `provision` scope."""
    caller.require("provision")
    changes.end(caller, public_id)


def _saved(caller: Caller, public_id: str, named: invitations.Named) -> SavedOrganisation:
    saved = read_organisation(caller, public_id)
    return SavedOrganisation(**dict(saved), warning=invitations.warning(named))
