"""Notifications, as the fake takes them. Whatever can go is `sent` at once."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, get_args

from pydantic import Field

from ..checks import segments, texts
from ..checks.fields import MOST_RECIPIENTS, checked
from ..checks.notifications import (
    NotificationFields,
    RecipientFields,
    WordsRequest,
    check_channels,
    no_such_channel,
    problems_with_parts,
    require_known_secrets,
)
from ..checks.problems import Invalid, Problems, refuse_any
from ..checks.values import moment_in
from ..checks.wording import Wording
from ..notifications import Delivery, DeliveryState, Mode, Notification
from .calls import Call
from .people import BUILT_IN, Details, Via, contact_for, recipient_from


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
        check_channels(request, named)
    with problems:
        require_known_secrets(request, request.to)
    for channel, given in request.content.items():
        with problems:
            _check_content(channel, given, call.install.channels)
    problems.refuse_any()
    vias = [list(dict.fromkeys(via or [])) for via in named]
    refuse_any(dict(_unfit_values(request, vias)).items())
    fields = request.model_dump(include={"mode", "fallback_after", "reference", "correlation_id"})
    sent = notification(call, request.event, list(zip(request.to, vias, strict=True)), **fields)
    if not (call.is_lenient or sent.counts["sent"]):
        failed = (each for each in sent.deliveries if each.state == "failed")
        refuse_any(
            {f"to.{it.position}.{contact_for(it.channel)}": str(it.detail) for it in failed}.items()
        )
    call.keep("notification", sent.public_id, sent)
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
            **request.model_dump(
                include={
                    "event",
                    "kind",
                    "values",
                    "secret",
                    "fallback_after",
                    "urgent",
                    "reference",
                }
            ),
        )
    return sent


def _check_content(name: str, given: Mapping[str, Any], channels: Sequence[str]) -> None:
    if name not in channels:
        raise Invalid((f"content.{name[:64]}", no_such_channel(channels)))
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


def notification(
    call: Call,
    event: str,
    to: Sequence[tuple[Any, Sequence[str]]],
    *,
    mode: Mode = "all",
    fallback_after: int | None = None,
    reference: str | None = None,
    correlation_id: str | None = None,
) -> Notification:
    """`to` has each person's checked details, with their channels."""
    accepted = call.accepted("ntf")
    deliveries = [
        Delivery(
            recipient=each.id or each.email or each.phone or each.name,
            position=position,
            uid=f"{accepted['public_id']}-{position}",
            channel=channel,
            state=state,
            reason=reason,
            detail=detail,
            attempts=0,
            attempt_log=[],
            message=None,
            email=None,
        )
        for position, (each, via) in enumerate(to)
        for channel, state, reason, detail in _outcomes(each, via, mode)
    ]
    counts = Counter(each.state for each in deliveries)
    return Notification(
        **accepted,
        state="finished",
        event=event,
        mode=mode,
        fallback_after=fallback_after,
        reference=reference,
        correlation_id=correlation_id or call.correlation_id,
        finished_at=call.now,
        counts={"total": len(deliveries)} | {it: counts[it] for it in get_args(DeliveryState)},
        under_way=False,
        deliveries=deliveries,
        next_cursor=None,
    )


def _outcomes(
    person: Any, via: Sequence[str], mode: Mode
) -> Iterator[tuple[str, DeliveryState, str | None, str | None]]:
    bad, is_reached = person.bad_contacts(), False
    for channel in via:
        contact = contact_for(channel)
        if contact in bad:
            yield channel, "failed", "bad_contact", bad[contact]
        elif is_reached and mode == "first":
            yield channel, "skipped", "not_needed", "An earlier channel reached them."
        # Someone with an ID may have stored details, and Slack may be the organisation's.
        elif person.id or contact in (None, "slack") or getattr(person, str(contact)):
            is_reached = True
            yield channel, "sent", None, None
        else:
            yield channel, "skipped", "no_contact", f"They have no {contact}."


def channels_that_stand(sent: Notification) -> dict[int, list[str]]:
    """By position: the channels that were named, less those with a bad contact."""
    by_position: dict[int, list[str]] = {}
    for each in sent.deliveries:
        if each.state != "failed":
            by_position.setdefault(each.position, []).append(each.channel)
    return by_position


def read(call: Call, public_id: str) -> Notification:
    found: Notification = call.find("notification", public_id)
    wanted = [it for it in found.deliveries if call.query.get("state", it.state) == it.state]
    return found.model_copy(update={"deliveries": wanted})
