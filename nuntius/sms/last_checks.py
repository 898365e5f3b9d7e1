"""What is checked as a text is claimed, because it may have changed while the text waited."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from nuntius.blocklist.entries import Blocked
from nuntius.content.wording import Finished
from nuntius.database import Direct
from nuntius.outbox.delivery_hooks import ERASED, DeliveryHooks
from nuntius.outbox.tasks import Claim
from nuntius.providers.sms.contract import OutgoingText
from nuntius.sms import accepting
from nuntius.sms.providers import Provider
from nuntius.sms.senders.sender_names import Names
from nuntius.vault import Unreadable


@dataclass(frozen=True)
class Ready:
    text: OutgoingText
    secrets: tuple[str, ...]
    leg_of: int | None


@dataclass(frozen=True)
class Stopped:
    reason: str
    detail: str


BLOCKED = Stopped("blocked", "The number is on the block list.")
TOO_LATE = Stopped("too_late", "The code ran out before it could be sent.")
NO_SENDER = Stopped("no_sender", "There is no registered sender name that this text may use.")
SECRET_LOST = Stopped("secret_lost", "Its secret words are under a key that is no longer listed.")


class _Text(NamedTuple):
    public_id: str
    organisation_id: int
    product_id: int | None
    kind: str
    recipient: str
    text: str
    leg_of: int | None


_TEXTS = Direct(
    f"SELECT {', '.join(_Text._fields)} FROM messages"
    " WHERE public_id IN :messages AND state = 'queued'"
)


def check(
    claims: Sequence[Claim], provider: Provider, hooks: DeliveryHooks
) -> dict[str, Ready | Stopped]:
    """A verdict for each text that is still queued."""
    found = map(_Text._make, _TEXTS.run({"messages": [claim.subject for claim in claims]}))
    texts = {text.public_id: text for text in found}
    names = Names(provider.driver, {text.organisation_id for text in texts.values()})
    blocked = Blocked("sms", {text.recipient for text in texts.values()})
    stops = hooks.stops({text.leg_of: text.recipient for text in texts.values() if text.leg_of})
    callback_url = provider.callback_url

    def verdict(claim: Claim) -> Ready | Stopped:
        text = texts[claim.subject]
        if not text.recipient:
            return Stopped(*ERASED)
        if text.leg_of and text.leg_of in stops:
            return Stopped(*stops[text.leg_of])
        if blocked.cause(text.recipient):
            return BLOCKED
        is_code, valid_for = text.kind == "code", None
        if is_code and claim.expires_at:
            valid_for = int((claim.expires_at - claim.claimed_at).total_seconds())
            if valid_for < 1:
                return TOO_LATE
        has_product = text.product_id is not None
        sender = names.choose(text.organisation_id, has_product=has_product, is_code=is_code)
        if sender is None:
            return NO_SENDER
        try:
            words = accepting.unseal(claim.secret) if claim.secret else Finished(text.text)
        except Unreadable:
            return SECRET_LOST
        outgoing = OutgoingText(
            claim.subject, text.recipient, sender, words.real, callback_url, valid_for
        )
        return Ready(outgoing, words.secrets, text.leg_of)

    return {claim.subject: verdict(claim) for claim in claims if claim.subject in texts}
