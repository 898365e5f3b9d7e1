"""What people have sent back."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from .connection import Routes, at
from .records import OneOf, Pages, Record

Channel = Literal["sms", "whatsapp"]


class Reply(Record):
    public_id: str
    channel: OneOf[Channel]
    sender: str = Field(alias="from")
    to: str
    text: str
    content: str
    message: str | None
    meaning: OneOf[Literal["stop", "start", "confirmed", "cancelled"] | None]
    received_at: datetime


class Replies(Routes):
    def get(self, public_id: str) -> Reply:
        return Reply.model_validate(self._connection.get(at("notify/reply/{}", public_id)))

    def list(
        self,
        *,
        channel: Channel | None = None,
        message: str | None = None,
        cursor: str | None = None,
    ) -> Pages[Reply]:
        """Newest first."""
        wanted = {"channel": channel, "message": message, "cursor": cursor}
        return Pages(self._connection, Reply, "notify/reply", **wanted)
