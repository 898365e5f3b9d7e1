"""Asking to hear of events, and checking that one came from Nuntius."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any, Protocol

import standardwebhooks
from pydantic import Field

from .connection import Routes, at
from .errors import NuntiusError
from .records import Pages, Record

_MALFORMED = "A webhook-* header is missing or malformed."
_STALE = "Its timestamp is over 5 minutes off: a replay, or a clock is wrong."
# The library raises one kind of error, so only its words tell the causes apart.
_CAUSES = {
    "Missing required headers": _MALFORMED,
    "Invalid Signature Headers": _MALFORMED,
    "Message timestamp too old": _STALE,
    "Message timestamp too new": _STALE,
}
_NO_MATCH = "No signature matches. Pass the body as it came, before any parsing."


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


def verify_webhook(body: bytes, headers: Headers, *secrets: str) -> Event:
    """The event in a request's raw body, if one of the secrets signed it in the last 5 minutes."""
    keys = [each.strip().removeprefix("whsec_") for each in secrets]
    if not keys or not all(keys):  # anyone can sign with an unset variable
        raise ValueError("Give the webhook's secret, which starts with whsec_.")
    given = {name.lower(): value for name, value in headers.items()}
    for key in keys:
        try:
            content = standardwebhooks.Webhook(key).verify(body, given)
        except standardwebhooks.WebhookVerificationError as error:
            cause = _CAUSES.get(str(error), _NO_MATCH)
        except UnicodeEncodeError:  # some servers pass on bytes that they could not decode
            cause = _MALFORMED
        else:
            return Event.model_validate(content | {"id": given["webhook-id"]})
    raise BadSignature(cause)
