"""A product's way to call Nuntius. It loads nothing of the server."""

from nuntius.client.client import Client
from nuntius.client.errors import (
    Conflict,
    Forbidden,
    Invalid,
    NotFound,
    NuntiusError,
    Refused,
    TooMany,
    TurnedDown,
    Unauthenticated,
    Unavailable,
)
from nuntius.client.notices import Notice
from nuntius.client.notifications import Content, Recipient, moment
from nuntius.client.notifying import NotDelivered, Unfinished
from nuntius.client.webhooks import BadSignature, verify_webhook

__all__ = [
    "BadSignature",
    "Client",
    "Conflict",
    "Content",
    "Forbidden",
    "Invalid",
    "NotDelivered",
    "NotFound",
    "Notice",
    "NuntiusError",
    "Recipient",
    "Refused",
    "TooMany",
    "TurnedDown",
    "Unauthenticated",
    "Unavailable",
    "Unfinished",
    "moment",
    "verify_webhook",
]
