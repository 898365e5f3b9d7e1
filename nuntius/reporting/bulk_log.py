"""Every client's bulk sends, and how each is getting on."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import NamedTuple

from sqlalchemy import func, select

from nuntius import clock, settings
from nuntius.database import db, run
from nuntius.dispatch import waiting
from nuntius.errors import NotFound
from nuntius.identity import audit, twins
from nuntius.outbox import due
from nuntius.paging import Page, page_of
from nuntius.reporting.scope import Scope
from nuntius.sms import queue
from nuntius.sms.bulk import follow_ups
from nuntius.sms.bulk.batches import Batch
from nuntius.sms.bulk.follow_ups import Whom
from nuntius.sms.destinations import choosing
from nuntius.sms.messages import CountedAs, Message, counted_as

RATE_OVER = timedelta(seconds=10)
REPORTS_WATCHED_FOR = timedelta(minutes=10)  # after the end; later ones are not worth polling for
STARTS_SOON = timedelta(minutes=10)


@dataclass(frozen=True)
class Progress:
    per_second: float
    seconds_left: float | None
    held_by: str | None  # why nothing is moving, in a sentence


class Miss(NamedTuple):
    outcome: CountedAs
    reason: str | None
    texts: int


class Cost(NamedTuple):
    allowance: int
    credit: int
    given_back: int


def page(scope: Scope, cursor: str | None) -> Page[Batch]:
    query = select(Batch).where(scope.whose(Batch.organisation_id))
    return page_of(query, Batch.id, cursor, newest_first=True)


def unfinished(most: int) -> Sequence[Batch]:
    """Paused sends come last, so that they cannot hide those that are going."""
    query = select(Batch).where(Batch.finished_at.is_(None), twins.is_live(Batch.organisation_id))
    in_order = query.order_by(Batch.paused_at.is_not(None), Batch.due_at)
    return db.session.scalars(in_order.limit(most)).all()


def find(public_id: str) -> Batch:
    if batch := db.session.scalar(select(Batch).filter_by(public_id=public_id)):
        return batch
    raise NotFound("There is no such bulk send.")


def is_worth_watching(batch: Batch) -> bool:
    now = clock.now()
    if batch.paused_at:
        return now < batch.paused_at + REPORTS_WATCHED_FOR
    if batch.finished_at is None:
        return (batch.held_until or batch.due_at) < now + STARTS_SOON
    return batch.sent > 0 and now < batch.finished_at + REPORTS_WATCHED_FOR


def progress_of(batches: Sequence[Batch]) -> dict[int, Progress]:
    """The progress of each batch that is sending, by ID."""
    now, sending = clock.now(), [batch for batch in batches if batch.state == "sending"]
    if not sending:
        return {}
    recent = select(Message.batch_id, func.count()).where(
        Message.batch_id.in_([batch.id for batch in sending]), Message.handed_at > now - RATE_OVER
    )
    handed = {row[0]: row[1] for row in run(recent.group_by(Message.batch_id))}
    suspended, held_by = settings.suspended_clients(), _held_by_providers()
    progress = {}
    for batch in sending:
        seconds = max(1, min(RATE_OVER, now - batch.due_at).total_seconds())
        rate = handed.get(batch.id, 0) / seconds
        is_suspended = twins.live_organisation(batch.organisation_id) in suspended
        hold = "The client is suspended." if is_suspended else held_by.get(batch.id)
        progress[batch.id] = Progress(rate, batch.queued / rate if rate else None, hold)
    return progress


def _held_by_providers() -> dict[int, str]:
    """Why some or all of a send's texts cannot go, by its ID."""
    lines = [line for line in due.lines_in(queue.LANE) if line.group_id and not line.is_test]
    held = {}
    for line, route in choosing.accounts_for(lines).items():
        if route and (cause := waiting.on_route(line, route)):
            trouble = "is paused" if cause == "paused" else "cannot be reached"
            held[line.group_id] = f"The provider {route[0].title} {trouble}."
    return held


def breakdown(batch: Batch) -> tuple[list[Miss], Cost]:
    """Why texts went astray, commonest first, and what the send has cost."""
    keys = (Message.state, Message.reason, Message.paid_from, Message.waived)
    query = select(*keys, func.count(), func.sum(Message.credits)).filter_by(batch_id=batch.id)
    missed: dict[tuple[CountedAs, str | None], int] = {}
    paid = dict.fromkeys(Cost._fields, 0)
    for state, reason, paid_from, waived, texts, credits in run(query.group_by(*keys)):
        if state in {"failed", "undelivered", "unknown"}:
            key = (counted_as(state, reason), reason)
            missed[key] = missed.get(key, 0) + texts
        if paid_from:
            paid["given_back" if state == "failed" or waived else paid_from] += int(credits)
    misses = [Miss(*key, texts) for key, texts in missed.items()]
    return sorted(misses, key=lambda miss: -miss.texts), Cost(**paid)


def left_to_follow_up(batch: Batch) -> dict[Whom, int]:
    """How many texts each follow-up would send. None is offered until the send has stopped."""
    if twins.is_twin(batch.organisation_id) or not (batch.finished_at or batch.cancelled_at):
        return {}
    most: dict[Whom, int] = {
        "rest": batch.cancelled,
        "missed": batch.failed + batch.undelivered,
        "unknown": batch.unknown,
    }
    return {whom: len(follow_ups.outline(batch, whom).texts) for whom in most if most[whom]}


def follow_ups_of(batch: Batch) -> Sequence[Batch]:
    later = select(Batch).where(Batch.id > batch.id, Batch.total > 0)
    its_own = later.filter_by(organisation_id=batch.organisation_id, retry_of=batch.public_id)
    return db.session.scalars(its_own.order_by(Batch.id)).all()


def first_text(batch: Batch) -> Message | None:
    query = select(Message).filter_by(batch_id=batch.id)
    return db.session.scalar(query.order_by(Message.id).limit(1))


def staff_actions(batch: Batch) -> dict[str, str]:
    """Who last took each action on the send, by action, such as `batch.sent`."""
    return {it.action: it.actor for it in reversed(audit.latest(100, batch.public_id))}
