"""Telling an organisation that its credit is low or has run out."""

from typing import Literal

from nuntius.webhooks import events
from nuntius.webhooks.endpoints import EventType

Notice = Literal["low", "out"]

_EVENTS: dict[Notice, EventType] = {"low": "notify.credit_low", "out": "notify.credit_out"}


def raise_notice(organisation_id: int, notice: Notice, credit: int, mark: int) -> None:
    data = {"credit": credit, "low_mark": mark}
    events.tell_products(events.Event(_EVENTS[notice], organisation_id, data))
