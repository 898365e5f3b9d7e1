"""Starting a payment. Its reference is kept before the gateway hears of it."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from nuntius import clock, rate_limits, waiting_room
from nuntius.database import db, release_connection, transaction
from nuntius.errors import Invalid, NotFound, TooMany
from nuntius.identity import audit
from nuntius.identity.organisations import Organisation
from nuntius.identity.people import Person
from nuntius.ids import new_id
from nuntius.payments import gateways, packs, settling
from nuntius.payments.packs import Pack
from nuntius.payments.records import Payment
from nuntius.providers.contract import NoAnswer
from nuntius.providers.payments.contract import NotStarted

STARTS_A_MINUTE = 20  # for one organisation

_UNMISTAKABLE = "23456789CDFGHJKMNPQRTVWX"  # when written by hand on a paying-in slip


def start(organisation: Organisation, buyer: Person, pack_id: str, gateway: str) -> Payment:
    """A payment that the gateway turns down is `failed`."""
    with place_to_wait():
        limit_starts(organisation.id)
        with transaction():
            pack = on_offer(pack_id, gateway)
            payment = keep(organisation.id, buyer.email, pack, gateway, buyer.actor)
        open_checkout(payment)
    return payment


@contextmanager
def place_to_wait() -> Iterator[None]:
    """A place among the requests that may wait on an outside call.

    Take it before storing a payment, so that a request that is turned away leaves no payment
    behind.
    """
    release_connection()  # no connection is kept while queueing for the place
    with waiting_room.place():
        yield


def open_checkout(payment: Payment) -> None:
    """Call it once, after the payment's commit."""
    charge = payment.charge
    try:
        driver = gateways.load(payment.gateway)
        release_connection()
        answer = driver.start(charge)
    except NoAnswer as error:
        answer = NotStarted(str(error))
    settling.note_start(charge.reference, answer)


def limit_starts(organisation_id: int) -> None:
    try:
        rate_limits.spend(f"payments:{organisation_id}", STARTS_A_MINUTE)
    except TooMany as refusal:
        sentence = "That is a lot of payments at once. Wait a minute and try again."
        raise TooMany(sentence, refusal.retry_after) from None


def on_offer(pack_id: str, gateway: str) -> Pack:
    try:
        pack = packs.find(pack_id)
    except NotFound:
        raise Invalid(
            ("pack", "That pack is unknown, or no longer on sale. Choose again.")
        ) from None
    if gateway not in gateways.offered():
        raise Invalid(("gateway", "That way to pay is no longer offered. Choose again."))
    return pack


def keep(organisation_id: int, buyer: str, pack: Pack, gateway: str, actor: str) -> Payment:
    """Call it inside a transaction."""
    now, code = clock.now(), "".join(secrets.choice(_UNMISTAKABLE) for _ in range(10))
    terms = {
        "reference": f"PAY-{code[:5]}-{code[5:]}",
        "gateway": gateway,
        "credits": pack.credits,
        "price": pack.price,
        "currency": pack.currency,
    }
    payment = Payment(
        public_id=new_id("pay"),
        organisation_id=organisation_id,
        buyer=buyer,
        created_at=now,
        state="open",
        ask_at=None if gateway == gateways.MANUAL else now,
        **terms,
    )
    db.session.add(payment)
    audit.record(actor, "payment.started", payment.public_id, after=terms)
    return payment
