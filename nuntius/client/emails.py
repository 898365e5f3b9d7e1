"""E-mail."""

from collections.abc import Iterable
from datetime import date, datetime
from typing import Literal, NotRequired, TypedDict

from pydantic import Field

from .attachments import Attached, Attachments, as_json
from .choices import WaitingFor
from .connection import Routes, at
from .records import OneOf, Pages, Record, period

Kind = Literal["transactional", "announcement"]
EmailStatus = Literal["queued", "sent", "partly_sent", "failed"]


class Addressee(TypedDict):
    email: str
    name: NotRequired[str]
    attachments: NotRequired[Attachments]  # their own


class Action(TypedDict):
    label: str
    url: str


class EmailRecipient(Record):
    email: str
    state: OneOf[Literal["queued", "sent", "failed", "unknown", "blocked", "bounced", "complained"]]
    mailer: str | None
    reason: str | None
    detail: str | None
    at: datetime
    waiting_for: OneOf[WaitingFor | None] = None
    attachments: list[Attached] = Field(default_factory=list)  # their own


class EmailWords(Record):
    subject: str
    text: str
    html: str


class Email(Record):
    public_id: str
    status: OneOf[EmailStatus]
    state: OneOf[EmailStatus]
    reason: str | None
    detail: str | None
    kind: OneOf[Kind]
    subject: str
    reference: str | None
    created_at: datetime
    send_at: datetime | None = None
    attachments: list[Attached] = Field(default_factory=list)
    recipients: list[EmailRecipient]
    words: EmailWords | None = None  # when a test key gets one e-mail


def _addressee(given: str | Addressee) -> dict[str, object]:
    if isinstance(given, str):
        return {"email": given}
    fields: dict[str, object] = {name: it for name, it in given.items() if name != "attachments"}
    own = as_json(given.get("attachments"))
    return fields | {"attachments": own} if own else fields


class Emails(Routes):
    def send(
        self,
        to: str | Iterable[str | Addressee],
        *,
        subject: str,
        body: str,
        kind: Kind,
        format: Literal["markdown"] | None = None,
        action: Action | None = None,
        attachments: Attachments | None = None,
        reply_to: str | None = None,
        reference: str | None = None,
        send_at: datetime | None = None,
        idempotency_key: str | None = None,
    ) -> Email:
        """To as many as 50 people, none of whom sees another."""
        listed = [to] if isinstance(to, str) else to
        fields = {
            "to": [_addressee(each) for each in listed],
            "subject": subject,
            "body": body,
            "kind": kind,
            "format": format,
            "action": action,
            "attachments": as_json(attachments),
            "reply_to": reply_to,
            "reference": reference,
            "send_at": send_at,
        }
        return Email.model_validate(self._connection.send("notify/email", fields, idempotency_key))

    def get(self, public_id: str) -> Email:
        return Email.model_validate(self._connection.get(at("notify/email/{}", public_id)))

    def cancel(self, public_id: str) -> Email:
        """For each recipient who is still waiting. Raises Conflict if none was."""
        path = at("notify/email/{}", public_id)
        return Email.model_validate(self._connection.call("DELETE", path))

    def list(
        self,
        *,
        to: str | None = None,
        reference: str | None = None,
        since: date | None = None,
        until: date | None = None,
        cursor: str | None = None,
    ) -> Pages[Email]:
        """Newest first."""
        wanted = {"to": to, "reference": reference, **period(since, until), "cursor": cursor}
        return Pages(self._connection, Email, "notify/email", **wanted)
