"""Finding texts, whoever sent them, and all that is known of one."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from sqlalchemy import ColumnElement, and_, false, or_, select, true, union_all

from nuntius.accounts.organisations import Organisation
from nuntius.credit.ledger import LedgerLine
from nuntius.database import db, run
from nuntius.errors import NotFound
from nuntius.outbox.tasks import Task
from nuntius.oversight import text_counts
from nuntius.oversight.indexes import IS_PAST_THE_QUEUE, is_in
from nuntius.oversight.origins import Origin, origin_of
from nuntius.oversight.scope import Scope
from nuntius.paging import Page, page_of
from nuntius.sms import queue
from nuntius.sms.batches import Batch
from nuntius.sms.messages import CountedAs, Message, is_counted_as
from nuntius.sms.reports import KeptReport
from nuntius.text import numbers


class TextLog:
    """The texts in a scope, newest first."""

    def __init__(self, scope: Scope) -> None:
        self._is_few = bool(scope.term or scope.batch_id)
        self._wanted = and_(true(), *_conditions(scope))
        self._counts = (
            text_counts.of_texts(self._wanted) if self._is_few else text_counts.within(scope)
        )

    @property
    def counts(self) -> Counter[str]:
        return text_counts.by_outcome(self._counts)

    def page(self, outcome: CountedAs | None, cursor: str | None) -> Page[Message]:
        query = select(Message).where(self._wanted, self._near(outcome))
        if outcome:
            query = query.where(is_counted_as(outcome))
        return page_of(query, Message.id, cursor, newest_first=True)

    def _near(self, outcome: CountedAs | None) -> ColumnElement[bool]:
        """Where to look, so that a rare outcome or an old day does not read the whole table."""
        counts = [count for count in self._counts if outcome in (None, count.outcome)]
        if not counts:
            return false()
        if self._is_few:
            return true()
        if outcome is None or outcome == "delivered":
            first, last = min(c.first_id for c in counts), max(c.last_id for c in counts)
            return Message.id.between(first, last)
        in_state = is_in("failed" if outcome == "cancelled" else outcome)
        return Message.id.in_(select(Message.id).where(in_state).correlate(None))


def _conditions(scope: Scope) -> list[ColumnElement[bool]]:
    conditions = scope.on_its_days(Message.created_at)
    if scope.term:
        conditions.append(_matches(scope.term))
    if scope.batch_id:
        conditions.append(Message.batch_id == scope.batch_id)
    if scope.batch_id and scope.reason:
        conditions.append(Message.reason == scope.reason)
    if scope.organisation_id:
        # In a bulk send, the sum keeps the planner on its index and off the client's.
        owner = Message.organisation_id + 0 if scope.batch_id else Message.organisation_id
        conditions.append(owner == scope.organisation_id)
    return conditions


def _matches(term: str) -> ColumnElement[bool]:
    marks = [Message.recipient == number for number in _readings(term)]
    marks.append(Message.correlation_id == term)
    ways = (
        *(column == term for column in (Message.public_id, Message.reference, Message.provider_id)),
        *(and_(mark, IS_PAST_THE_QUEUE) for mark in marks),
        and_(is_in("queued"), or_(*marks)),
    )
    found = union_all(*(select(Message.id).where(way).correlate(None) for way in ways))
    return Message.id.in_(found)


def _readings(term: str) -> set[str]:
    """A national form is read in every country that a client is in."""
    readings = set()
    for country in {None, *run(select(Organisation.country).distinct()).scalars()}:
        with suppress(numbers.BadNumber):
            readings.add(numbers.normalise(term, country).e164)
    return readings


@dataclass(frozen=True)
class Story:
    text: Message
    origin: Origin
    batch: Batch | None
    lines: dict[str, LedgerLine]  # by kind
    waiting: Task | None
    reports: Sequence[KeptReport]
    successor: Message | None


def find(public_id: str) -> Message:
    if text := db.session.scalar(select(Message).filter_by(public_id=public_id)):
        return text
    raise NotFound("There is no such text.")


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
        db.session.scalars(reports.order_by(KeptReport.id)).all(),
        db.session.scalar(select(Message).filter_by(resend_of=text.public_id)),
    )
