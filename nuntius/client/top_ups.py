"""A product's own "Buy credit" button."""

from datetime import datetime
from typing import Literal

from .connection import Routes, at
from .records import OneOf, Pages, Record


class Pack(Record):
    public_id: str
    credits: int
    price: int  # in subunits
    currency: str


class TopUp(Record):
    public_id: str
    state: OneOf[Literal["open", "abandoned", "failed", "cancelled", "paid", "held", "reversed"]]
    reason: str | None
    detail: str | None
    created_at: datetime
    url: str | None
    pack: str
    credits: int
    price: int
    currency: str
    credits_added: int
    email: str
    gateway: str
    reference: str | None
    receipt_url: str | None


class TopUps(Routes):
    def packs(self, *, cursor: str | None = None) -> Pages[Pack]:
        return Pages(self._connection, Pack, "notify/pack", cursor=cursor)

    def start(
        self,
        pack: str,
        email: str,
        *,
        return_url: str | None = None,
        gateway: str | None = None,
        idempotency_key: str | None = None,
    ) -> TopUp:
        """Send the payer to its `url`. Needs the `provision` scope."""
        body = {"pack": pack, "email": email, "return_url": return_url, "gateway": gateway}
        # No key is generated here. Without one, Nuntius itself treats a second tap as a repeat.
        headers = {} if idempotency_key is None else {"Idempotency-Key": idempotency_key}
        started = self._connection.call("POST", "notify/top-up", body=body, headers=headers)
        return TopUp.model_validate(started)

    def get(self, public_id: str) -> TopUp:
        return TopUp.model_validate(self._connection.get(at("notify/top-up/{}", public_id)))
