"""What a callback's address carries: which text it is about, or a secret."""

from urllib.parse import parse_qsl, urlencode

from nuntius.providers import signatures, untrusted
from nuntius.providers.sms.contract import BadCallback, BadSignature, Callback, OutgoingText

_REFERENCE = "ref"
_KEY = "key"


def address_with_reference(text: OutgoingText) -> str:
    """Lets a report find its text even if the answer with the provider's ID was lost."""
    return f"{text.callback_url}?{urlencode({_REFERENCE: text.reference})}"


def reference(callback: Callback) -> str | None:
    return untrusted.identifier(query(callback).get(_REFERENCE))


def address_with_secret(url: str, secret: str) -> str:
    """The secret goes in the query string, because error logs and trial records keep the path."""
    return f"{url}?{_KEY}={secret}"


def require_secret(callback: Callback, secret: str) -> None:
    if not secret:  # or an address without one would match
        raise BadSignature("The account has no callback secret.")
    signatures.require_match([query(callback).get(_KEY, "")], secret)


def query(callback: Callback) -> dict[str, str]:
    return dict(parse_qsl(callback.url.partition("?")[2], keep_blank_values=True))


def number(value: str | None) -> str:
    """E.164, or else as the provider gave it. In a form, a bare + reads as a space."""
    given = (value or "").strip()
    if found := untrusted.e164(given) or untrusted.word(given):
        return found
    raise BadCallback("The callback lacks a number.")


def provider_id(value: object) -> str:
    if found := untrusted.identifier(value):
        return found
    raise BadCallback("The callback has no usable message ID.")
