"""What the drivers share in verifying and reading a callback."""

import hmac
import re
import time
from collections.abc import Iterable
from urllib.parse import parse_qsl, urlencode

from nuntius.providers.sms import untrusted
from nuntius.providers.sms.contract import BadCallback, BadSignature, Callback, OutgoingText

_REFERENCE = "ref"


def address_with_reference(text: OutgoingText) -> str:
    """Lets a report find its text even if the answer with the provider's ID was lost."""
    return f"{text.callback_url}?{urlencode({_REFERENCE: text.reference})}"


def reference(callback: Callback) -> str | None:
    return untrusted.identifier(query(callback).get(_REFERENCE))


def query(callback: Callback) -> dict[str, str]:
    return dict(parse_qsl(callback.url.partition("?")[2], keep_blank_values=True))


def provider_id(value: object) -> str:
    if found := untrusted.identifier(value):
        return found
    raise BadCallback("The callback has no usable message ID.")


def digest(secret: str, signed: bytes, algorithm: str) -> bytes:
    if not secret:  # anyone can sign with an empty key
        raise BadSignature("No secret is set to check the signature with.")
    return hmac.digest(secret.encode(), signed, algorithm)


def require_match(offered: Iterable[str], expected: str, *alternatives: str) -> None:
    if not any(
        # compare_digest raises on a string that is not ASCII.
        signature.isascii() and hmac.compare_digest(signature, right)
        for signature in offered
        for right in (expected, *alternatives)
    ):
        raise BadSignature("The signature is missing or does not match.")


def require_fresh(timestamp: str, *, within: int) -> None:
    if not re.fullmatch("[0-9]{1,12}", timestamp) or abs(time.time() - int(timestamp)) > within:
        raise BadSignature("The timestamp is missing or too far from the present.")
