"""Finding which text a callback is about."""

from urllib.parse import parse_qsl, urlencode

from nuntius.providers import untrusted
from nuntius.providers.sms.contract import BadCallback, Callback, OutgoingText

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
