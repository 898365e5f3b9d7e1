"""What is on sale, and starting a payment for it."""

from typing import Self

from flask import Response, request
from pydantic import Field

from nuntius.api.idempotency import Made, make_once, turned_down
from nuntius.api.routing import respond, route
from nuntius.api.views import REASON, Kept, PageOf, Paging, View
from nuntius.callers import Acting
from nuntius.paging import page_among
from nuntius.payments import buying, packs, records, top_ups
from nuntius.payments.top_ups import TopUpRequest
from nuntius.reasons import TopUpReason

_PRICE = "In subunits, such as pesewas, with any taxes included."
# The gateway's own words are for staff, since they may speak of the Service's account.
_NOT_STARTED = "The gateway did not start the payment, and nothing was taken. Try again shortly."


class Pack(View):
    public_id: str
    credits: int
    price: int = Field(description=_PRICE)
    currency: str


class TopUp(Kept):
    state: records.State = Field(description="Money that comes late counts, even once `failed`.")
    reason: TopUpReason | None = Field(description=REASON)
    url: str | None = Field(description="Send the payer here.")
    pack: str
    credits: int
    price: int = Field(description=_PRICE)
    currency: str
    credits_added: int = Field(description="The pack's once paid, unless another amount arrived.")
    email: str
    gateway: str
    reference: str | None = Field(description="What staff and the payer's bank know it by.")
    receipt_url: str | None = Field(
        description="It needs no sign-in, so show it only to the payer."
    )

    @classmethod
    def of(cls, top_up: records.TopUp) -> Self:
        payment = top_up.payment
        same = ("public_id", "state", "url", "credits_added", "gateway", "created_at")
        # The gateway may have started it although its answer was lost, so money can still come.
        has_nothing = top_up.url is None and top_up.state in records.UNPAID
        never_started = has_nothing and not top_ups.is_starting(top_up)
        return cls(
            **{name: getattr(top_up, name) for name in same},
            **Pack.model_validate(top_up.pack).model_dump(exclude={"public_id"}),
            pack=top_up.pack.public_id,
            email=top_up.payer,
            reason="not_started" if never_started else None,
            detail=_NOT_STARTED if never_started else None,
            reference=payment.reference if payment else None,
            receipt_url=f"{payment.url}/receipt" if payment and payment.receipt else None,
        )


@route("GET", "/notify/pack", {200: PageOf[Pack]})
def list_packs(acting: Acting, query: Paging) -> PageOf[Pack]:
    """List the packs of credit that are on sale."""
    return PageOf[Pack].model_validate(page_among(packs.on_sale(), query.cursor))


@route("POST", "/notify/top-up", {201: TopUp, 200: TopUp}, idempotent=True, keys="any")
def start_top_up(acting: Acting, body: TopUpRequest) -> Response:
    """Start a payment, and send the payer to its `url`. Needs the `provision` scope.

    With no idempotency key, the same request within ten minutes gets the same top-up and a 200,
    for as long as that one is `open`.
    """
    acting.caller.require("provision")
    may_be_a_second_tap = "Idempotency-Key" not in request.headers

    def keep(wanted: top_ups.Draft) -> Made[records.TopUp]:
        if may_be_a_second_tap and (first := top_ups.still_open(acting, wanted)):
            return Made(first, first.public_id, 200)
        top_up = top_ups.keep(acting, wanted)
        return Made(top_up, top_up.public_id)

    with buying.place_to_wait():
        made = make_once(
            acting,
            body,
            draft=lambda: top_ups.draft(acting.client, body),
            keep=keep,
            find=lambda public_id: top_ups.find(acting, public_id),
        )
        if made.is_replay or made.status == 200:
            top_ups.wait_for_checkout(made.record)
        elif made.record.payment:
            buying.open_checkout(made.record.payment)
    started = TopUp.of(made.record)
    if started.reason:
        return turned_down(started, is_replay=made.is_replay)
    return respond(started, made.status)


@route("GET", "/notify/top-up/<id:public_id>", {200: TopUp})
def read_top_up(acting: Acting, public_id: str) -> TopUp:
    """Read a top-up as it stands now."""
    return TopUp.of(top_ups.find(acting, public_id))
