"""Bulk sends: checking them, charging all or nothing, cancelling, and retrying those missed."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import func, or_, select, update
from sqlalchemy.orm import aliased

from nuntius import clock
from nuntius.accounts.callers import Acting, Client
from nuntius.credit import charging
from nuntius.credit.charging import Estimate, PaidFrom, TurnedDown
from nuntius.credit.ledger import Cost
from nuntius.database import db, insert_many, run, transaction
from nuntius.errors import Conflict, Invalid, Problems
from nuntius.ids import new_id
from nuntius.logs import correlation_id
from nuntius.outbox import tasks
from nuntius.outbox.tasks import NewTask, Task
from nuntius.sms import batches, composing, links, queue, states
from nuntius.sms.batches import Batch
from nuntius.sms.composing import Composer
from nuntius.sms.messages import Message, is_counted_as
from nuntius.sms.requests import BatchRequest
from nuntius.sms.sending import CANCELLED


class BulkText(NamedTuple):
    recipient: str
    text: str
    segments: int
    reference: str | None
    resend_of: str | None = None


@dataclass(frozen=True)
class BulkDraft:
    texts: Sequence[BulkText]
    due_at: datetime
    template: str | None
    title: str | None
    duplicates: int = 0
    links: Mapping[str, str] = field(default_factory=dict)
    retry_of: str | None = None


def draft(acting: Acting, request: BatchRequest) -> BulkDraft:
    """The slow part, done before any lock is taken."""
    due_at = composing.check_sendable(acting, request)
    composer = Composer(acting, request, fill_text=True)
    if composer.company_paid or composer.has_secret:
        kind = "is company-paid" if composer.company_paid else "has a secret"
        raise Invalid(("template", f"A template that {kind} cannot be sent in bulk."))
    problems = Problems()
    texts: dict[tuple[str, str], BulkText] = {}
    for index, recipient in enumerate(request.recipients):
        place, to = f"recipients.{index}.", ""
        with problems:
            to = composing.number_for(acting.client, recipient.to, place)
        with problems:
            words = composer.words(request.values | recipient.values, place)
            text = words.finished.skeleton
            texts.setdefault((to, text), BulkText(to, text, words.segments, recipient.reference))
    problems.refuse_any()
    duplicates = len(request.recipients) - len(texts)
    return BulkDraft(
        list(texts.values()), due_at, request.template, request.title, duplicates, composer.links
    )


def estimate(client: Client, draft: BulkDraft) -> Estimate:
    return charging.estimate(client, clock.month_of(clock.now()), _costs(draft))


@transaction()
def accept(acting: Acting, draft: BulkDraft) -> Batch:
    """Keep and charge every text, or keep only a refused send."""
    now, costs = clock.now(), _costs(draft)
    batch = Batch(
        public_id=new_id("bat"),
        organisation_id=acting.client.id,
        server_id=acting.caller.server_id,
        product_id=acting.client.product_id,
        template=draft.template,
        title=draft.title,
        retry_of=draft.retry_of,
        duplicates=draft.duplicates,
        created_at=now,
        due_at=max(draft.due_at, now),
        moved_at=max(draft.due_at, now),
        **dict.fromkeys(("total", *batches.COUNTS), 0),
    )
    paid = charging.charge(acting.client, clock.month_of(now), costs)
    db.session.add(batch)
    if isinstance(paid, TurnedDown):
        batch.reason, batch.detail = paid.reason, paid.detail
        batch.finished_at = batch.settled_at = now
        return batch
    batch.total = batch.queued = len(costs)
    db.session.flush()
    links.keep(acting.client.id, draft.links)
    _keep_texts(batch, draft.texts, costs, paid)
    return batch


def _costs(draft: BulkDraft) -> list[Cost]:
    return [Cost(new_id("msg"), text.segments) for text in draft.texts]


def _keep_texts(
    batch: Batch, texts: Sequence[BulkText], costs: Sequence[Cost], paid: Sequence[PaidFrom | None]
) -> None:
    batch_id, organisation_id, due_at = batch.id, batch.organisation_id, batch.due_at
    correlation = correlation_id()
    shared = {
        "organisation_id": organisation_id,
        "server_id": batch.server_id,
        "product_id": batch.product_id,
        "batch_id": batch_id,
        "kind": "bulk",
        "correlation_id": correlation,
        "template": batch.template,
        "title": batch.title,
        "held_secret": False,
        "month": clock.month_of(batch.created_at),
        "state": "queued",
        "created_at": batch.created_at,
        "due_at": due_at,
    }
    rows = [
        {**shared, **text._asdict(), "public_id": cost.message, "paid_from": paid_from}
        for text, cost, paid_from in zip(texts, costs, paid, strict=True)
    ]
    insert_many(Message, rows)
    tasks.add(
        *(
            NewTask(
                queue.LANE,
                cost.message,
                due_at,
                queue.MOST_ATTEMPTS,
                priority=queue.BULK,
                group_id=batch_id,
                organisation_id=organisation_id,
                correlation_id=correlation,
            )
            for cost in costs
        )
    )


def withdraw_waiting(batch_id: int) -> Sequence[str]:
    return tasks.withdraw(queue.LANE, Task.priority == queue.BULK, Task.group_id == batch_id)


@transaction()
def cancel(batch: Batch) -> Batch:
    """Texts already claimed run their course."""
    waiting = withdraw_waiting(batch.id)
    cancellable = or_(Batch.finished_at.is_(None), Batch.cancelled_at.is_not(None))
    cancelled = update(Batch).where(Batch.id == batch.id, cancellable)
    if not run(
        cancelled.values(cancelled_at=func.coalesce(Batch.cancelled_at, clock.now()))
    ).rowcount:
        raise Conflict("It is too late to cancel: no text is waiting.")
    states.apply(states.failures(waiting, *CANCELLED))
    return batch


@transaction()
def retry(acting: Acting, batch: Batch) -> Batch:
    """A new send to those that failed or were undelivered, and have had no second text."""
    missed = (
        Message.batch_id == batch.id,
        or_(is_counted_as("failed"), is_counted_as("undelivered")),
    )
    # Locked first, so that the next statement sees the successors of any racing retry or resend.
    locked = select(Message.id).where(*missed).order_by(Message.id).with_for_update(key_share=True)
    ids = run(locked).scalars().all()
    successor = aliased(Message)
    found = select(
        Message.recipient, Message.text, Message.segments, Message.reference, Message.public_id
    ).where(Message.id.in_(ids), ~select(successor).filter_by(resend_of=Message.public_id).exists())
    texts = []
    for row in run(found.order_by(Message.id)).all():
        with suppress(Invalid):  # its country is no longer allowed
            composing.number_for(acting.client, row.recipient)
            texts.append(BulkText(*row))
    if not texts:
        raise Conflict("Nobody is left to retry: no text has failed without being sent again.")
    if batch.template is None:
        acting.caller.require_finished_text()
    again = BulkDraft(texts, clock.now(), batch.template, batch.title, retry_of=batch.public_id)
    return accept(acting, again)
