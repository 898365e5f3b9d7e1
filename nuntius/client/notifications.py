"""Notifications: one call that tells people on every channel."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any, Literal, Self

from pydantic import Field

from .attachments import Attached, Attachments, as_json
from .choices import Audience, Mode, WaitingFor
from .connection import Routes, at
from .emails import Kind
from .records import OneOf, Pages, Record

Content = str | Mapping[str, Any]  # a string is a body alone
DeliveryState = Literal[
    "queued", "sent", "delivered", "undelivered", "failed", "unknown", "skipped", "cancelled"
]


@dataclass(frozen=True)
class Recipient:
    """With an `id`, any detail left out is read from what `people.put` has kept."""

    id: str | int | None = None
    name: str | None = None
    email: str | None = None
    phone: str | None = None
    slack: str | None = field(default=None, repr=False)
    locale: str | None = None
    timezone: str | None = None
    audience: Audience | None = None  # the API's `class`
    values: Mapping[str, Any] | None = None
    via: Sequence[str] | None = None
    attachments: Attachments | None = None  # for their e-mail alone

    def as_recipient(self) -> Self:
        return self

    def as_json(self) -> dict[str, Any]:
        given = vars(self) | {"values": self.values and only_json(self.values, "values")}
        given["attachments"] = as_json(self.attachments)
        given["class"] = given.pop("audience")
        return {name: value for name, value in given.items() if value is not None}


def moment(
    style: Literal["date", "time", "datetime"], at: date, timezone: str | None = None
) -> dict[str, str]:
    """A value that is written in each recipient's locale, and in this zone or else theirs."""
    return {f"${style}": at.isoformat()} | ({"timezone": timezone} if timezone else {})


def only_json(values: Mapping[str, Any], whose: str) -> dict[str, Any]:
    """A copy. Nothing is turned into text on a guess at how people should read it."""
    copied = {}
    for name, value in values.items():
        try:
            copied[name] = json.loads(
                json.dumps(value, allow_nan=False, ensure_ascii=False).encode()
            )
        except (TypeError, ValueError) as error:
            hint = " Wrap it in moment()." if isinstance(value, date) else ""
            raise TypeError(f"{whose}.{name} cannot be JSON: {error}.{hint}") from None
    return copied


def names_in(secret: Iterable[str]) -> list[str]:
    """In one order on every run, as a repeat with the same key needs. A string is one name."""
    return [secret] if isinstance(secret, str) else sorted(secret)


class Attempt(Record):
    at: datetime
    outcome: OneOf[Literal["sent", "refused", "unreachable", "throttled", "unknown"]]
    detail: str | None


class Delivery(Record):
    recipient: str | None
    position: int
    uid: str
    channel: str
    state: OneOf[DeliveryState]
    reason: str | None
    detail: str | None
    leaves_at: datetime | None = None
    waiting_for: OneOf[WaitingFor | None] = None
    attempts: int
    attempt_log: list[Attempt]
    message: str | None
    email: str | None
    attachments: list[Attached] = Field(default_factory=list)  # their own
    words: dict[str, Any] | None = None  # for a test key, on Slack, WhatsApp or an added channel


class NotificationSummary(Record):
    public_id: str
    state: OneOf[Literal["queued", "finished", "refused"]]
    reason: str | None
    detail: str | None
    event: str
    mode: OneOf[Mode] = "all"
    fallback_after: int | None = None
    reference: str | None
    correlation_id: str
    created_at: datetime
    send_at: datetime | None = None
    cancelled_at: datetime | None = None
    finished_at: datetime | None
    counts: dict[str, int]


class Notification(NotificationSummary):
    """With the first page of its deliveries."""

    under_way: bool = True
    leaves_at: datetime | None = None
    attachments: list[Attached] = Field(default_factory=list)
    deliveries: list[Delivery]
    next_cursor: str | None


class _DeliveryPages(Pages[Delivery]):
    _listed_under = "deliveries"


class Notifications(Routes):
    def send(
        self,
        event: str,
        to: Iterable[Recipient],
        *,
        via: Sequence[str] | None = None,
        mode: Mode | None = None,
        fallback_after: int | None = None,
        values: Mapping[str, Any] | None = None,
        secret: Iterable[str] = (),
        kind: Kind | None = None,
        send_at: datetime | None = None,
        urgent: bool = False,
        content: Mapping[str, Content] | None = None,
        attachments: Attachments | None = None,
        reference: str | None = None,
        correlation_id: str | None = None,
        wait: int = 0,
        lenient: bool = False,
        idempotency_key: str | None = None,
    ) -> Notification:
        """To as many as 10,000 people. `wait` is the most seconds to wait for the outcomes.

        In mode `first`, each person's channels are tried in order until one succeeds.
        With `lenient`, it is kept even if bad contacts leave nothing to send.
        """
        body = {
            "event": event,
            "to": [each.as_json() for each in to],
            "via": via,
            "mode": mode,
            "fallback_after": fallback_after,
            "values": values and only_json(values, "values"),
            "secret": names_in(secret) or None,
            "kind": kind,
            "send_at": send_at,
            "urgent": urgent or None,
            "content": content and only_json(content, "content"),
            "attachments": as_json(attachments),
            "reference": reference,
            "correlation_id": correlation_id,
        }
        sent = self._connection.send(
            "notify/notification", body, idempotency_key, wait, lenient=lenient
        )
        return Notification.model_validate(sent)

    def get(self, public_id: str) -> Notification:
        found = self._connection.get(at("notify/notification/{}", public_id))
        return Notification.model_validate(found)

    def cancel(self, public_id: str) -> Notification:
        """Each delivery that is still waiting. Raises Conflict if none was."""
        path = at("notify/notification/{}", public_id)
        return Notification.model_validate(self._connection.call("DELETE", path))

    def deliveries(
        self, public_id: str, *, state: DeliveryState | None = None, cursor: str | None = None
    ) -> Pages[Delivery]:
        path = at("notify/notification/{}", public_id)
        return _DeliveryPages(self._connection, Delivery, path, state=state, cursor=cursor)

    def list(
        self,
        *,
        event: str | None = None,
        reference: str | None = None,
        correlation_id: str | None = None,
        cursor: str | None = None,
    ) -> Pages[NotificationSummary]:
        """Newest first."""
        wanted = {"event": event, "reference": reference, "correlation_id": correlation_id}
        path = "notify/notification"
        return Pages(self._connection, NotificationSummary, path, **wanted, cursor=cursor)
