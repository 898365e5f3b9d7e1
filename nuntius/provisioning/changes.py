"""Adding a product's customer, changing one, and ending its subscription."""

from nuntius.callers import Caller
from nuntius.database import db, transaction
from nuntius.errors import Conflict
from nuntius.identity import organisations
from nuntius.identity.organisations import NewOrganisation, Organisation
from nuntius.identity.products import Product
from nuntius.provisioning import customers, invitations
from nuntius.provisioning.requests import Onboarding, OrganisationChange
from nuntius.sms.pumping import countries


def require_may_add(caller: Caller, new: Onboarding) -> None:
    """`provision` includes all that `organisations` allows."""
    if "provision" not in caller.scopes:
        gives_something_away = new.hosts or new.texts_a_month or new.members
        caller.require("provision" if gives_something_away else "organisations")


@transaction()
def add(caller: Caller, new: Onboarding) -> Organisation:
    actor = caller.public_id
    organisation = organisations.add(new, actor)
    subscription = organisations.subscribe(organisation, _product_of(caller), new, actor)
    organisations.set_reference(subscription, new.reference, actor)
    invitations.apply(organisation, new.members or [], actor)
    return organisation


def change(caller: Caller, public_id: str, wanted: OrganisationChange) -> None:
    actor, named = caller.public_id, wanted.members or []
    organisation = customers.find(caller, public_id).organisation
    if named:
        # or the invitation limit would reveal who is a member
        _require_sole_product(organisation, "members")
        invitations.count(caller, named, organisation)
    with transaction():
        _lock_while_served(caller, organisation)
        details = _details_after(organisation, wanted)
        for name, value in details:
            if value != getattr(organisation, name):
                _require_sole_product(organisation, name)
        countries.change_details(organisation, details, actor)
        subscription = organisations.subscribe(organisation, _product_of(caller), wanted, actor)
        if "reference" in wanted.model_fields_set:
            organisations.set_reference(subscription, wanted.reference, actor)
        if named:
            _require_sole_product(organisation, "members")
            invitations.apply(organisation, named, actor)


@transaction()
def end(caller: Caller, public_id: str) -> None:
    organisation = customers.find(caller, public_id).organisation
    _lock_while_served(caller, organisation)
    organisations.unsubscribe(organisation, _product_of(caller), caller.public_id)


def _lock_while_served(caller: Caller, organisation: Organisation) -> None:
    """Lock the organisation's subscriptions, then check that the caller's has not just ended."""
    organisations.lock(organisation)
    customers.find(caller, organisation.public_id)


def _require_sole_product(organisation: Organisation, field: str) -> None:
    if customers.is_shared(organisation):
        raise Conflict(
            f"Another product serves this organisation too, so only staff can change its {field}."
        )


def _details_after(organisation: Organisation, wanted: OrganisationChange) -> NewOrganisation:
    names_a_country = "country" in wanted.model_fields_set
    return NewOrganisation(
        name=wanted.name or organisation.name,
        country=wanted.country if names_a_country else organisation.country,
        timezone=wanted.timezone or organisation.timezone,
    )


def _product_of(caller: Caller) -> Product:
    return db.session.get_one(Product, caller.product_id)
