"""An organisation's opt-outs."""

from datetime import datetime
from typing import Literal

from .connection import Routes, at
from .emails import Kind
from .records import OneOf, Pages, Record

Channel = Literal["email", "sms", "whatsapp"]


class OptOut(Record):
    public_id: str
    channel: OneOf[Channel]
    to: str
    kind: OneOf[Kind | None]
    source: OneOf[Literal["link", "reply", "provider", "product", "import"]]
    created_at: datetime


class OptOuts(Routes):
    def add(
        self,
        channel: Channel,
        to: str,
        *,
        kind: Kind | None = None,
        idempotency_key: str | None = None,
    ) -> OptOut:
        """With no `kind`, both are stopped. Adding it again changes nothing."""
        body = {"channel": channel, "to": to, "kind": kind}
        return OptOut.model_validate(self._connection.send("notify/opt-out", body, idempotency_key))

    def get(self, public_id: str) -> OptOut:
        return OptOut.model_validate(self._connection.get(at("notify/opt-out/{}", public_id)))

    def list(
        self, *, channel: Channel | None = None, to: str | None = None, cursor: str | None = None
    ) -> Pages[OptOut]:
        """Newest first, whoever added them."""
        wanted = {"channel": channel, "to": to, "cursor": cursor}
        return Pages(self._connection, OptOut, "notify/opt-out", **wanted)

    def lift(self, public_id: str) -> None:
        """Raises Forbidden if the person opted out themselves."""
        self._connection.call("DELETE", at("notify/opt-out/{}", public_id))
