"""A server's webhooks."""

from datetime import datetime

from pydantic import Field

from nuntius.api.idempotency import Made, make_once
from nuntius.api.routing import route
from nuntius.api.views import PageOf, Paging, View
from nuntius.callers import Caller
from nuntius.webhooks import endpoints
from nuntius.webhooks.endpoints import Endpoint, EventType, NewEndpoint


class Webhook(View):
    public_id: str
    url: str
    events: list[EventType]
    active: bool = Field(
        description="False once a 410, five days of failures or staff have switched it off."
    )
    created_at: datetime


class NewWebhook(Webhook):
    secret: str | None = Field(
        None,
        validation_alias="secret_while_new",
        description="A repeat with the same idempotency key has it for a day, then leaves it out.",
    )


@route("POST", "/webhook", {201: NewWebhook}, idempotent=True, keys="any")
def add_webhook(caller: Caller, body: NewEndpoint) -> Webhook:
    """Ask to be told of events, signed as Standard Webhooks describes."""
    caller.require("notify")

    def keep(drafted: Endpoint) -> Made[Endpoint]:
        endpoint = endpoints.keep(caller.server_id, drafted, caller.public_id)
        return Made(endpoint, endpoint.public_id)

    made = make_once(
        caller,
        body,
        draft=lambda: endpoints.draft(body),
        keep=keep,
        find=lambda public_id: endpoints.find(caller, public_id),
    )
    added = NewWebhook.model_validate(made.record)
    return added if added.secret else Webhook.model_validate(made.record)


@route("GET", "/webhook", {200: PageOf[Webhook]})
def list_webhooks(caller: Caller, query: Paging) -> PageOf[Webhook]:
    """List this server's webhooks."""
    caller.require("notify")
    return PageOf[Webhook].model_validate(endpoints.page(caller, query.cursor))


@route("DELETE", "/webhook/<id:public_id>", {204: None}, keys="any")
def remove_webhook(caller: Caller, public_id: str) -> None:
    """Remove a webhook. Events that are waiting for it are dropped."""
    caller.require("notify")
    endpoints.remove(endpoints.find(caller, public_id), caller.public_id)
