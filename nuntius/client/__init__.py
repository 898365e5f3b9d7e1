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
from nuntius.client.webhooks import BadSignature, verify_webhook

__all__ = [
    "BadSignature",
    "Client",
    "Conflict",
    "Forbidden",
    "Invalid",
    "NotFound",
    "NuntiusError",
    "Refused",
    "TooMany",
    "TurnedDown",
    "Unauthenticated",
    "Unavailable",
    "verify_webhook",
]
