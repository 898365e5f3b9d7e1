"""Bulk sends."""

from datetime import datetime
from functools import partial

from flask import Response
from pydantic import Field

from nuntius.api.filters import PeriodFilter
from nuntius.api.idempotency import send_once
from nuntius.api.routing import KIB, respond, route
from nuntius.api.texts import LEAVES_AT, FromTemplate, Text, TextFilter, page_of_texts
from nuntius.api.views import TURNED_DOWN_FOR, Kept, Listed, PageOf, View
from nuntius.callers import Acting
from nuntius.client.checks.texts import BatchRequest
from nuntius.fields import MessageKind, Reference
from nuntius.reasons import LeftOutReason, TurnedDownReason
from nuntius.sms.bulk import batches, bulk_sends, follow_ups, pausing, skipped
from nuntius.sms.bulk.batches import BatchState
from nuntius.sms.bulk.follow_ups import Whom


class Counts(View):
    """The counts after `total` add up to it."""

    total: int
    queued: int
    sent: int
    delivered: int
    undelivered: int
    failed: int
    unknown: int
    cancelled: int


class SkippedPlace(View):
    position: int = Field(description="The recipient's place in `recipients`, counted from 0.")
    place: str = Field(description="As in a 422, such as `recipients.3.to`.")
    cause: str


class BatchSummary(FromTemplate, Kept):
    state: BatchState
    reason: Listed[TurnedDownReason | None] = Field(description=TURNED_DOWN_FOR)
    reference: str | None
    skipped_count: int = Field(description="Recipients that `skip_invalid` left out.")
    duplicates: int = Field(description="Recipients dropped for having the same number and words.")
    counts: Counts
    retry_of: str | None = Field(description="The send that this one retries or finishes.")
    left_out: Listed[dict[LeftOutReason, int]] = Field(
        description="Texts of that send left out of this, by reason."
    )
    pause_reason: str | None = Field(description="Set while only staff can resume it, to say why.")
    kind: MessageKind = Field(validation_alias="purpose")
    send_at: datetime = Field(validation_alias="due_at")
    leaves_at: datetime | None = Field(validation_alias="held_until", description=LEAVES_AT)


class Batch(BatchSummary):
    skipped: list[SkippedPlace] = Field(description="Every bad place in those recipients.")


class BatchFilter(PeriodFilter):
    state: BatchState | None = None
    reference: Reference | None = None


class DryRun(View):
    count: int = Field(description="The texts that would go.")
    duplicates: int
    skipped_count: int
    skipped: list[SkippedPlace]
    opted_out: int = Field(description="More texts, which would fail at no cost.")
    leaves_at: datetime | None = Field(description=LEAVES_AT)
    segments: int
    cost: int = Field(description="In credits. 0 if this organisation is not charged.")
    from_allowance: int
    from_credit: int
    allowance_left: int
    credit_left: int
    reason: TurnedDownReason | None = Field(
        description="Why the send would be refused, if it would."
    )
    detail: str | None


@route(
    "POST",
    "/notify/batch",
    {201: Batch, 200: DryRun},
    idempotent=True,
    most_bytes=8192 * KIB,
    keys="any",
)
def send_batch(acting: Acting, body: BatchRequest) -> Response:
    """Send to as many as 10,000 people: all or none, unless `skip_invalid` is set."""
    if body.dry_run:
        return respond(_dry_run(acting, body), 200)
    return send_once(
        acting,
        body,
        draft=lambda: bulk_sends.draft(acting, body),
        keep=lambda draft: BatchSummary.model_validate(bulk_sends.accept(acting, draft)),
        find=lambda public_id: BatchSummary.model_validate(batches.find(acting, public_id)),
        then=partial(_in_full, acting),
    )


def _in_full(acting: Acting, found: Kept | batches.Batch) -> Batch:
    """Call it outside any transaction, as there may be thousands of bad places."""
    summary = BatchSummary.model_validate(found)
    kept = (
        skipped.kept_for(batches.find(acting, summary.public_id)) if summary.skipped_count else {}
    )
    return Batch.model_construct(**dict(summary), skipped=_places(kept))


def _places(grouped: skipped.ByCause) -> list[SkippedPlace]:
    return [SkippedPlace(**each._asdict()) for each in skipped.places_of(grouped)]


def _dry_run(acting: Acting, body: BatchRequest) -> DryRun:
    draft = bulk_sends.draft(acting, body)
    estimate = bulk_sends.estimate(acting.client, draft)
    refusal, hold = estimate.turned_down, draft.hold(acting.client)
    return DryRun(
        count=len(draft.texts),
        duplicates=draft.duplicates,
        skipped_count=draft.skipped_count,
        skipped=_places(draft.skipped),
        opted_out=len(draft.opted_out),
        leaves_at=hold.until if hold else None,
        segments=sum(text.segments for text in draft.texts),
        cost=estimate.from_allowance + estimate.from_credit,
        from_allowance=estimate.from_allowance,
        from_credit=estimate.from_credit,
        allowance_left=estimate.allowance_left,
        credit_left=estimate.credit_left,
        reason=refusal.reason if refusal else None,
        detail=refusal.detail if refusal else None,
    )


@route("GET", "/notify/batch", {200: PageOf[BatchSummary]})
def list_batches(acting: Acting, query: BatchFilter) -> PageOf[BatchSummary]:
    """List or search this server's bulk sends, newest first."""
    period = query.period(acting.client)
    page = batches.page(acting, query.cursor, period, state=query.state, reference=query.reference)
    return PageOf[BatchSummary].model_validate(page)


@route("GET", "/notify/batch/<id:public_id>", {200: Batch})
def read_batch(acting: Acting, public_id: str) -> Batch:
    """Read a bulk send and its counts."""
    return _in_full(acting, batches.find(acting, public_id))


@route("GET", "/notify/batch/<id:public_id>/message", {200: PageOf[Text]})
def list_batch_texts(acting: Acting, public_id: str, query: TextFilter) -> PageOf[Text]:
    """List a bulk send's texts, in the order they were given."""
    return page_of_texts(acting, query, batches.find(acting, public_id))


@route("POST", "/notify/batch/<id:public_id>/pause", {200: Batch}, keys="any")
def pause_batch(acting: Acting, public_id: str) -> Batch:
    """Hold every text that has not been handed over, until the send is resumed or cancelled."""
    return _in_full(acting, pausing.pause(batches.find(acting, public_id)))


@route("POST", "/notify/batch/<id:public_id>/resume", {200: Batch}, keys="any")
def resume_batch(acting: Acting, public_id: str) -> Batch:
    """Let a paused send go on: at once, or at its `send_at` if that is still to come."""
    return _in_full(acting, pausing.resume(batches.find(acting, public_id)))


@route("DELETE", "/notify/batch/<id:public_id>", {200: Batch}, keys="any")
def cancel_batch(acting: Acting, public_id: str) -> Batch:
    """Cancel every text that has not been handed over, and give back its cost."""
    return _in_full(acting, bulk_sends.cancel(batches.find(acting, public_id)))


@route("POST", "/notify/batch/<id:public_id>/retry", {201: Batch}, idempotent=True, keys="any")
def retry_batch(acting: Acting, public_id: str) -> Response:
    """Start a new send, charged as usual, to those that failed or were undelivered."""
    return _follow_up(acting, public_id, "missed")


@route("POST", "/notify/batch/<id:public_id>/finish", {201: Batch}, idempotent=True, keys="any")
def finish_batch(acting: Acting, public_id: str) -> Response:
    """Start a new send, charged as usual, to those whom cancelling this one left unreached."""
    return _follow_up(acting, public_id, "rest")


def _follow_up(acting: Acting, public_id: str, whom: Whom) -> Response:
    return send_once(
        acting,
        None,
        draft=lambda: follow_ups.plan(acting.client, batches.find(acting, public_id), whom),
        keep=lambda plan: BatchSummary.model_validate(follow_ups.send(acting, plan)),
        find=lambda follow_up: BatchSummary.model_validate(batches.find(acting, follow_up)),
        then=partial(_in_full, acting),
    )
