"""What is checked as a recipient is claimed, because it may have changed while it waited."""

from dataclasses import dataclass
from datetime import timedelta

from nuntius.blocklist.entries import EXPLAINED, Blocked
from nuntius.content.addresses import Mailbox
from nuntius.content.sanitising import TooLarge
from nuntius.mail import rendering
from nuntius.mail.queue import Waiting
from nuntius.mail.states import Change
from nuntius.mail.transports import NONE_CONNECTED, Transport, Transports
from nuntius.mail.unsubscribing import Links
from nuntius.outbox.delivery_hooks import ERASED, Stop
from nuntius.providers.mail.contract import Letter
from nuntius.vault import Unreadable, vault

KEY_REMEMBERED_FOR = timedelta(hours=23)  # Resend's day, less a margin

NO_SENDER = ("no_sender", "There is no address that this e-mail may be sent from.")
SECRET_LOST = ("secret_lost", "Its link is under a secret key that is no longer listed.")
NOT_ASKED_AGAIN = ("no_answer", "The mailer may have taken it, and could not be asked again.")


@dataclass(frozen=True)
class Ready:
    letter: Letter
    secrets: tuple[str, ...]


def verdict(
    waiting: Waiting,
    here: Transport | None,
    transports: Transports,
    blocked: Blocked,
    links: Links,
    stop: Stop | None,
) -> Ready | Transport | Change:
    """A letter to hand over here, the transport that it belongs to instead, or its end."""
    recipient = waiting.claim.subject
    stop = stop if waiting.address else ERASED
    cause = blocked.cause(waiting.address, announcer_id=waiting.announcer_id)
    if waiting.in_doubt_since:
        if here and not cause and not stop and _would_know_it(here, waiting):
            ready = _written(waiting, here, links)
            if isinstance(ready, Ready):
                return ready
        return Change(recipient, "unknown", *NOT_ASKED_AGAIN)
    if stop:
        return Change(recipient, "failed", *stop)
    if cause:
        return Change(recipient, "blocked", cause, EXPLAINED[cause])
    in_order = transports.in_order(waiting.organisation_id, waiting.product_id)
    if not in_order:
        return Change(recipient, "failed", *NONE_CONNECTED)
    transport = (waiting.untried(in_order) or in_order)[0]
    return _written(waiting, transport, links) if transport is here else transport


def _would_know_it(transport: Transport, waiting: Waiting) -> bool:
    """Under new settings the mailer may be another account, which has never seen the key."""
    since, changed_at = waiting.in_doubt_since, transport.settings_changed_at
    if since is None or changed_at is None or transport.name != waiting.mailer:
        return False
    return changed_at < since and waiting.claim.claimed_at - since < KEY_REMEMBERED_FOR


def _written(waiting: Waiting, transport: Transport, links: Links) -> Ready | Change:
    claim = waiting.claim
    from_address = transport.own_address or waiting.from_address
    if from_address is None:
        return Change(claim.subject, "failed", *NO_SENDER)
    try:
        secret = vault().open(claim.secret) if claim.secret else None
    except Unreadable:
        return Change(claim.subject, "failed", *SECRET_LOST)
    way_out = None
    if waiting.announcer_id:
        way_out = links.to(waiting.announcer_id, waiting.email_id, waiting.address)
    try:
        words = waiting.words.finished()
    except TooLarge as error:
        return Change(claim.subject, "failed", "bad_wording", str(error))
    words = words.with_links({rendering.UNSUBSCRIBE_LINK: way_out, rendering.SECRET_LINK: secret})
    letter = Letter(
        key=waiting.uid or claim.subject,
        email=waiting.email,
        sender=Mailbox(from_address, waiting.from_name),
        to=Mailbox(waiting.address, waiting.name),
        subject=waiting.words.subject,
        html=words.html,
        text=words.text,
        reply_to=waiting.reply_to,
        unsubscribe_url=way_out,
        # An organisation's own SES account would refuse the name of one of our sets.
        configuration_set=None if transport.own_address else waiting.product_code,
    )
    return Ready(letter, (secret,) if secret else ())
