"""An organisation's balance, usage and sender name."""

from datetime import date

from pydantic import Field

from nuntius import clock
from nuntius.api.idempotency import Made, make_once
from nuntius.api.routing import route
from nuntius.api.views import View
from nuntius.callers import Acting
from nuntius.credit import charging, ledger, pretend
from nuntius.fields import LARGEST_COUNT, Input
from nuntius.idempotency_keys import WITH_NO_LASTING_RECORD
from nuntius.sms import usage
from nuntius.sms.senders import sender_requests


class Allowance(View):
    included: int
    used: int
    left: int


class Balance(View):
    charged: bool
    allowance: Allowance = Field(description="This month's, for this server's product.")
    credit: int


class PretendBalance(Input):
    credit: int = Field(ge=0, le=LARGEST_COUNT)


class UsageQuery(Input):
    month: str | None = Field(
        None, pattern=r"^2[0-9]{3}-(0[1-9]|1[0-2])$", description="This month, if left out."
    )


class DayOfUsage(View):
    day: date
    company_paid: bool
    texts: int
    segments: int
    credits: int = Field(description="At their prices, whether or not they were charged.")


class Usage(View):
    month: str
    days: list[DayOfUsage]


class SenderRequest(Input):
    name: str = Field(max_length=100, description="3 to 11 letters, digits or spaces.")


class Sender(View):
    name: str | None = Field(description="The last one requested.")
    state: sender_requests.Progress
    sends_as: str | None = Field(description="What a phone would show right now.")


@route("GET", "/notify/balance", {200: Balance})
def read_balance(acting: Acting) -> Balance:
    """Read what is left of the allowance and the credit."""
    client = acting.client
    allowance = charging.allowance_of(client, clock.month_of(clock.now()))
    return Balance(
        charged=charging.is_charged(client),
        allowance=Allowance.model_validate(allowance),
        credit=ledger.credit_of(client.id),
    )


@route("PUT", "/notify/balance", {200: Balance}, keys="test")
def set_balance(acting: Acting, body: PretendBalance) -> Balance:
    """Set the pretend credit.

    From then on it pays for every text, even where a live one is free or within an allowance.
    """
    pretend.change(acting.client, body.credit, acting.caller.public_id)
    return read_balance(acting)


@route("DELETE", "/notify/balance", {204: None}, keys="test")
def reset_balance(acting: Acting) -> None:
    """Go back to the opening pretend credit, and to the organisation's live terms."""
    pretend.change(acting.client, None, acting.caller.public_id)


@route("GET", "/notify/usage", {200: Usage})
def read_usage(acting: Acting, query: UsageQuery) -> Usage:
    """Read how many of this product's texts left on each day of a month."""
    month = query.month or clock.month_of(clock.now())
    return Usage.model_validate({"month": month, "days": usage.by_day(acting.client, month)})


@route("POST", "/notify/sender", {202: Sender}, idempotent=True)
def request_sender(acting: Acting, body: SenderRequest) -> Sender:
    """Ask for the name that the organisation's texts come from."""

    def keep(name: str) -> Made[None]:
        sender_requests.request(acting.client.id, name, acting.caller.public_id)
        return Made(None, acting.client.public_id, 202)

    make_once(
        acting,
        body,
        draft=lambda: body.name,
        keep=keep,
        find=lambda _: None,
        key_lasts=WITH_NO_LASTING_RECORD,
    )
    return read_sender(acting)


@route("GET", "/notify/sender", {200: Sender})
def read_sender(acting: Acting) -> Sender:
    """Read where the request for a sender name stands."""
    has_product = acting.client.product_id is not None
    return Sender.model_validate(
        sender_requests.standing(acting.client.live_id, has_product=has_product)
    )
