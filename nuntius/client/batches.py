"""Bulk sends."""

from collections.abc import Iterable
from datetime import date, datetime
from typing import Literal, NotRequired, TypedDict

from pydantic import Field

from .connection import Routes, at
from .emails import Kind
from .records import OneOf, Pages, Record, period
from .texts import FromTemplate, Text, TextState, Values, how_it_goes

BatchState = Literal["scheduled", "sending", "paused", "finished", "cancelled", "refused"]


class BatchRecipient(TypedDict):
    to: str
    values: NotRequired[Values]
    reference: NotRequired[str]


class Counts(Record):
    total: int
    queued: int
    sent: int
    delivered: int
    undelivered: int
    failed: int
    unknown: int
    cancelled: int


class SkippedPlace(Record):
    position: int
    place: str
    cause: str


class BatchSummary(FromTemplate):
    public_id: str
    state: OneOf[BatchState]
    reference: str | None = None
    skipped_count: int = 0
    reason: str | None
    detail: str | None
    duplicates: int
    counts: Counts
    retry_of: str | None
    left_out: dict[str, int] = Field(default_factory=dict)
    pause_reason: str | None = None
    created_at: datetime
    send_at: datetime
    leaves_at: datetime | None = None
    kind: OneOf[Kind] = "transactional"


class Batch(BatchSummary):
    skipped: list[SkippedPlace] = Field(default_factory=list)


class DryRun(Record):
    count: int
    duplicates: int
    skipped_count: int = 0
    skipped: list[SkippedPlace] = Field(default_factory=list)
    opted_out: int = 0
    leaves_at: datetime | None = None
    segments: int
    cost: int
    from_allowance: int
    from_credit: int
    allowance_left: int
    credit_left: int
    reason: str | None
    detail: str | None


class Batches(Routes):
    def send(
        self,
        recipients: Iterable[str | BatchRecipient],
        *,
        template: str | None = None,
        values: Values | None = None,
        text: str | None = None,
        title: str | None = None,
        send_at: datetime | None = None,
        kind: Kind | None = None,
        urgent: bool = False,
        replies: bool = False,
        reference: str | None = None,
        skip_invalid: bool = False,
        idempotency_key: str | None = None,
    ) -> Batch:
        """To as many as 10,000 people: all or none, unless `skip_invalid` leaves out the bad."""
        wording = {"template": template, "values": values, "text": text, "title": title}
        sending = how_it_goes(send_at, kind, urgent=urgent, replies=replies)
        sending |= {"reference": reference, "skip_invalid": skip_invalid or None}
        body = {"recipients": _listed(recipients), **wording, **sending}
        return Batch.model_validate(self._connection.send("notify/batch", body, idempotency_key))

    def dry_run(
        self,
        recipients: Iterable[str | BatchRecipient],
        *,
        template: str | None = None,
        values: Values | None = None,
        text: str | None = None,
        title: str | None = None,
        send_at: datetime | None = None,
        kind: Kind | None = None,
        urgent: bool = False,
        replies: bool = False,
        reference: str | None = None,
        skip_invalid: bool = False,
    ) -> DryRun:
        """What `send` would cost, given the same. Nothing is kept."""
        wording = {"template": template, "values": values, "text": text, "title": title}
        sending = how_it_goes(send_at, kind, urgent=urgent, replies=replies)
        sending |= {"reference": reference, "skip_invalid": skip_invalid or None}
        body = {"recipients": _listed(recipients), **wording, **sending, "dry_run": True}
        return DryRun.model_validate(self._connection.call("POST", "notify/batch", body=body))

    def get(self, public_id: str) -> Batch:
        return Batch.model_validate(self._connection.get(at("notify/batch/{}", public_id)))

    def list(
        self,
        *,
        state: BatchState | None = None,
        reference: str | None = None,
        since: date | None = None,
        until: date | None = None,
        cursor: str | None = None,
    ) -> Pages[BatchSummary]:
        """Newest first."""
        wanted = {"state": state, "reference": reference, **period(since, until), "cursor": cursor}
        return Pages(self._connection, BatchSummary, "notify/batch", **wanted)

    def texts(
        self,
        public_id: str,
        *,
        to: str | None = None,
        state: Literal[TextState, "cancelled"] | None = None,
        reference: str | None = None,
        since: date | None = None,
        until: date | None = None,
        cursor: str | None = None,
    ) -> Pages[Text]:
        """In the order they were given."""
        wanted = {"to": to, "state": state, "reference": reference, **period(since, until)}
        path = at("notify/batch/{}/message", public_id)
        return Pages(self._connection, Text, path, **wanted, cursor=cursor)

    def pause(self, public_id: str) -> Batch:
        """Texts that have not been handed over wait, for as long as it takes."""
        path = at("notify/batch/{}/pause", public_id)
        return Batch.model_validate(self._connection.call("POST", path))

    def resume(self, public_id: str) -> Batch:
        """Raises Conflict if it was cancelled, or if only staff can resume it."""
        path = at("notify/batch/{}/resume", public_id)
        return Batch.model_validate(self._connection.call("POST", path))

    def cancel(self, public_id: str) -> Batch:
        path = at("notify/batch/{}", public_id)
        return Batch.model_validate(self._connection.call("DELETE", path))

    def retry(self, public_id: str, *, idempotency_key: str | None = None) -> Batch:
        """A new send, charged as usual, to those that failed or were undelivered."""
        path = at("notify/batch/{}/retry", public_id)
        return Batch.model_validate(self._connection.send(path, None, idempotency_key))

    def finish(self, public_id: str, *, idempotency_key: str | None = None) -> Batch:
        """A new send, charged as usual, to those whom cancelling this one left unreached."""
        path = at("notify/batch/{}/finish", public_id)
        return Batch.model_validate(self._connection.send(path, None, idempotency_key))


def _listed(recipients: Iterable[str | BatchRecipient]) -> list[BatchRecipient]:
    several = [recipients] if isinstance(recipients, str) else recipients
    return [{"to": each} if isinstance(each, str) else each for each in several]
