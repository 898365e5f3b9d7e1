"""Bulk sends: checking them, charging all or nothing, and cancelling."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import func, or_, select, update

from nuntius import clock
from nuntius.callers import Acting, Client
from nuntius.credit import charging
from nuntius.credit.charging import Estimate, PaidFrom, TurnedDown
from nuntius.credit.ledger import Cost
from nuntius.database import db, insert_many, run, transaction
from nuntius.errors import Conflict, Invalid, Problems
from nuntius.identity import audit
from nuntius.identity.products import NO_PRODUCT
from nuntius.ids import new_id
from nuntius.logs import correlation_id
from nuntius.outbox import tasks
from nuntius.outbox.lines import BULK, Line
from nuntius.outbox.tasks import NewTask, Task
from nuntius.sms import queue, states
from nuntius.sms.bulk import batches
from nuntius.sms.bulk.batches import Batch
from nuntius.sms.destinations import prices, routes
from nuntius.sms.destinations.routes import Routes
from nuntius.sms.messages import Message
from nuntius.sms.pumping import countries
from nuntius.sms.requests import BatchRequest, WordingRequest
from nuntius.sms.wording import composing, links
from nuntius.sms.wording.composing import Author, ByStaff, Composer


class BulkText(NamedTuple):
    recipient: str
    country: str
    text: str
    segments: int
    credits: int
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
    countries: Mapping[str, int] = field(default_factory=dict)  # how many texts go to each
    left_out: Mapping[str, int] = field(default_factory=dict)  # of a follow-up, by reason
    company_paid: bool = False


class Drafter:
    """Finishes a send's texts one at a time, so that a caller can place each problem."""

    def __init__(self, author: Author, request: WordingRequest) -> None:
        self._client, self._request = author.client, request
        self._due_at = composing.check_sendable(author, request)
        self._composer = composer = Composer(author, request, fill_text=True)
        if composer.company_paid or composer.has_secret:
            kind = "is company-paid" if composer.company_paid else "has a secret"
            raise Invalid(("template", f"A template that {kind} cannot be sent in bulk."))
        assert composer.wording
        self.wording = composer.wording
        self._prices = prices.for_client(author.client)
        self._texts: dict[tuple[str, str], BulkText] = {}
        self._added = 0

    def add(
        self, to: str, values: Mapping[str, str], reference: str | None = None, place: str = ""
    ) -> BulkText:
        problems = Problems()
        with problems:
            number = composing.number_for(self._client, to, place)
        with problems:
            words = self._composer.words({**self._request.values, **values}, place)
        problems.refuse_any()
        size = (words.segments, self._prices.credits(number, words.segments))
        text = BulkText(number.e164, number.country, words.finished.skeleton, *size, reference)
        self._added += 1
        return self._texts.setdefault((text.recipient, text.text), text)

    def draft(self) -> BulkDraft:
        texts, request = list(self._texts.values()), self._request
        duplicates, links = self._added - len(texts), self._composer.links
        named = (request.template, request.title)
        by_country = Counter(text.country for text in texts)
        return BulkDraft(texts, self._due_at, *named, duplicates, links, countries=by_country)


def draft(author: Author, request: BatchRequest) -> BulkDraft:
    """The slow part, done before any lock is taken."""
    drafter, problems = Drafter(author, request), Problems()
    for index, each in enumerate(request.recipients):
        with problems:
            drafter.add(each.to, each.values, each.reference, f"recipients.{index}.")
    problems.refuse_any()
    return drafter.draft()


def estimate(client: Client, draft: BulkDraft) -> Estimate:
    return charging.estimate(client, clock.month_of(clock.now()), _costs(draft))


@transaction()
def accept(author: Author, draft: BulkDraft) -> Batch:
    """Keep and charge every text, or keep only a refused send."""
    now, public_id = clock.now(), new_id("bat")
    costs = _costs(draft, public_id)
    batch = Batch(
        public_id=public_id,
        organisation_id=author.client.id,
        server_id=author.caller.server_id if isinstance(author, Acting) else None,
        product_id=author.client.product_id,
        template=draft.template,
        title=draft.title,
        retry_of=draft.retry_of,
        duplicates=draft.duplicates,
        left_out=dict(draft.left_out),
        created_at=now,
        due_at=max(draft.due_at, now),
        **dict.fromkeys(("total", *batches.COUNTS), 0),
    )
    month, free = clock.month_of(now), [None] * len(costs)
    paid = free if draft.company_paid else charging.charge(author.client, month, costs)
    db.session.add(batch)
    if isinstance(paid, TurnedDown):
        batch.reason, batch.detail = paid.reason, paid.detail
        batch.finished_at = batch.settled_at = now
        return batch
    batch.total = batch.queued = len(costs)
    db.session.flush()
    countries.count(author.client, draft.countries)
    links.keep(author.client.id, draft.links)
    _keep_texts(batch, draft, costs, paid)
    _enqueue(batch, draft, costs, routes.of_edition(author.client.edition))
    if isinstance(author, ByStaff):
        sent = {"client": author.client.public_id, "texts": batch.total, "retry_of": batch.retry_of}
        audit.record(author.actor, "batch.sent", batch.public_id, after=sent)
    return batch


def _costs(draft: BulkDraft, batch: str | None = None) -> list[Cost]:
    return [Cost(new_id("msg"), text.credits, batch) for text in draft.texts]


def _keep_texts(
    batch: Batch, draft: BulkDraft, costs: Sequence[Cost], paid: Sequence[PaidFrom | None]
) -> None:
    shared = {
        "organisation_id": batch.organisation_id,
        "server_id": batch.server_id,
        "product_id": batch.product_id,
        "batch_id": batch.id,
        "kind": "resend" if draft.company_paid else "bulk",
        "correlation_id": correlation_id(),
        "template": batch.template,
        "title": batch.title,
        "held_secret": False,
        "month": clock.month_of(batch.created_at),
        "state": "queued",
        "created_at": batch.created_at,
        "due_at": batch.due_at,
    }
    rows = [
        {**shared, **text._asdict(), "public_id": cost.message, "paid_from": paid_from}
        for text, cost, paid_from in zip(draft.texts, costs, paid, strict=True)
    ]
    insert_many(Message, rows)


def _enqueue(batch: Batch, draft: BulkDraft, costs: Sequence[Cost], current: Routes) -> None:
    line = Line(batch.organisation_id, batch.product_id or NO_PRODUCT, BULK, batch.id)
    lines = (current.line_for(line, text.recipient, text.country) for text in draft.texts)
    shared = (batch.due_at, batch.due_at + queue.LONGEST_WAIT, correlation_id())
    tasks.add(
        *(
            NewTask(queue.LANE, cost.message, its_line, *shared)
            for cost, its_line in zip(costs, lines, strict=True)
        )
    )


def _withdraw_waiting(batch_id: int) -> Sequence[str]:
    return tasks.withdraw(queue.LANE, Task.group_id == batch_id)


def end_those_cancelled() -> int:
    """A text that was in flight as its send was cancelled may have come back to wait."""
    unfinished = select(Batch.id).where(
        Batch.finished_at.is_(None), Batch.cancelled_at.is_not(None)
    )
    ended = 0
    for batch_id in run(unfinished).scalars().all():
        with transaction():
            waiting = _withdraw_waiting(batch_id)
            states.apply(states.failures(waiting, *queue.CANCELLED))
        ended += len(waiting)
    return ended


@transaction()
def cancel(batch: Batch, actor: str | None = None) -> Batch:
    """Texts already claimed run their course. Staff give their name, for the audit log."""
    waiting = _withdraw_waiting(batch.id)
    cancellable = or_(Batch.finished_at.is_(None), Batch.cancelled_at.is_not(None))
    since = func.coalesce(Batch.cancelled_at, clock.now())
    # Or a server could get round staff's pause by cancelling the send and finishing it.
    by_staff = Batch.stopped_by_staff | Batch.pause_reason.is_not(None) if actor is None else True
    cancelled = update(Batch).values(
        cancelled_at=since, stopped_by_staff=by_staff, paused_at=None, pause_reason=None
    )
    if not run(cancelled.where(Batch.id == batch.id, cancellable)).rowcount:
        raise Conflict("It is too late to cancel: no text is waiting.")
    states.apply(states.failures(waiting, *queue.CANCELLED))
    if actor and waiting:
        audit.record(actor, "batch.cancelled", batch.public_id, after={"texts": len(waiting)})
    return batch
