"""Starting a payment. Its reference is kept before the gateway hears of it."""

import secrets
import time
from datetime import timedelta

from sqlalchemy import select

from nuntius import clock, rate_limits, waiting_room
from nuntius.database import db, transaction
from nuntius.errors import Invalid, NotFound, TooMany
from nuntius.identity import audit
from nuntius.identity.organisations import Organisation
from nuntius.identity.people import Person
from nuntius.identity.servers import hash_of
from nuntius.ids import new_id
from nuntius.payments import gateways, packs, settling
from nuntius.payments.records import Payment
from nuntius.providers.contract import NoAnswer
from nuntius.providers.payments.contract import NotStarted

STARTS_A_MINUTE = 20  # for one organisation

GATEWAY_ANSWERS_WITHIN = timedelta(seconds=15)
_UNMISTAKABLE = "23456789CDFGHJKMNPQRTVWX"  # when written by hand on a paying-in slip


def start(
    organisation: Organisation, buyer: Person, pack: str, gateway: str, press: str
) -> Payment:
    """The same `press` gives the same payment. One that the gateway turns down is `failed`."""
    db.session.rollback()  # no connection waits for a place
    with waiting_room.place():  # first, so that a refusal leaves no payment behind
        return _start(organisation, buyer, pack, gateway, press)


def _start(
    organisation: Organisation, buyer: Person, pack: str, gateway: str, press: str
) -> Payment:
    try:
        rate_limits.spend(f"payments:{organisation.id}", STARTS_A_MINUTE)
    except TooMany as refusal:
        sentence = "That is a lot of payments at once. Wait a minute and try again."
        raise TooMany(sentence, refusal.retry_after) from None
    fingerprint = hash_of(f"{organisation.id} {pack} {gateway} {press}")
    with transaction():
        db.session.get_one(Organisation, organisation.id, with_for_update={"key_share": True})
        earlier = db.session.scalar(select(Payment).filter_by(press=fingerprint))
        payment = earlier or _keep(organisation, buyer, pack, gateway, fingerprint)
        charge = payment.charge
    if earlier:
        return _once_started(earlier)
    try:
        driver = gateways.load(gateway)
        db.session.rollback()  # no connection waits on a gateway
        answer = driver.start(charge)
    except NoAnswer as error:
        answer = NotStarted(str(error))
    settling.note_start(charge.reference, answer)
    return payment


def _once_started(payment: Payment) -> Payment:
    """A browser follows the answer to its last press, which must wait for the first's checkout."""
    until = payment.created_at + GATEWAY_ANSWERS_WITHIN
    while payment.is_starting and clock.now() < until:
        db.session.rollback()  # gives up the connection, and has the payment read afresh
        time.sleep(0.1)
    return payment


def _keep(
    organisation: Organisation, buyer: Person, pack_id: str, gateway: str, press: str
) -> Payment:
    try:
        pack = packs.find(pack_id)
    except NotFound:
        raise Invalid(("pack", "That pack is no longer on sale. Choose again.")) from None
    if gateway not in gateways.offered():
        raise Invalid(("gateway", "That way to pay is no longer offered. Choose again."))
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
        press=press,
        organisation_id=organisation.id,
        buyer=buyer.email,
        created_at=now,
        state="open",
        ask_at=None if gateway == gateways.MANUAL else now,
        **terms,
    )
    db.session.add(payment)
    audit.record(buyer.actor, "payment.started", payment.public_id, after=terms)
    return payment
