"""The record of a notification in the fake. Whatever can go is `sent`, unless it is for later."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any, get_args

from ..checks import timing
from ..choices import Mode
from ..notifications import Delivery, DeliveryState, Notification
from .attachments import described
from .calls import Call
from .people import contact_for


def notification(
    call: Call,
    event: str,
    to: Sequence[tuple[Any, Sequence[str]]],
    *,
    mode: Mode = "all",
    send_at: datetime | None = None,
    correlation_id: str | None = None,
    **fields: Any,
) -> Notification:
    """`to` has each person's checked details, with their channels."""
    accepted, due_at = call.accepted("ntf"), timing.due_at(send_at, call.now)
    is_later = due_at > call.now
    deliveries = [
        Delivery(
            recipient=each.id or each.email or each.phone or each.name,
            position=position,
            uid=f"{accepted['public_id']}-{position}",
            channel=channel,
            state=state,
            reason=reason,
            detail=detail,
            waiting_for="send_at" if state == "queued" else None,
            attempts=0,
            attempt_log=[],
            message=None,
            email=None,
            attachments=described(each)
            if channel == "email" and hasattr(each, "attachments")
            else [],
        )
        for position, (each, via) in enumerate(to)
        for channel, state, reason, detail in _outcomes(each, via, mode, is_later=is_later)
    ]
    return Notification(
        **accepted | {"fallback_after": None, "reference": None} | fields,
        state="queued" if is_later else "finished",
        event=event,
        mode=mode,
        correlation_id=correlation_id or call.correlation_id,
        send_at=due_at,
        finished_at=None if is_later else call.now,
        counts=counts_of(deliveries),
        under_way=False,
        deliveries=deliveries,
        next_cursor=None,
    )


def counts_of(deliveries: Sequence[Delivery]) -> dict[str, int]:
    counts = Counter(each.state for each in deliveries)
    return {"total": len(deliveries)} | {state: counts[state] for state in get_args(DeliveryState)}


def _outcomes(
    person: Any, via: Sequence[str], mode: Mode, *, is_later: bool
) -> Iterator[tuple[str, DeliveryState, str | None, str | None]]:
    bad, is_reached = person.bad_contacts(), False
    for channel in via:
        contact = contact_for(channel)
        if contact in bad:
            yield channel, "failed", "bad_contact", bad[contact]
        elif is_later:
            yield channel, "queued", None, None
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
