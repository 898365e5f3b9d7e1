"""Single texts, quotes and templates."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime
from typing import Literal

from .choices import WaitingFor
from .connection import Routes, at
from .emails import Kind
from .records import OneOf, Pages, Record, period

TextState = Literal["queued", "sent", "unknown", "delivered", "undelivered", "failed"]
Values = Mapping[str, str | int | float]


class FromTemplate(Record):
    template: str | None = None
    template_version: int | None = None
    own_template: bool = False


class Text(FromTemplate):
    public_id: str
    state: OneOf[TextState]
    reason: str | None
    detail: str | None
    to: str
    text: str
    segments: int
    credits: int
    paid_from: OneOf[Literal["allowance", "credit"] | None]
    waived: bool = False
    reference: str | None
    created_at: datetime
    send_at: datetime
    leaves_at: datetime | None = None
    waiting_for: OneOf[WaitingFor | None] = None
    kind: OneOf[Kind] = "transactional"
    replies: bool = False


class Quote(Record):
    to: str | None
    text: str
    encoding: OneOf[Literal["gsm7", "ucs2"]]
    segments: int
    credits: int
    forced_by: list[str]
    cheaper: None


class Template(Record):
    code: str
    text: str
    tokens: list[str]
    secret_tokens: list[str]
    company_paid: bool
    own: bool = False
    version: int = 1
    saved_at: datetime | None = None


def how_it_goes(
    send_at: datetime | None, kind: Kind | None, *, urgent: bool, replies: bool
) -> dict[str, object]:
    return {"send_at": send_at, "kind": kind, "urgent": urgent or None, "replies": replies or None}


class Texts(Routes):
    def send(
        self,
        to: str,
        *,
        template: str | None = None,
        values: Values | None = None,
        text: str | None = None,
        title: str | None = None,
        send_at: datetime | None = None,
        kind: Kind | None = None,
        urgent: bool = False,
        replies: bool = False,
        reference: str | None = None,
        idempotency_key: str | None = None,
    ) -> Text:
        """Give `template` with `values`, or `text` with `title`."""
        wording = {"template": template, "values": values, "text": text, "title": title}
        sending = how_it_goes(send_at, kind, urgent=urgent, replies=replies)
        body = {"to": to, **wording, **sending, "reference": reference}
        return Text.model_validate(self._connection.send("notify/sms", body, idempotency_key))

    def get(self, public_id: str) -> Text:
        return Text.model_validate(self._connection.get(at("notify/message/{}", public_id)))

    def cancel(self, public_id: str) -> Text:
        """Raises Conflict once the text has been handed over."""
        path = at("notify/message/{}", public_id)
        return Text.model_validate(self._connection.call("DELETE", path))

    def list(
        self,
        *,
        to: str | None = None,
        state: Literal[TextState, "cancelled"] | None = None,
        reference: str | None = None,
        since: date | None = None,
        until: date | None = None,
        cursor: str | None = None,
    ) -> Pages[Text]:
        """Newest first."""
        wanted = {"to": to, "state": state, "reference": reference, **period(since, until)}
        return Pages(self._connection, Text, "notify/message", **wanted, cursor=cursor)

    def quote(
        self,
        to: str | None = None,
        *,
        template: str | None = None,
        values: Values | None = None,
        text: str | None = None,
        title: str | None = None,
        send_at: datetime | None = None,
        kind: Kind | None = None,
        urgent: bool = False,
        replies: bool = False,
        reference: str | None = None,
    ) -> Quote:
        """What `send` would take, given the same. Nothing is kept."""
        wording = {"template": template, "values": values, "text": text, "title": title}
        sending = how_it_goes(send_at, kind, urgent=urgent, replies=replies)
        body = {"to": to, **wording, **sending, "reference": reference}
        return Quote.model_validate(self._connection.call("POST", "notify/quote", body=body))

    def templates(self, *, cursor: str | None = None) -> Pages[Template]:
        return Pages(self._connection, Template, "notify/template", cursor=cursor)

    def template(self, code: str) -> Template:
        """The one that this code sends: the product's own, or else the shared one."""
        return Template.model_validate(self._connection.get(at("notify/template/{}", code)))

    def set_template(
        self,
        code: str,
        text: str,
        *,
        secret_tokens: Sequence[str] | None = None,
        if_version: int | None = None,
    ) -> Template:
        """Save the product's own. Raises Conflict if it has moved on from `if_version`."""
        body = {"text": text, "secret_tokens": secret_tokens, "if_version": if_version}
        path = at("notify/template/{}", code)
        return Template.model_validate(self._connection.call("PUT", path, body=body))

    def remove_template(self, code: str) -> None:
        """Remove the product's own template. The shared one of that code, if any, is then sent."""
        self._connection.remove(at("notify/template/{}", code))
