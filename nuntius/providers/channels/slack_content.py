"""A note as a Slack message. No value can mention anyone, or have the message refused."""

import html
import re
from collections.abc import Iterator
from typing import Any

from nuntius.providers import untrusted
from nuntius.providers.channels.contract import IN_PLACE_OF_NOTHING, Note
from nuntius.providers.untrusted import JsonObject

_OPENED = "\x02"  # marks a value straight after the wording's own `<`; none may hold one
_PARSED = ("mrkdwn", "markdown", "plain_text")
_BROKEN_ESCAPE = re.compile(r"&[a-z]{0,3}$")

# Characters in a text, by the type of the object that holds it and the field that it is in.
_LONGEST = {
    ("section", "fields"): 2000,
    ("header", "text"): 150,
    ("button", "text"): 75,
    ("", "text"): 75,  # an option in a menu has no type
    ("", "description"): 75,
    ("image", "title"): 2000,
    ("video", "title"): 199,
    ("video", "description"): 199,
}
_LONGEST_BY_FIELD = {"placeholder": 150, "label": 2000, "hint": 2000, "alt_text": 2000}
_LONGEST_OTHERWISE = 3000
_LONGEST_MARKDOWN = 12_000
_LONGEST_MESSAGE = 40_000


def of(note: Note) -> JsonObject:
    message: JsonObject = {"text": _fitted(_escaped(note, note.words.body), _LONGEST_MESSAGE)}
    if blocks := _filled(note, note.words.blocks or []):
        message["blocks"] = blocks
    return message


def payload_in(body: str) -> JsonObject | None:
    """The wording in a body that is itself a webhook's JSON. Any other JSON is only text."""
    payload = untrusted.json_object(body.encode())
    if not (isinstance(payload.get("blocks"), list) or isinstance(payload.get("text"), str)):
        return None
    # A webhook ignores the other fields that a payload may have, such as `channel`.
    parts = {name: payload[name] for name in ("blocks", "attachments") if payload.get(name)}
    fallback = payload.get("text") or next(_texts_in(payload.get("blocks")), IN_PLACE_OF_NOTHING)
    return parts | {"body": fallback}


def _texts_in(part: object) -> Iterator[str]:
    """Not by recursion, as the depth of a payload is checked only after this."""
    unread = [part]
    while unread:
        if isinstance(each := unread.pop(), list):
            unread += reversed(each)
        elif isinstance(each, dict):
            if isinstance(each.get("text"), str) and each["text"].strip():
                yield each["text"]
            unread += reversed(each.values())


def _filled(note: Note, part: Any, longest: int = _LONGEST_OTHERWISE) -> Any:
    """Fill in one part of a payload, or return None if it must be left out.

    `longest` is Slack's limit on a text object in this position.
    """
    if isinstance(part, str):
        return note.filled(part)
    if isinstance(part, list):
        return [kept for each in part if (kept := _filled(note, each, longest)) is not None]
    if not isinstance(part, dict):
        return part
    kind = untrusted.word(part.get("type"))
    filled = {name: _filled(note, each, _longest(kind, name)) for name, each in part.items()}
    if filled.get("image_url") == "" or (filled.get("elements") == [] and part["elements"]):
        return None
    if kind in _PARSED and isinstance(part.get("text"), str):
        longest = _LONGEST_MARKDOWN if kind == "markdown" else longest
        filled["text"] = _fitted(_escaped(note, part["text"]), longest)
    elif filled.get("text") == "":  # a run of rich text
        filled["text"] = IN_PLACE_OF_NOTHING
    if isinstance(filled.get("alt_text"), str):
        filled["alt_text"] = _fitted(filled["alt_text"], _longest(kind, "alt_text"))
    if kind == "mrkdwn":
        filled["verbatim"] = True  # or a bare @channel in a value would be parsed
    return {name: each for name, each in filled.items() if each not in (None, "")}


def _longest(kind: str, field: str) -> int:
    return _LONGEST.get((kind, field)) or _LONGEST_BY_FIELD.get(field, _LONGEST_OTHERWISE)


def _escaped(note: Note, wording: str) -> str:
    """Fill in the wording with escaped values.

    In `<{link}|words>` a value such as `!channel` would still mention people, so a zero-width space
    is put before it.
    """
    marked = wording.replace("<{", f"<{_OPENED}{{")
    filled = note.filled(marked, lambda value: html.escape(value, quote=False))
    return re.sub(f"{_OPENED}(?=[!@#])", "\u200b", filled).replace(_OPENED, "")


def _fitted(text: str, longest: int) -> str:
    if len(text) > longest:
        return _BROKEN_ESCAPE.sub("", text[: longest - 1]) + "…"
    return text if text.strip() else IN_PLACE_OF_NOTHING
