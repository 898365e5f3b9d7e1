"""Notifications, as the fake takes them."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pydantic import Field

from ..checks import segments, texts, timing
from ..checks.attachments import require_each_message_to_fit
from ..checks.fields import MOST_RECIPIENTS, checked
from ..checks.notifications import (
    NotificationFields,
    RecipientFields,
    WordsRequest,
    check_channels,
    problems_with_parts,
    require_known_secrets,
)
from ..checks.problems import Invalid, Problems, refuse_any
from ..checks.values import moment_in
from ..checks.wording import Wording
from ..notifications import Notification
from .attachments import carried, described
from .calls import CANCELLED, Call
from .deliveries import channels_that_stand, counts_of, notification
from .entries import Told
from .people import BUILT_IN, Details, Via, contact_for, recipient_from

_IN_AN_ENTRY = {
    "event",
    "kind",
    "values",
    "secret",
    "fallback_after",
    "urgent",
    "send_at",
    "reference",
}


class NotificationRecipient(RecipientFields, Details):
    pass


class NotificationRequest(NotificationFields):
    to: list[NotificationRecipient] = Field(min_length=1, max_length=MOST_RECIPIENTS)
    via: Via | None = None


def send(call: Call) -> Notification:
    request = call.body(NotificationRequest)
    named = [request.via if each.via is None else each.via for each in request.to]
    problems = Problems()
    with problems:
        require_each_message_to_fit(request, request.to)
    with problems:
        check_channels(request, named)
    with problems:
        require_known_secrets(request, request.to)
    for channel, given in request.content.items():
        with problems:
            _check_content(channel, given, call.install)
    with problems:
        timing.due_at(request.send_at, call.now)
    problems.refuse_any()
    vias = [list(dict.fromkeys(via or [])) for via in named]
    refuse_any(dict(_unfit_values(request, vias)).items())
    sent = notification(
        call,
        request.event,
        list(zip(request.to, vias, strict=True)),
        attachments=described(request),
        **request.model_dump(
            include={"mode", "fallback_after", "reference", "correlation_id", "send_at"}
        ),
    )
    if not (call.is_lenient or sent.counts["sent"] or sent.counts["queued"]):
        failed = (each for each in sent.deliveries if each.state == "failed")
        refuse_any(
            {f"to.{it.position}.{contact_for(it.channel)}": str(it.detail) for it in failed}.items()
        )
    call.keep("notification", sent.public_id, sent)
    same_for_all = request.model_dump(include=_IN_AN_ENTRY)
    for position, via in channels_that_stand(sent).items():
        recipient = recipient_from(call.json["to"][position])
        call.note(
            sent,
            call="notification",
            position=position,
            person=recipient,
            recipient=recipient,
            via=via,
            content=call.json.get("content", {}),
            mode=call.json.get("mode"),
            attachments=carried(request, request.to[position]) if "email" in via else {},
            **same_for_all,
        )
    return sent


def _check_content(name: str, given: Mapping[str, Any], install: Told) -> None:
    if sentence := install.why_no_channel(name):
        raise Invalid((f"content.{name[:64]}", sentence))
    if name == "inbox":
        return
    try:
        parts = checked(WordsRequest, **given).model_dump(exclude_none=True)
        if channel := BUILT_IN.get(name):
            refuse_any(problems_with_parts(parts, name, channel.label, channel.takes))
    except Invalid as error:
        raise Invalid(*((f"content.{name}.{at}", said) for at, said in error.problems)) from None


def _unfit_values(
    request: NotificationRequest, vias: Sequence[Sequence[str]]
) -> Iterator[tuple[str, str]]:
    """In finished words, a name that some recipients have a value for is needed by all."""
    personal = {name for each in request.to for name in each.values}
    finished = {name: it for name, it in request.content.items() if name != "inbox"}
    tokens = {
        name: Wording(json.dumps(it)).tokens + it.get("tokens", []) for name, it in finished.items()
    }
    for position, (each, via) in enumerate(zip(request.to, vias, strict=True)):
        known = {"name": each.name or "Someone"} if each.name or each.id else {}
        values, bad = (
            dict.fromkeys(personal) | known | request.values | each.values,
            each.bad_contacts(),
        )
        for channel in (it for it in via if it in finished and contact_for(it) not in bad):
            given = {token: values[token] for token in tokens[channel] if token in values}
            if unfit := next((name for name, it in given.items() if _as_text(it) is None), None):
                whose = f"to.{position}." if unfit in personal or unfit == "name" else ""
                what = "a value" if given[unfit] is None else "text, a number or a moment"
                yield f"{whose}values.{unfit}", f"The wording needs {what} for {unfit}."
            elif channel == "sms" and (sentence := _why_too_long(finished[channel], given)):
                yield f"to.{position}.values" if each.values else "content.sms", sentence


def _as_text(value: object) -> str | None:
    """A moment is not written in the reader's locale, so its length is only near the real one."""
    if isinstance(value, str | int | float):
        return str(value)
    return f"{found.at:%d %B %Y}" if (found := moment_in(value)) else None


def _why_too_long(content: Mapping[str, Any], values: Mapping[str, Any]) -> str | None:
    wording = Wording(checked(WordsRequest, **content).body or "")
    written = {token: _as_text(values.get(token, f"{{{token}}}")) or "" for token in wording.tokens}
    count = segments.measure(wording.fill(written).evened().real).segments
    return texts.too_long(count) if count > segments.MAX_SEGMENTS else None


def read(call: Call, public_id: str) -> Notification:
    found: Notification = call.find("notification", public_id)
    wanted = [it for it in found.deliveries if call.query.get("state", it.state) == it.state]
    return found.model_copy(update={"deliveries": wanted})


def cancel(call: Call, public_id: str) -> Notification:
    found: Notification = call.find("notification", public_id)
    call.require_waiting(found.send_at, "notification")
    deliveries = [
        each.model_copy(update={"state": "cancelled", **CANCELLED})
        if each.state == "queued"
        else each
        for each in found.deliveries
    ]
    ended = {"state": "finished", "finished_at": call.now, "cancelled_at": call.now}
    cancelled = found.model_copy(
        update=ended | {"deliveries": deliveries, "counts": counts_of(deliveries)}
    )
    call.keep("notification", public_id, cancelled)
    return cancelled
