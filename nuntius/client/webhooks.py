"""Asking to hear of events, and checking that one came from Nuntius."""

import base64
import hmac
import json
import time
from collections.abc import Iterable
from datetime import datetime
from typing import Any, Protocol

from pydantic import Field

from nuntius.client.connection import Routes, at
from nuntius.client.errors import NuntiusError
from nuntius.client.records import Pages, Record

TOLERANCE = 5 * 60


class Webhook(Record):
    public_id: str
    url: str
    events: list[str]
    active: bool
    created_at: datetime


class NewWebhook(Webhook):
    secret: str = Field(repr=False)


class Event(Record):
    """It may come twice, with the same `id`."""

    id: str
    type: str
    timestamp: datetime
    data: dict[str, Any]


class BadSignature(NuntiusError):
    pass


class Headers(Protocol):
    """Any web framework's, or a dict."""

    def items(self) -> Iterable[tuple[str, str]]: ...


class Webhooks(Routes):
    def add(self, url: str, events: Iterable[str]) -> NewWebhook:
        """The answer holds the secret, this once."""
        body = {"url": url, "events": list(events)}
        added = self._connection.call("POST", "webhook", body=body, repeatable=False)
        return NewWebhook.model_validate(added)

    def list(self, *, cursor: str | None = None) -> Pages[Webhook]:
        return Pages(self._connection, Webhook, "webhook", cursor=cursor)

    def delete(self, public_id: str) -> None:
        self._connection.remove(at("webhook/{}", public_id))


def verify_webhook(body: bytes, headers: Headers, *secrets: str) -> Event:
    """The event in a request's raw body, if one of the secrets signed it in the last 5 minutes."""
    keys = [base64.b64decode(each.strip().removeprefix("whsec_")) for each in secrets]
    if not keys or not all(keys):  # anyone can sign with an unset variable
        raise ValueError("Give the webhook's secret, which starts with whsec_.")
    given = {name.lower(): value for name, value in headers.items()}
    try:
        event_id, timestamp = given["webhook-id"], given["webhook-timestamp"]
        signatures = given["webhook-signature"].encode("ascii").split()
        signed = f"{event_id}.{timestamp}.".encode() + body
        age = abs(int(time.time()) - int(timestamp))
    except (KeyError, ValueError):
        raise BadSignature("A webhook-* header is missing or malformed.") from None
    right = [b"v1," + base64.b64encode(hmac.digest(key, signed, "sha256")) for key in keys]
    if not any(hmac.compare_digest(one, other) for one in right for other in signatures):
        raise BadSignature("No signature matches. Pass the body as it came, before any parsing.")
    if age > TOLERANCE:
        raise BadSignature("Its timestamp is over 5 minutes off: a replay, or a clock is wrong.")
    return Event.model_validate(json.loads(body) | {"id": event_id})
