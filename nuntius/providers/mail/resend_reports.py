"""Resend's callbacks, which are signed as Standard Webhooks under other header names."""

import base64
import hmac
from collections.abc import Collection, Mapping

from nuntius.providers import signatures, untrusted
from nuntius.providers.contract import BadSignature
from nuntius.providers.mail import bounces
from nuntius.providers.mail.contract import Event, Outcome, Report
from nuntius.providers.mail.resend import RECORD_TAG
from nuntius.providers.untrusted import JsonObject, as_list, as_object

FRESH_FOR = 300  # seconds; each retry is signed anew


def read_event(headers: Mapping[str, str], body: bytes, secrets: Collection[str]) -> Event:
    """Header names are in lower case. Raises BadSignature."""
    event_id = _verified_id(headers, body, secrets)
    content = untrusted.json_object(body)
    word, data = untrusted.word(content.get("type")), as_object(content.get("data"))
    if (finding := _finding(word, data)) is None:
        return Event(event_id, word)
    provider_id = untrusted.identifier(data.get("email_id")) or event_id
    email = untrusted.identifier(as_object(data.get("tags")).get(RECORD_TAG))
    addresses = filter(None, map(bounces.address_in, as_list(data.get("to"))))
    outcome, said = finding
    reports = (Report(outcome, provider_id, address, email, said) for address in addresses)
    return Event(event_id, word, tuple(reports))


def _verified_id(headers: Mapping[str, str], body: bytes, secrets: Collection[str]) -> str:
    event_id = untrusted.identifier(headers.get("svix-id"))
    if event_id is None or not secrets:
        raise BadSignature
    timestamp = headers.get("svix-timestamp", "")
    signatures.require_fresh(timestamp, within=FRESH_FOR)
    signed = f"{event_id}.{timestamp}.".encode() + body
    right = [_signature(secret, signed) for secret in secrets]
    signatures.require_match(headers.get("svix-signature", "").split(), *right)
    return event_id


def _signature(secret: str, signed: bytes) -> str:
    key = base64.b64decode(secret.removeprefix("whsec_"))
    return f"v1,{base64.b64encode(hmac.digest(key, signed, 'sha256')).decode()}"


def _finding(word: str, data: JsonObject) -> tuple[Outcome, str | None] | None:
    details = as_object(data.get("bounce") or data.get("suppressed") or data.get("failed"))
    said = bounces.diagnostic(*map(details.get, ("diagnosticCode", "message", "reason")))
    outcomes: dict[str, Outcome] = {
        "email.sent": "reached",
        "email.delivered": "reached",
        "email.bounced": bounces.outcome_of(details.get("type"), details.get("subType")),
        "email.suppressed": "hard_bounce",
        "email.failed": "not_delivered",
        "email.complained": "complaint",
    }
    return (outcomes[word], said) if word in outcomes else None
