"""Asking to hear of events, and checking that one came from Nuntius."""

import base64
import hmac
import json
import re
import time
from collections.abc import Iterable
from datetime import datetime
from typing import Any, Protocol

from pydantic import Field

from .connection import Routes, at
from .errors import NuntiusError
from .records import Pages, Record

LONGEST_DELAY = 5 * 60  # seconds


class Webhook(Record):
    public_id: str
    url: str
    events: list[str]
    active: bool
    created_at: datetime


class NewWebhook(Webhook):
    secret: str = Field("", repr=False)  # empty in a repeat of over a day later


class Event(Record):
    """It may come twice, with the same `id`."""

    id: str
    type: str
    timestamp: datetime
    data: dict[str, Any]
    test: bool = False  # it is about what a test key did


class BadSignature(NuntiusError):
    pass


class Headers(Protocol):
    """Any web framework's, or a dict."""

    def items(self) -> Iterable[tuple[str, str]]: ...


class Webhooks(Routes):
    def add(
        self, url: str, events: Iterable[str], *, idempotency_key: str | None = None
    ) -> NewWebhook:
        """The answer holds the secret. A repeat with the same key has it too, for a day."""
        body = {"url": url, "events": list(events)}
        return NewWebhook.model_validate(self._connection.send("webhook", body, idempotency_key))

    def list(self, *, cursor: str | None = None) -> Pages[Webhook]:
        return Pages(self._connection, Webhook, "webhook", cursor=cursor)

    def delete(self, public_id: str) -> None:
        self._connection.remove(at("webhook/{}", public_id))


def verify_webhook(body: bytes | str, headers: Headers, *secrets: str) -> Event:
    """The event in a request's raw body, if one of the secrets signed it in the last 5 minutes.

    This is the `v1` signature of Standard Webhooks, and a test holds it to their library.
    """
    # Spare padding is ignored, and a secret may have been copied without its own.
    keys = [base64.b64decode(each.strip().removeprefix("whsec_") + "==") for each in secrets]
    if not keys or not all(keys):  # anyone can sign with an unset variable
        raise ValueError("Give the webhook's secret, which starts with whsec_.")
    given = {name.lower(): value for name, value in headers.items()}
    id, timestamp, signatures = (
        given.get(f"webhook-{it}", "") for it in ("id", "timestamp", "signature")
    )
    if not (
        id and signatures and (id + signatures).isascii() and re.fullmatch("[0-9]{1,12}", timestamp)
    ):
        raise BadSignature("A webhook-* header is missing or malformed.")
    if abs(time.time() - int(timestamp)) > LONGEST_DELAY:
        raise BadSignature("Its timestamp is over 5 minutes off: a replay, or a clock is wrong.")
    signed = f"{id}.{timestamp}.".encode() + (body.encode() if isinstance(body, str) else body)
    for key in keys:
        expected = "v1," + base64.b64encode(hmac.digest(key, signed, "sha256")).decode()
        if any(hmac.compare_digest(expected, each) for each in signatures.split()):
            return Event.model_validate(json.loads(body) | {"id": id})
    raise BadSignature("No signature matches. Pass the body as it came, before any parsing.")
