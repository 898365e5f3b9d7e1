"""Texts, codes and bulk sends, as the fake takes them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Literal, NamedTuple

from ..batches import Batch, Counts, DryRun
from ..checks import codes, texts, timing
from ..checks.problems import Conflict, Invalid, Problems, refuse_any
from ..checks.texts import BatchRequest, TextRequest, WordingRequest
from ..checks.wording import Finished, TextWording
from ..notifications import Recipient
from ..texts import Text
from . import contacts
from .calls import CANCELLED, Call
from .entries import CODE_TEMPLATES, Entry

ORGANISATION_NAME = "Your Organisation"
PREFERENCES = {"preferences_url": "https://example.com/p/0123456789abcdef"}


class _Drafted(NamedTuple):
    to: str
    words: Finished | None
    segments: int


class _Drafter:
    """Checks in the server's order, so that the same fault is the one to be named."""

    def __init__(self, call: Call, request: WordingRequest, *, in_bulk: bool) -> None:
        self._request = request
        texts.require_title(request)
        self.due_at = timing.due_at(request.send_at, call.now)
        texts.require_one_wording(request, fill_text=in_bulk)
        self.is_code = request.template in CODE_TEMPLATES
        self._wording = None
        said = call.install.templates.get(request.template) if request.template else request.text
        if said is not None and (request.template or in_bulk):
            self._wording = TextWording(said, ["code"] if self.is_code else [])
            texts.require_few_places(self._wording, "template" if request.template else "text")
        if self.is_code and in_bulk:
            raise Invalid(("template", "A template that is company-paid cannot be sent in bulk."))

    @property
    def tokens(self) -> list[str]:
        return self._wording.tokens if self._wording else []

    def draft(self, to: str, values: Mapping[str, str], place: str = "") -> _Drafted:
        problems, whole = Problems(), f"{place}values" if self._wording else "text"
        with problems:
            to = contacts.number(to, f"{place}to")
        with problems:
            if words := self._words(values, place, whole):
                texts.require_words(words, whole)
            segments = texts.segments_of(words, whole) if words else 1
        problems.refuse_any()
        return _Drafted(to, words, segments)

    def _words(self, values: Mapping[str, str], place: str, whole: str) -> Finished | None:
        if self._wording is None:
            return None if self._request.text is None else Finished(self._request.text).evened()
        if self.is_code:
            hosts = [values.get("host", "").lower()]  # the real ones are not known
            refuse_any(codes.problems(values, hosts))
            values = {**values, "name": ORGANISATION_NAME}
        return texts.filled(self._wording, {**PREFERENCES, **values}, place, whole).evened()

    def entry_for(self, typed: str, drafted: _Drafted) -> dict[str, Any]:
        shared = self._request.model_dump(include={"template", "kind", "urgent", "send_at"})
        return shared | {
            "person": typed,
            "recipient": Recipient(phone=drafted.to),
            "via": ["sms"],
            "text": drafted.words and drafted.words.real,
        }


def send(call: Call) -> Text:
    request = call.body(TextRequest)
    drafter = _Drafter(call, request, in_bulk=False)
    drafted = drafter.draft(request.to, request.values)
    if drafter.is_code:
        codes.require_at_once(request.send_at)
    text = Text(
        **call.accepted("msg"),
        **request.model_dump(include={"reference", "kind", "replies", "template"}),
        state="queued",
        to=drafted.to,
        text=drafted.words.blanked if drafted.words else f"[{request.template}]",
        segments=drafted.segments,
        credits=drafted.segments,
        paid_from=None,
        waiting_for=call.waiting_for(drafter.due_at),
        send_at=drafter.due_at,
    )
    call.keep("text", text.public_id, text)
    entry = drafter.entry_for(request.to, drafted)
    values = call.json.get("values", {})
    call.note(text, call="text", values=values, reference=request.reference, **entry)
    return text


def cancel(call: Call, public_id: str) -> Text:
    found: Text = call.find("text", public_id)
    call.require_waiting(found.send_at, "text")
    cancelled = found.model_copy(update={"state": "failed", **CANCELLED})
    call.keep("text", public_id, cancelled)
    return cancelled


@dataclass
class _BulkSend:
    record: Batch
    entries: list[Entry]
    is_finished: bool = False


def send_in_bulk(call: Call) -> Batch | DryRun:
    request = call.body(BatchRequest)
    drafter = _Drafter(call, request, in_bulk=True)
    taken: list[tuple[int, _Drafted]] = []
    kept: dict[object, tuple[int, _Drafted]] = {}  # the first with each number and words
    positions = {id(each): position for position, each in enumerate(request.recipients)}

    def take(each: texts.Recipient, place: str) -> None:
        values = request.values | each.values
        drafted = drafter.draft(each.to, values, place)
        taken.append((positions[id(each)], drafted))
        kept.setdefault((drafted.to, drafted.words or frozenset(values.items())), taken[-1])

    skipped = texts.take_each(request, drafter.tokens, take)
    left_out: dict[str, Any] = {
        "duplicates": len(taken) - len(kept),
        "skipped": [each._asdict() for each in skipped],
        "skipped_count": len(request.recipients) - len(taken),
    }
    if request.dry_run:
        return _dry_run([drafted for _, drafted in kept.values()], left_out)
    batch = Batch(
        **call.accepted("bat"),
        **left_out,
        **request.model_dump(include={"kind", "template", "reference"}),
        state=_state(drafter.due_at, call),
        counts=_counts(queued=len(kept)),
        retry_of=None,
        send_at=drafter.due_at,
    )
    for position, drafted in kept.values():
        each = request.recipients[position]
        own_values = call.json["recipients"][position].get("values", {})  # not yet made text
        call.note(
            batch,
            call="batch",
            position=position,
            values=call.json.get("values", {}) | own_values,
            reference=each.reference,
            **drafter.entry_for(each.to, drafted),
        )
    call.keep("bulk send", batch.public_id, _BulkSend(batch, call.entries))
    return batch


def _state(due_at: datetime, call: Call) -> Literal["scheduled", "sending"]:
    return "scheduled" if due_at > call.now else "sending"


def _dry_run(drafted: list[_Drafted], left_out: dict[str, Any]) -> DryRun:
    """The answer that an organisation which is not charged would get."""
    money = ("cost", "from_allowance", "from_credit", "allowance_left", "credit_left")
    size = {"count": len(drafted), "segments": sum(each.segments for each in drafted)}
    nothing = dict.fromkeys(money, 0) | dict.fromkeys(("reason", "detail"))
    return DryRun.model_validate(nothing | size | left_out)


def _counts(**by_state: int) -> Counts:
    return Counts(
        **dict.fromkeys(Counts.model_fields, 0) | by_state | {"total": sum(by_state.values())}
    )


def read_bulk_send(call: Call, public_id: str) -> Batch:
    found: _BulkSend = call.find("bulk send", public_id)
    return found.record


def cancel_bulk_send(call: Call, public_id: str) -> Batch:
    found: _BulkSend = call.find("bulk send", public_id)
    cancelled = {"state": "cancelled", "counts": _counts(cancelled=len(found.entries))}
    found.record = found.record.model_copy(update=cancelled)
    return found.record


def finish(call: Call, public_id: str) -> Batch:
    found: _BulkSend = call.find("bulk send", public_id)
    if found.record.state != "cancelled":
        raise Conflict("The send has not been cancelled, so it needs no finishing.")
    if found.is_finished:
        raise Conflict("Nobody is left to send to.")
    found.is_finished = True
    anew: dict[str, Any] = {
        "state": _state(found.record.send_at, call),
        "counts": _counts(queued=len(found.entries)),
        "duplicates": 0,
        "skipped": [],
        "skipped_count": 0,
    }
    batch = found.record.model_copy(update=call.accepted("bat") | anew | {"retry_of": public_id})
    call.entries += [replace(each, record=batch) for each in found.entries]
    call.keep("bulk send", batch.public_id, _BulkSend(batch, call.entries))
    return batch


def retry(call: Call, public_id: str) -> Batch:
    call.find("bulk send", public_id)
    raise Conflict("Nobody is left to send to, since no text fails in the fake.")
