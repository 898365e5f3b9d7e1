"""A product's way to call Nuntius. It loads nothing of the server.

Its names are imported when they are first used, so that the server can import `checks` alone.
"""

from importlib import import_module
from typing import TYPE_CHECKING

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

if TYPE_CHECKING:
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
else:
    _MODULES = (
        "attachments",
        "client",
        "errors",
        "notices",
        "notifications",
        "notifying",
        "webhooks",
    )

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        modules = (import_module(f".{each}", __name__) for each in _MODULES)
        return next(getattr(module, name) for module in modules if hasattr(module, name))

    def __dir__() -> list[str]:
        return [*globals(), *__all__]
