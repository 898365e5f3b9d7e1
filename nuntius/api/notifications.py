"""Notifications: one call that tells people on every channel."""

import re
from datetime import datetime
from typing import Any, Self

from flask import Response, request
from pydantic import Field

from nuntius.api.idempotency import send_once
from nuntius.api.routing import KIB, route
from nuntius.api.views import (
    REASON,
    TURNED_DOWN_FOR,
    Attachment,
    Kept,
    Listed,
    PageOf,
    Paging,
    View,
    WhyItWaits,
)
from nuntius.callers import Acting
from nuntius.client.checks.notifications import Mode
from nuntius.client.choices import WaitingFor
from nuntius.database import db
from nuntius.dispatch.delivery_hooks import Outcome
from nuntius.fields import Code, Reference
from nuntius.mail.attachments.records import Stored
from nuntius.notifications import (
    accepting,
    announcing,
    attachments,
    cancelling,
    queueing,
    reading,
    records,
    waiting,
)
from nuntius.notifications.records import Progress, State, uid_of
from nuntius.notifications.requests import NotificationRequest
from nuntius.reasons import Reason, TurnedDownReason
from nuntius.reporting import waiting_for

_PREFERENCES = (
    "`wait=N` waits up to N seconds for the outcomes. `handling=lenient` accepts a notification"
    " whose every contact is bad. Put a comma between them."
)
_WAIT = re.compile(r'(?:^|,)\s*wait\s*=\s*"?([0-9]{1,9})\b', re.IGNORECASE)
_LENIENT = re.compile(r'(?:^|,)\s*handling\s*=\s*"?lenient\b', re.IGNORECASE)


class DeliveryAttempt(View):
    at: datetime
    outcome: Outcome
    detail: str | None


class Delivery(View):
    recipient: str | None = Field(description="The `id`, or a stranger's address, number or name.")
    position: int = Field(description="The recipient's place in `to`, counted from 0.")
    uid: str = Field(description="The same for all of one person's deliveries.")
    channel: str
    state: State
    reason: Listed[Reason | None] = Field(description=REASON)
    detail: str | None = Field(description="The reason, as a sentence.")
    leaves_at: datetime | None = Field(description="While quiet hours hold it, when they end.")
    waiting_for: WhyItWaits
    attempts: int
    attempt_log: list[DeliveryAttempt]
    message: str | None = Field(description="The ID of the text that it became.")
    email: str | None = Field(description="The ID of the e-mail that it became.")
    attachments: list[Attachment] = Field(description="For e-mail: the recipient's own.")
    words: dict[str, Any] | None = Field(
        description="For a test key: what a Slack, WhatsApp or added channel would have been given."
    )

    @classmethod
    def of(
        cls,
        delivery: records.Delivery,
        notification: str,
        leaves_at: datetime | None,
        cause: WaitingFor | None,
        own: list[Stored],
    ) -> Self:
        same = ("position", "channel", "state", "reason", "detail")
        return cls(
            **{name: getattr(delivery, name) for name in same},
            recipient=delivery.recipient.label,
            uid=uid_of(notification, delivery.position),
            leaves_at=leaves_at,
            waiting_for=cause,
            attempts=len(delivery.attempts),
            attempt_log=[DeliveryAttempt.model_validate(each) for each in delivery.attempts],
            message=delivery.leg if delivery.channel == "sms" else None,
            email=delivery.leg if delivery.channel == "email" else None,
            attachments=[Attachment.model_validate(each) for each in own],
            words=delivery.test_words,
        )


class NotificationSummary(Kept):
    reason: Listed[TurnedDownReason | None] = Field(description=TURNED_DOWN_FOR)
    state: Progress = Field(description="`finished` once no delivery is queued.")
    event: str
    mode: Mode
    fallback_after: int | None
    reference: str | None
    correlation_id: str
    send_at: datetime
    cancelled_at: datetime | None
    finished_at: datetime | None
    counts: dict[str, int] = Field(description="Deliveries in each state, and their `total`.")


class Notification(NotificationSummary):
    under_way: bool = Field(
        description="False while it waits for `send_at`, and once all that is queued is standing by"
        " or is held for quiet hours."
    )
    leaves_at: datetime | None = Field(
        description="While quiet hours hold any of its deliveries, when the last will leave."
    )
    attachments: list[Attachment] = Field(description="Those that each of its e-mails carries.")
    deliveries: list[Delivery]
    next_cursor: str | None = Field(description="For more deliveries.")

    @classmethod
    def of(
        cls, found: records.Notification, cursor: str | None = None, state: State | None = None
    ) -> Self:
        is_under_way = found.state == "queued" and waiting.is_under_way(found)
        if found.state == "queued" and not is_under_way:
            db.session.refresh(found)  # it may have finished since it was read
        page = reading.deliveries(found, cursor, state)
        held = waiting.leaves_at(found, page.data)
        causes = waiting_for.of_deliveries(found, page.data, held)
        attached = attachments.shown_with(found.id, page.data)
        return cls(
            **dict(_summary(found, announcing.counts_of([found.id])[found.id])),
            under_way=is_under_way,
            leaves_at=waiting.last_leaves_at(found),
            attachments=[Attachment.model_validate(each) for each in attached.shared],
            deliveries=[
                Delivery.of(
                    each,
                    found.public_id,
                    held.get(each.id),
                    causes.get(each.id),
                    attached.own[each.id],
                )
                for each in page.data
            ],
            next_cursor=page.next_cursor,
        )


class NotificationFilter(Paging):
    event: Code | None = None
    reference: Reference | None = None
    correlation_id: Reference | None = None


class DeliveryFilter(Paging):
    state: State | None = Field(None, description="Only the deliveries in this state.")


def _summary(found: records.Notification, counts: dict[str, int]) -> NotificationSummary:
    stored = NotificationSummary.model_fields.keys() - {"counts"}
    return NotificationSummary(**{name: getattr(found, name) for name in stored}, counts=counts)


@route(
    "POST",
    "/notify/notification",
    {201: Notification},
    idempotent=True,
    most_bytes=8192 * KIB,
    prefer=_PREFERENCES,
    keys="any",
)
def send_notification(acting: Acting, body: NotificationRequest) -> Response:
    """Tell as many as 10,000 people of an event, now or at `send_at`.

    A bad contact fails only its own deliveries, as `bad_contact`. If that leaves nothing to send,
    the answer is a 422.
    """
    preferred = ", ".join(request.headers.getlist("Prefer"))

    def after_waiting(kept: Kept) -> Kept:
        if not (wait := _WAIT.search(preferred)):
            return kept
        reading.wait_for(kept.public_id, int(wait[1]))
        return Notification.of(reading.find(acting, kept.public_id))

    return send_once(
        acting,
        body,
        draft=lambda: accepting.draft(acting, body, lenient=bool(_LENIENT.search(preferred))),
        keep=lambda order: Notification.of(queueing.queue(acting, order)),
        find=lambda public_id: Notification.of(reading.find(acting, public_id)),
        then=after_waiting,
    )


@route("GET", "/notify/notification", {200: PageOf[NotificationSummary]})
def list_notifications(acting: Acting, query: NotificationFilter) -> PageOf[NotificationSummary]:
    """List or search this server's notifications, newest first."""
    page = reading.page(acting, **query.model_dump())
    counts = announcing.counts_of([each.id for each in page.data])
    data = [_summary(each, counts[each.id]) for each in page.data]
    return PageOf[NotificationSummary](data=data, next_cursor=page.next_cursor)


@route("GET", "/notify/notification/<id:public_id>", {200: Notification})
def read_notification(acting: Acting, public_id: str, query: DeliveryFilter) -> Notification:
    """Read a notification and a page of its deliveries, as they stand now."""
    return Notification.of(reading.find(acting, public_id), query.cursor, query.state)


@route("DELETE", "/notify/notification/<id:public_id>", {200: Notification}, keys="any")
def cancel_notification(acting: Acting, public_id: str) -> Notification:
    """Cancel each of its deliveries that is still waiting. The texts' cost is given back."""
    found = reading.find(acting, public_id)
    cancelling.cancel(found)
    return Notification.of(found)
