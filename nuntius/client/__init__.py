"""A product's way to call Nuntius. It loads nothing of the server."""

from .attachments import Attachment
from .client import Client
from .errors import (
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
from .notices import Notice
from .notifications import Content, Recipient, moment
from .notifying import NotDelivered, Unfinished
from .webhooks import BadSignature, verify_webhook

__all__ = [
    "Attachment",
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
