"""An organisation's opt-outs."""

from datetime import datetime
from typing import Self

from flask import Response
from pydantic import Field

from nuntius.api.idempotency import Made, make_once
from nuntius.api.routing import respond, route
from nuntius.api.views import PageOf, Paging, View
from nuntius.blocklist import opt_outs
from nuntius.blocklist.entries import Block, Channel, Source
from nuntius.blocklist.opt_outs import NewOptOut, To
from nuntius.callers import Acting
from nuntius.fields import MessageKind
from nuntius.idempotency_keys import WITH_NO_LASTING_RECORD


class OptOut(View):
    public_id: str
    channel: Channel
    to: str
    kind: MessageKind | None = Field(description="Null if both kinds are stopped.")
    source: Source = Field(description="A product can lift only one from a `product`.")
    created_at: datetime

    @classmethod
    def of(cls, entry: Block) -> Self:
        same = {name: getattr(entry, name) for name in cls.model_fields.keys() - {"to", "kind"}}
        return cls(**same, to=entry.address, kind=entry.kind)


class OptOutFilter(Paging):
    channel: Channel | None = None
    to: To | None = Field(None, description="Only those of this number or address.")


@route("POST", "/notify/opt-out", {201: OptOut, 200: OptOut}, idempotent=True, keys="any")
def add_opt_out(acting: Acting, body: NewOptOut) -> Response:
    """Stop the organisation's messages to someone, on one channel. 200 if they already were."""

    def keep(wanted: NewOptOut) -> Made[OptOut]:
        entry, is_new = opt_outs.add_for_product(acting, wanted)
        return Made(OptOut.of(entry), entry.public_id, 201 if is_new else 200)

    made = make_once(
        acting,
        body,
        draft=lambda: body,
        keep=keep,
        find=lambda public_id: read_opt_out(acting, public_id),
        key_lasts=WITH_NO_LASTING_RECORD,
    )
    return respond(made.record, made.status)


@route("GET", "/notify/opt-out", {200: PageOf[OptOut]})
def list_opt_outs(acting: Acting, query: OptOutFilter) -> PageOf[OptOut]:
    """List the organisation's opt-outs, whoever added them, newest first."""
    page = opt_outs.page(acting.client, **query.model_dump())
    return PageOf[OptOut](data=[*map(OptOut.of, page.data)], next_cursor=page.next_cursor)


@route("GET", "/notify/opt-out/<id:public_id>", {200: OptOut})
def read_opt_out(acting: Acting, public_id: str) -> OptOut:
    """Read an opt-out, such as one that an event has named."""
    return OptOut.of(opt_outs.find(acting.client, public_id))


@route("DELETE", "/notify/opt-out/<id:public_id>", {204: None}, keys="any")
def lift_opt_out(acting: Acting, public_id: str) -> None:
    """Lift an opt-out that a product added. A person's own is a 403."""
    opt_outs.remove_for_product(acting, public_id)
