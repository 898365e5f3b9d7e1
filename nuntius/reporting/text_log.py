"""Finding texts, whoever sent them, and all that is known of one."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from sqlalchemy import ColumnElement, and_, false, or_, select, union_all

from nuntius import clock
from nuntius.content import numbers
from nuntius.credit.ledger import LedgerLine
from nuntius.database import db, run
from nuntius.errors import NotFound
from nuntius.identity import organisations
from nuntius.outbox import parking
from nuntius.outbox.tasks import Task
from nuntius.paging import Page, page_of
from nuntius.reporting import text_counts
from nuntius.reporting.bulk_log import REPORTS_WATCHED_FOR, STARTS_SOON
from nuntius.reporting.indexes import is_in
from nuntius.reporting.origins import Origin, origin_of
from nuntius.reporting.scope import Scope
from nuntius.sms import queue
from nuntius.sms.bulk.batches import Batch
from nuntius.sms.messages import IS_PAST_THE_QUEUE, Message, ShownAs, is_shown_as
from nuntius.sms.reports import parts
from nuntius.sms.reports.parts import Part
from nuntius.sms.reports.receiving import KeptReport


class TextLog:
    """The texts in a scope, newest first."""

    def __init__(self, scope: Scope) -> None:
        self._scope, self._is_few = scope, bool(scope.term or scope.batch_id)
        self._spans = (
            text_counts.spans_of(and_(*_conditions(scope, by_client=not self._is_few)))
            if self._is_few or scope.is_test  # the stored totals cannot answer these
            else text_counts.spans_within(scope)
        )

    @property
    def counts(self) -> Counter[str]:
        return Counter({outcome: span.texts for outcome, span in self._spans.items()})

    def page(self, outcome: ShownAs | None, cursor: str | None) -> Page[Message]:
        is_common = outcome in (None, "delivered", "logged")
        by_client = not self._is_few and (is_common or self._scope.is_test)
        query = select(Message).where(*_conditions(self._scope, by_client=by_client))
        if outcome:
            query = query.where(is_shown_as(outcome))
        if not self._is_few:
            query = query.where(*self._near(outcome, is_first_page=cursor is None))
        return page_of(query, Message.id, cursor, newest_first=True)

    def _near(self, outcome: ShownAs | None, *, is_first_page: bool) -> list[ColumnElement[bool]]:
        """Where to look, so that a rare outcome or an old day does not read the whole table."""
        spans = [span for name, span in self._spans.items() if outcome in (None, name)]
        if not spans:
            return [false()]
        if outcome == "queued" or outcome == "unknown":  # their indexes are not in order of ID
            return [Message.id.in_(select(Message.id).where(is_in(outcome)).correlate(None))]
        near = [Message.id >= min(span.first_id for span in spans)]
        if is_first_page:  # given this and a cursor, SQLite would start every page from here
            near.append(Message.id <= max(span.last_id for span in spans))
        if outcome and outcome != "logged":
            near.append(is_in("failed" if outcome == "cancelled" else outcome))
        return near


def _conditions(scope: Scope, *, by_client: bool) -> list[ColumnElement[bool]]:
    conditions = scope.on_its_days(Message.created_at)
    conditions.append(scope.whose(Message.organisation_id, by_index=by_client))
    if scope.term:
        conditions.append(_matches(scope.term))
    if scope.batch_id:
        conditions.append(Message.batch_id == scope.batch_id)
    if scope.batch_id and scope.reason:
        conditions.append(Message.reason == scope.reason)
    return conditions


def _matches(term: str) -> ColumnElement[bool]:
    marks = [Message.correlation_id == term]
    with suppress(numbers.BadNumber):
        readings = numbers.readings(term, organisations.countries())
        marks += [Message.recipient == number for number in readings]
    ways = (
        *(column == term for column in (Message.public_id, Message.reference, Message.provider_id)),
        *(and_(mark, IS_PAST_THE_QUEUE) for mark in marks),
        and_(is_in("queued"), or_(*marks)),
    )
    found = union_all(*(select(Message.id).where(way).correlate(None) for way in ways))
    return Message.id.in_(found)


@dataclass(frozen=True)
class Story:
    text: Message
    origin: Origin
    batch: Batch | None
    lines: dict[str, LedgerLine]  # by kind
    waiting: Task | None
    reports: Sequence[KeptReport | Part]
    successor: Message | None

    @property
    def is_reported_in_parts(self) -> bool:
        return self.text.segments > 1 and any(isinstance(it, Part) for it in self.reports)

    @property
    def is_worth_watching(self) -> bool:
        """Whether the text, or its copy, is about to leave or to be reported on."""
        text, now = self.successor or self.text, clock.now()
        if text.state == "queued":
            is_paused = self.batch is not None and self.batch.paused_at is not None
            leaves_at = text.held_until or text.due_at
            return not (is_paused or self.is_held) and leaves_at < now + STARTS_SOON
        return text.state == "sent" and now < (text.handed_at or now) + REPORTS_WATCHED_FOR

    @property
    def is_held(self) -> bool:
        return self.waiting is not None and self.waiting.run_at == parking.NEVER


def find(public_id: str) -> Message:
    if text := db.session.scalar(select(Message).filter_by(public_id=public_id)):
        return text
    raise NotFound("There is no such text.")


def recipients_of(public_ids: Sequence[str]) -> dict[str, str]:
    query = select(Message.public_id, Message.recipient).where(Message.public_id.in_(public_ids))
    return dict(run(query).all())


def story_of(text: Message) -> Story:
    lines = db.session.scalars(select(LedgerLine).filter_by(message=text.public_id))
    reports = select(KeptReport).filter_by(
        provider_id=text.provider_id or "", provider=text.provider, believed=True
    )
    return Story(
        text,
        origin_of(text),
        db.session.get(Batch, text.batch_id) if text.batch_id else None,
        {line.kind: line for line in lines},
        db.session.scalar(select(Task).filter_by(subject=text.public_id, lane=queue.LANE)),
        parts.reported(text.public_id) or db.session.scalars(reports.order_by(KeptReport.id)).all(),
        db.session.scalar(select(Message).filter_by(resend_of=text.public_id)),
    )
