"""Bulk sends: checking them, charging all or nothing, and cancelling."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import func, or_, select, update

from nuntius import clock
from nuntius.blocklist import preference_links
from nuntius.blocklist.entries import OPTED_OUT, Blocked
from nuntius.blocklist.preference_links import Holder
from nuntius.callers import Acting, Client
from nuntius.client.checks.texts import BatchRequest, WordingRequest, take_each
from nuntius.credit import charging
from nuntius.credit.charging import Estimate, PaidFrom, TurnedDown
from nuntius.credit.ledger import Cost
from nuntius.database import after_commit, db, run, transaction
from nuntius.database.alike_rows import insert_alike
from nuntius.database.transactions import checkpoint
from nuntius.dispatch.scheduling import CANCELLED
from nuntius.errors import Conflict, Invalid, Problems
from nuntius.fields import MessageKind
from nuntius.identity import audit
from nuntius.identity.products import NO_PRODUCT
from nuntius.ids import new_id, new_ids
from nuntius.logs import correlation_id
from nuntius.outbox import tasks
from nuntius.outbox.lines import BULK, Line
from nuntius.outbox.tasks import Hold, NewTask, Task
from nuntius.reasons import LeftOutReason
from nuntius.sms import queue, states
from nuntius.sms.bulk import batches, skipped
from nuntius.sms.bulk.batches import Batch
from nuntius.sms.bulk.skipped import ByCause
from nuntius.sms.destinations import prices, routes
from nuntius.sms.messages import Message
from nuntius.sms.pumping import countries
from nuntius.sms.senders import reply_numbers
from nuntius.sms.wording import composing, links
from nuntius.sms.wording.composing import Author, ByStaff, Composer
from nuntius.sms.wording.templates import TemplateUsed

_LARGE = 1000  # texts, which write about a megabyte


class BulkText(NamedTuple):
    recipient: str
    country: str
    text: str
    segments: int
    credits: int
    reference: str | None
    resend_of: str | None = None
    number_id: int | None = None


@dataclass(frozen=True)
class BulkDraft:
    texts: Sequence[BulkText]
    due_at: datetime
    template: TemplateUsed
    title: str | None
    purpose: MessageKind
    is_urgent: bool
    duplicates: int = 0
    links: Mapping[str, str] = field(default_factory=dict)
    retry_of: str | None = None
    link_holders: Collection[Holder] = ()
    opted_out: Sequence[BulkText] = ()  # kept as failed, and never charged
    left_out: Mapping[LeftOutReason, int] = field(default_factory=dict)  # of a follow-up
    company_paid: bool = False
    reference: str | None = None
    skipped: ByCause = field(default_factory=dict)
    skipped_count: int = 0

    def hold(self, client: Client) -> Hold | None:
        return composing.hold_for(client, max(self.due_at, clock.now()), is_urgent=self.is_urgent)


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
        self._numbers = reply_numbers.of_edition(author.client.edition)
        self._goes_from = self._numbers.open_to(author.client.id) if request.replies else []
        self._texts: dict[tuple[str, str], BulkText] = {}
        self._added = 0

    def add(
        self, to: str, values: Mapping[str, str], reference: str | None = None, place: str = ""
    ) -> BulkText:
        problems, number = Problems(), None
        with problems:
            number = composing.number_for(self._client, to, place)
        with problems:
            words = self._composer.words(number, {**self._request.values, **values}, place)
        problems.refuse_any()
        assert number
        size = (words.segments, self._prices.credits(number, words.segments))
        text = BulkText(number.e164, number.country, words.finished.skeleton, *size, reference)
        if self._goes_from:
            line = Line(self._client.id, priority=BULK)
            text = text._replace(number_id=self._numbers.nearest(self._goes_from, line, number).id)
        self._added += 1
        return self._texts.setdefault((text.recipient, text.text), text)

    def draft(self) -> BulkDraft:
        texts, request = list(self._texts.values()), self._request
        # A recipient who was left out must leave no link behind, as no erasure could find it.
        in_use = links.codes_in(text.text for text in texts) if self._composer.links else ()
        return BulkDraft(
            *(
                texts,
                self._due_at,
                self._composer.template,
                request.title,
                request.kind,
                request.urgent,
            ),
            duplicates=self._added - len(texts),
            links={code: url for code, url in self._composer.links.items() if code in in_use},
            link_holders=self._composer.link_holders,
        )


def draft(author: Author, request: BatchRequest) -> BulkDraft:
    """The slow part, done before any lock is taken."""
    drafter = Drafter(author, request)
    bad_places = take_each(
        request,
        drafter.wording.tokens,
        lambda each, place: drafter.add(each.to, each.values, each.reference, place),
    )
    return replace(
        _with_opted_out_apart(author.client, drafter.draft()),
        reference=request.reference,
        skipped=skipped.by_cause(bad_places),
        skipped_count=len({each.position for each in bad_places}),
    )


def _with_opted_out_apart(client: Client, draft: BulkDraft) -> BulkDraft:
    blocked = Blocked("sms", {text.recipient for text in draft.texts})
    going: list[BulkText] = []
    opted_out: list[BulkText] = []
    for text in draft.texts:
        has_left = blocked.has_opted_out(text.recipient, client.id, draft.purpose)
        (opted_out if has_left else going).append(text)
    return replace(draft, texts=going, opted_out=opted_out)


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
        **draft.template._asdict(),
        title=draft.title,
        purpose=draft.purpose,
        is_urgent=draft.is_urgent,
        retry_of=draft.retry_of,
        reference=draft.reference,
        duplicates=draft.duplicates,
        skipped_count=draft.skipped_count,
        left_out=dict(draft.left_out),
        created_at=now,
        due_at=max(draft.due_at, now),
        **dict.fromkeys(("total", *batches.COUNTS), 0),
    )
    month, free = clock.month_of(now), [None] * len(costs)
    paid = free if draft.company_paid else charging.charge(author.client, month, costs)
    db.session.add(batch)
    db.session.flush()
    skipped.keep(batch, draft.skipped)
    if isinstance(paid, TurnedDown):
        batch.reason, batch.detail = paid.reason, paid.detail
        batch.finished_at = batch.settled_at = now
        return batch
    batch.queued, batch.failed = len(costs), len(draft.opted_out)
    batch.total = batch.queued + batch.failed
    db.session.flush()
    if not draft.retry_of:
        countries.count(author.client, Counter(text.country for text in draft.texts))
    numbers = {text.recipient for text in draft.texts}
    preference_links.keep([it for it in draft.link_holders if it.phone in numbers])
    links.keep(author.client.id, draft.links)
    _keep_texts(batch, draft, costs, paid)
    _enqueue(author.client, batch, draft, costs)
    if batch.total >= _LARGE:
        after_commit(checkpoint)
    if not batch.queued:
        batches.end(batch)
    if isinstance(author, ByStaff):
        sent = {"client": author.client.public_id, "texts": batch.total, "retry_of": batch.retry_of}
        audit.record(author.actor, "batch.sent", batch.public_id, after=sent)
    return batch


def _costs(draft: BulkDraft, batch: str | None = None) -> list[Cost]:
    ids = new_ids("msg", len(draft.texts))
    return [Cost(id_, text.credits, batch) for id_, text in zip(ids, draft.texts, strict=True)]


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
        **draft.template._asdict(),
        "title": batch.title,
        "purpose": batch.purpose,
        "is_urgent": batch.is_urgent,
        "held_secret": False,
        "month": clock.month_of(batch.created_at),
        "state": "queued",
        "created_at": batch.created_at,
        "due_at": batch.due_at,
    }
    columns = (*BulkText._fields, "public_id", "paid_from")
    going = zip(draft.texts, costs, paid, strict=True)
    insert_alike(Message, shared, columns, [(*it, cost.message, by) for it, cost, by in going])
    failed = shared | {"state": "failed", **OPTED_OUT._asdict(), "settled_at": batch.created_at}
    insert_alike(Message, failed, columns, [(*it, new_id("msg"), None) for it in draft.opted_out])


def _enqueue(client: Client, batch: Batch, draft: BulkDraft, costs: Sequence[Cost]) -> None:
    current, hold = routes.of_edition(client.edition), draft.hold(client)
    line = Line(batch.organisation_id, batch.product_id or NO_PRODUCT, BULK, batch.id)
    by_line = defaultdict(list)
    for text, cost in zip(draft.texts, costs, strict=True):
        if text.number_id:
            by_line[line._replace(number_id=text.number_id)].append(cost.message)
        else:
            by_line[current.line_for(line, text.recipient, text.country)].append(cost.message)
    shared = (batch.due_at, batch.due_at + queue.LONGEST_WAIT, correlation_id())
    for its_line, subjects in by_line.items():
        tasks.add_alike(NewTask(queue.LANE, "", its_line, *shared, hold=hold), subjects)


def _withdraw_waiting(batch_id: int) -> Sequence[str]:
    return tasks.withdraw(queue.LANE, Task.group_id == batch_id)


def end_those_cancelled() -> int:
    """Cancel texts that were in flight as their send was cancelled, and have since been
    requeued."""
    unfinished = select(Batch.id).where(
        Batch.finished_at.is_(None), Batch.cancelled_at.is_not(None)
    )
    ended = 0
    for batch_id in run(unfinished).scalars().all():
        with transaction():
            waiting = _withdraw_waiting(batch_id)
            states.apply(states.failures(waiting, *CANCELLED))
        ended += len(waiting)
    return ended


@transaction()
def cancel(batch: Batch, actor: str | None = None) -> Batch:
    """Texts already claimed run their course. Staff give their name, for the audit log."""
    waiting = _withdraw_waiting(batch.id)
    cancellable = or_(Batch.finished_at.is_(None), Batch.cancelled_at.is_not(None))
    since = func.coalesce(Batch.cancelled_at, clock.now())
    # Cancelling a send that staff paused counts as their stop. Otherwise, a server could get round
    # the pause by cancelling the send and following it up.
    by_staff = Batch.stopped_by_staff | Batch.pause_reason.is_not(None) if actor is None else True
    cancelled = update(Batch).values(
        cancelled_at=since, stopped_by_staff=by_staff, paused_at=None, pause_reason=None
    )
    if not run(cancelled.where(Batch.id == batch.id, cancellable)).rowcount:
        raise Conflict("It is too late to cancel: no text is waiting.")
    states.apply(states.failures(waiting, *CANCELLED))
    if actor and waiting:
        audit.record(actor, "batch.cancelled", batch.public_id, after={"texts": len(waiting)})
    return batch
