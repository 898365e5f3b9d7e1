"""Checking that a callback was signed by its provider, and lately."""

import hmac
import re
import time
from collections.abc import Iterable

from nuntius.providers.contract import BadSignature, StaleSignature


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
    if not re.fullmatch("[0-9]{1,12}", timestamp):
        raise BadSignature("The timestamp is missing.")
    if abs(time.time() - int(timestamp)) > within:
        raise StaleSignature("The timestamp is too far from the present.")
