"""A product's own "Buy credit" button: starting the payment, and sending the payer back."""

import secrets
import time
from dataclasses import dataclass
from datetime import timedelta
from urllib.parse import urlsplit

from pydantic import Field, HttpUrl
from sqlalchemy import select

from nuntius import callers, clock
from nuntius.callers import Acting, Client
from nuntius.config import config
from nuntius.content.addresses import Address
from nuntius.credit import pretend
from nuntius.database import db, release_connection, transaction
from nuntius.errors import Conflict, Invalid, NotFound
from nuntius.fields import Code, Input
from nuntius.identity import organisations
from nuntius.identity.organisations import Organisation
from nuntius.ids import new_id
from nuntius.payments import buying, gateways, states
from nuntius.payments.packs import Pack
from nuntius.payments.records import TopUp
from nuntius.providers import deadline

DOUBLE_TAP = timedelta(minutes=10)
LONGEST_START = timedelta(seconds=deadline.LONGEST_QUESTION + 5)


class TopUpRequest(Input):
    pack: Code = Field(description="The ID of a pack that is on sale.")
    email: Address = Field(description="The payer's, for the gateway and the receipt.")
    return_url: HttpUrl | None = Field(
        None, description="Where the payer comes back to, on one of the subscription's `hosts`."
    )
    gateway: Code | None = Field(
        None, description="Such as `paystack` or `manual`. Left out, the Service's usual one."
    )


@dataclass(frozen=True)
class Draft:
    pack: Pack
    payer: str
    gateway: str
    return_url: str | None


def draft(client: Client, wanted: TopUpRequest) -> Draft:
    """Call it outside any transaction."""
    return_url = str(wanted.return_url) if wanted.return_url else None
    if return_url and not _may_return_to(return_url, client):
        hosts = ", ".join(client.hosts) or "it has none yet"
        sentence = f"It must be an https:// address on one of the organisation's hosts: {hosts}."
        raise Invalid(("return_url", sentence))
    gateway = _gateway_for(wanted.gateway)
    pack = buying.on_offer(wanted.pack, gateway)
    buying.limit_starts(client.id)
    return Draft(pack, wanted.email, gateway, return_url)


def _may_return_to(url: str, client: Client) -> bool:
    """Only the product's own hosts are allowed, so that our link cannot be an open redirect."""
    parts = urlsplit(url)
    return parts.netloc in client.hosts and (parts.scheme == "https" or config().allow_private_urls)


def _gateway_for(named: str | None) -> str:
    offered, only_for_trying = gateways.offered(), gateways.only_for_trying()
    if not offered:
        raise Conflict("The Service offers no way to pay just now.")
    if named and named not in offered:
        raise Invalid(("gateway", f"The ways to pay are: {', '.join(offered)}."))
    return named or min(offered, key=lambda it: (it in only_for_trying, it == gateways.MANUAL))


def still_open(acting: Acting, wanted: Draft) -> TopUp | None:
    """The same top-up, if it was started a moment ago and is still open, as after a double tap.

    Call it in the transaction that would store the new one.
    """
    organisations.lock(db.session.get_one(Organisation, acting.client.id))
    alike = select(TopUp).filter_by(**_owned_by(acting), **vars(wanted))
    lately = db.session.scalars(alike.where(TopUp.created_at > clock.now() - DOUBLE_TAP))
    return next((it for it in lately if it.state == "open" and (it.url or is_starting(it))), None)


def keep(acting: Acting, wanted: Draft) -> TopUp:
    """Call it inside a transaction."""
    client, payment = acting.client, None
    if not client.is_test:
        actor = acting.caller.public_id
        payment = buying.keep(client.id, wanted.payer, wanted.pack, wanted.gateway, actor)
    top_up = TopUp(
        public_id=payment.public_id if payment else new_id("pay"),
        payment=payment,
        code=secrets.token_hex(16),
        created_at=clock.now(),
        **_owned_by(acting),
        **vars(wanted),
    )
    db.session.add(top_up)
    return top_up


def wait_for_checkout(top_up: TopUp) -> None:
    """For a repeat, while the first request is still calling the gateway."""
    while is_starting(top_up):
        release_connection()
        time.sleep(0.1)
        db.session.expire_all()


def is_starting(top_up: TopUp) -> bool:
    """After `LONGEST_START`, the process that was calling the gateway must have died."""
    is_young = abs(clock.now() - top_up.created_at) < LONGEST_START
    return is_young and top_up.state == "open" and top_up.url is None


def find(acting: Acting, public_id: str) -> TopUp:
    if found := db.session.scalar(
        select(TopUp).filter_by(public_id=public_id, **_owned_by(acting))
    ):
        return found
    raise NotFound("There is no such top-up.")


def find_for_payer(code: str) -> TopUp:
    if found := db.session.scalar(select(TopUp).filter_by(code=code)):
        return found
    raise NotFound("There is no payment at this address. Check that the whole link was copied.")


def way_back(top_up: TopUp) -> str | None:
    """The `return_url` with the top-up's ID, unless its host is no longer the product's."""
    if top_up.return_url is None or not _may_return_to(top_up.return_url, _acting(top_up).client):
        return None
    parts = urlsplit(top_up.return_url)
    query = "&".join(filter(None, [parts.query, f"top_up={top_up.public_id}"]))
    return parts._replace(query=query).geturl()


@transaction()
def settle_test(top_up: TopUp, *, is_paid: bool) -> None:
    """A test key's top-up is paid or declined on its own page. The first press decides."""
    if top_up.payment:
        raise Conflict("Only a test payment can be made on this page.")
    db.session.refresh(top_up, with_for_update=True)
    if top_up.test_outcome:
        return
    top_up.test_outcome = "paid" if is_paid else "failed"
    if is_paid:
        acting = _acting(top_up)
        pretend.add(acting.client, top_up.pack.credits, acting.caller.public_id)
    states.announce(top_up, top_up.state)


def _acting(top_up: TopUp) -> Acting:
    return callers.acting_later(top_up.server_id, top_up.organisation_id)


def _owned_by(acting: Acting) -> dict[str, int]:
    return {"server_id": acting.caller.server_id, "organisation_id": acting.client.id}
