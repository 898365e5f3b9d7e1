"""One request to the fake, and what each of its routes needs to answer it."""

import json
import uuid
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ValidationError

from ..checks.problems import Conflict, Invalid, NotFound
from ..records import Record
from .entries import Entry, Told

CANCELLED = {
    "reason": "cancelled",
    "detail": "It was cancelled before it left.",
    "waiting_for": None,
}

ModelT = TypeVar("ModelT", bound=BaseModel)


@dataclass
class Call:
    organisation: str | None
    correlation_id: str
    content: bytes
    query: dict[str, str]
    is_lenient: bool
    install: Told
    kept: dict[str, Any]  # the organisation's records, by kind and ID
    now: datetime = field(default_factory=lambda: datetime.now(UTC))
    entries: list[Entry] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.json: dict[str, Any] = json.loads(self.content or "{}")

    def body(self, model: type[ModelT]) -> ModelT:
        try:
            return model.model_validate_json(self.content, context=self.install)
        except ValidationError as error:
            raise Invalid.from_pydantic(error, whole="body") from None

    def find(self, kind: str, id: str) -> Any:
        if f"{kind}/{id}" not in self.kept:
            raise NotFound(f"There is no such {kind}. The fake has only what this test has sent.")
        return self.kept[f"{kind}/{id}"]

    def keep(self, kind: str, id: str, record: object) -> None:
        self.kept[f"{kind}/{id}"] = record

    def note(self, record: Record, **fields: Any) -> None:
        """Record that one person was told."""
        entry = Entry(organisation=self.organisation, request=self.json, record=record, **fields)
        self.entries.append(entry)

    def waiting_for(self, due_at: datetime) -> Literal["send_at", "turn"]:
        return "send_at" if due_at > self.now else "turn"

    def require_waiting(self, send_at: datetime | None, kind: str) -> None:
        """Only a scheduled send can be cancelled, since any other would have left at once."""
        if send_at is None or send_at <= self.now:
            raise Conflict(f"It is too late to cancel: the {kind} is no longer waiting.")

    def accepted(self, prefix: str) -> dict[str, Any]:
        """The fields that the record of every send has."""
        return {"public_id": new_id(prefix), "reason": None, "detail": None, "created_at": self.now}


def new_id(prefix: str) -> str:
    return f"{prefix}_{uuid.uuid4().hex}"
