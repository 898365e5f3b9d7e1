"""The organisations that a server acts for."""

from datetime import datetime

from pydantic import Field

from nuntius import callers
from nuntius.api.routing import route
from nuntius.api.views import PageOf, Paging, View
from nuntius.callers import Caller
from nuntius.identity.organisations import NewOrganisation


class Organisation(View):
    public_id: str = Field(description="Send it as `X-Organisation`.")
    name: str
    country: str | None
    timezone: str
    created_at: datetime


@route("GET", "/organisation", {200: PageOf[Organisation]})
def list_organisations(caller: Caller, query: Paging) -> PageOf[Organisation]:
    """List the organisations that this server may act for."""
    return PageOf[Organisation].model_validate(callers.clients_of(caller, query.cursor))


@route("POST", "/organisation", {201: Organisation})
def add_organisation(caller: Caller, body: NewOrganisation) -> Organisation:
    """Add an organisation, subscribed to this server's product. Needs the `organisations` scope."""
    return Organisation.model_validate(callers.onboard(caller, body))
