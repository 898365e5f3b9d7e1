"""Stands in for a phone while developing: writes each text to a file and sends nothing."""

import json
import os
import secrets
from datetime import UTC, datetime
from typing import ClassVar

from nuntius.providers.sms.contract import (
    Accepted,
    Account,
    Answer,
    BadSignature,
    Callback,
    Field,
    Outcome,
    OutgoingText,
    Refused,
    Report,
    Unknown,
    Unreachable,
)

# A text to any other number is delivered.
NUMBERS = {
    "refused": "+233509990001",
    "unreachable": "+233509990002",
    "unknown": "+233509990003",
    "undelivered": "+233509990004",
    "expired": "+233509990005",
    "failed": "+233509990006",
    "unreported": "+233509990007",
}
_FATES = {number: fate for fate, number in NUMBERS.items()}
_NOT_ACCEPTED: dict[str, Answer] = {
    "refused": Refused("The log driver refuses every text to this number."),
    "unreachable": Unreachable("The log driver plays unreachable for this number."),
    "unknown": Unknown("The log driver loses its answer for this number."),
}
_OUTCOMES: dict[str, Outcome | None] = {
    "delivered": "delivered",
    "undelivered": "undelivered",
    "expired": "undelivered",
    "failed": "failed",
    "unreported": None,
}


def report_of(fate: str, provider_id: str) -> Report:
    return Report(provider_id, fate, _OUTCOMES[fate], expired=fate == "expired")


class Log:
    fields: ClassVar[tuple[Field, ...]] = ()
    takes_replies: ClassVar[bool] = True  # simulated ones

    def __init__(self, account: Account) -> None:
        self._path = account.data_dir / "texts.jsonl"

    def send(self, text: OutgoingText) -> Answer:
        fate = _FATES.get(text.to, "delivered")
        # The ID carries the fate, so any process can answer a look-up without reading the file.
        provider_id = f"{fate}-{secrets.token_hex(12)}"
        try:
            self._append(text, provider_id, fate)
        except OSError as error:
            return Unreachable(f"The log driver cannot write {self._path.name}: {error.strerror}.")
        if fate in _NOT_ACCEPTED:
            return _NOT_ACCEPTED[fate]
        return Accepted(provider_id, self.look_up(provider_id) if _OUTCOMES[fate] else None)

    def look_up(self, provider_id: str) -> Report | None:
        fate = provider_id.partition("-")[0]
        return report_of(fate, provider_id) if fate in _OUTCOMES else None

    def balance(self) -> None:
        return None

    def read_callback(self, callback: Callback) -> Report:
        raise BadSignature("The log driver takes no callbacks.")

    def _append(self, text: OutgoingText, provider_id: str, fate: str) -> None:
        entry = {
            "at": datetime.now(UTC).isoformat(),
            "id": provider_id,
            "reference": text.reference,
            "to": text.to,
            "sender": text.sender,
            "text": text.body,
            "fate": fate,
        }
        # One unbuffered append, so lines from other threads and processes never interleave.
        with open(self._path, "ab", buffering=0, opener=_owner_only) as file:
            file.write(json.dumps(entry).encode() + b"\n")


def _owner_only(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)  # the file holds sign-in codes
