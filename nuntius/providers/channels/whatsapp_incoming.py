"""What people send to a WhatsApp number: messages, and their choices about marketing."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

from nuntius.providers import untrusted
from nuntius.providers.untrusted import JsonObject, as_list, as_object

BUTTON = "button"


@dataclass(frozen=True, repr=False)
class Incoming:
    number_id: str  # Meta's, for our number
    provider_id: str
    sender: str  # E.164
    to: str  # our number, if Meta gave it
    sent_at: datetime | None
    content: str  # "text", BUTTON, or Meta's word for anything else
    body: str  # the words, a button's label, or a caption
    payload: str = ""  # a button's
    quotes: str | None = None  # Meta's ID for the message that was tapped or quoted


@dataclass(frozen=True, repr=False)
class Preference:
    number_id: str
    person: str  # E.164
    wants_marketing: bool
    chosen_at: datetime


def read(value: JsonObject, usual_number_id: str) -> Iterator[Incoming | Preference]:
    """One of Meta's apps has one address for all of its numbers, which may be other clients'."""
    about = as_object(value.get("metadata"))
    number_id = untrusted.identifier(about.get("phone_number_id")) or usual_number_id
    to = untrusted.e164(about.get("display_phone_number")) or ""
    for message in map(as_object, as_list(value.get("messages"))):
        provider_id = untrusted.identifier(message.get("id"))
        if provider_id and (sender := untrusted.e164(message.get("from"))):
            quotes = untrusted.identifier(as_object(message.get("context")).get("id"))
            heading = (number_id, provider_id, sender, to, _time_of(message))
            yield Incoming(*heading, *_content(message), quotes)
    for each in map(as_object, as_list(value.get("user_preferences"))):
        person, at, choice = untrusted.e164(each.get("wa_id")), _time_of(each), each.get("value")
        is_known = each.get("category") == "marketing_messages" and choice in ("stop", "resume")
        if person and at and is_known:
            yield Preference(number_id, person, choice == "resume", at)


def _content(message: JsonObject) -> tuple[str, str, str]:
    kind = untrusted.word(message.get("type")) or "unknown"
    held = as_object(message.get(kind))
    if kind == "button":
        return BUTTON, _words(held.get("text")), _words(held.get("payload"))
    if kind == "interactive" and (
        tapped := as_object(held.get("button_reply") or held.get("list_reply"))
    ):
        return BUTTON, _words(tapped.get("title")), _words(tapped.get("id"))
    return kind, _words(held.get("body") or held.get("caption") or held.get("emoji")), ""


def _words(value: object) -> str:
    return value if isinstance(value, str) else ""


def _time_of(event: JsonObject) -> datetime | None:
    seconds = untrusted.word(event.get("timestamp"))
    return (
        datetime.fromtimestamp(int(seconds), UTC) if re.fullmatch("[0-9]{1,10}", seconds) else None
    )
