"""Texts by day, client, provider and outcome: exact, without reading them all.

An outcome is final, so timed work adds settled texts to stored totals. A count is those totals,
and the few texts that are still open or have settled since. No test's text is in the totals.
"""

from collections import Counter
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from typing import NamedTuple

from sqlalchemy import (
    ColumnElement,
    Date,
    and_,
    bindparam,
    case,
    func,
    select,
    text,
    true,
    union_all,
    update,
)
from sqlalchemy.orm import Mapped, mapped_column

from nuntius import clock
from nuntius.config import config
from nuntius.database import Base, Id, run, transaction
from nuntius.dispatch.logged import LOGGED
from nuntius.identity import twins
from nuntius.reporting.indexes import IS_QUEUED_SINGLY, is_in
from nuntius.reporting.scope import Scope, day_of_slot, slot_of
from nuntius.sms import providers
from nuntius.sms.bulk.batches import Batch
from nuntius.sms.messages import IS_LOGGED, Message, is_counted_as

COMMITTED_WITHIN = timedelta(minutes=1)  # of the time that a transaction writes in `settled_at`


class TextTotal(Base):
    __tablename__ = "text_totals"

    day: Mapped[date] = mapped_column(primary_key=True)
    provider: Mapped[str] = mapped_column(primary_key=True)  # empty if none was handed them
    outcome: Mapped[str] = mapped_column(primary_key=True)
    organisation_id: Mapped[int] = mapped_column(primary_key=True)
    texts: Mapped[int]
    segments: Mapped[int]
    first_id: Mapped[int]
    last_id: Mapped[int]


class Mark(Base):
    """One row. The totals hold every text that settled before it, and no other."""

    __tablename__ = "text_totals_mark"

    id: Mapped[Id]
    at: Mapped[datetime]


class Count(NamedTuple):
    day: date
    provider: str
    outcome: str
    texts: int
    segments: int
    first_id: int
    last_id: int


class Span(NamedTuple):
    texts: int
    first_id: int
    last_id: int


_OUTCOME = case((is_counted_as("cancelled"), "cancelled"), else_=Message.state).label("outcome")
_SHOWN_AS = case((IS_LOGGED, LOGGED), else_=_OUTCOME.element).label("outcome")


def within(scope: Scope) -> list[Count]:
    """Counts for the scope's client and days only. Several may share a day and an outcome."""
    mark, stored = _stored(scope)
    read = [count for _, count in _counted(_not_in_the_totals(scope, mark))]
    return stored + _queued_in_bulk(scope) + _as_shown(read)


def spans_within(scope: Scope) -> dict[str, Span]:
    """As `within`, but grouped only by outcome, which is far less work."""
    mark, stored = _stored(scope)
    spans = spans_of(*_not_in_the_totals(scope, mark))
    for count in stored + _queued_in_bulk(scope):
        texts, first, last = spans.get(count.outcome) or (0, count.first_id, count.last_id)
        spans[count.outcome] = Span(
            texts + count.texts, min(first, count.first_id), max(last, count.last_id)
        )
    return spans


def spans_of(*parts: ColumnElement[bool]) -> dict[str, Span]:
    """Reads every text that meets one of these conditions, which must not overlap."""
    texts = union_all(*(select(Message.id, _SHOWN_AS).where(part) for part in parts)).subquery().c
    query = select(texts.outcome, func.count(), func.min(texts.id), func.max(texts.id))
    return {outcome: Span(*figures) for outcome, *figures in run(query.group_by(texts.outcome))}


def _not_in_the_totals(scope: Scope, mark: datetime) -> list[ColumnElement[bool]]:
    # By the client's index, it would read all of the client's texts.
    whose = scope.whose(Message.organisation_id, by_index=False)
    parts = (Message.settled_at >= mark, IS_QUEUED_SINGLY, is_in("sent"), is_in("unknown"))
    return [and_(part, whose, *scope.on_its_days(Message.created_at)) for part in parts]


def _queued_in_bulk(scope: Scope) -> list[Count]:
    """Count queued bulk texts from each send's own counter. Their segments are not needed."""
    ids = (
        select(end(Message.id)).filter_by(batch_id=Batch.id).scalar_subquery()
        for end in (func.min, func.max)
    )
    query = select(Batch.created_at, Batch.queued, *ids).where(
        Batch.finished_at.is_(None), Batch.queued > 0, *scope.on_its_days(Batch.created_at)
    )
    query = query.where(scope.whose(Batch.organisation_id, by_index=False))
    return [
        Count(clock.day_of(at), "", "queued", texts, 0, first_id, last_id)
        for at, texts, first_id, last_id in run(query)
    ]


def by_outcome(counts: Iterable[Count]) -> Counter[str]:
    totals: Counter[str] = Counter()
    for count in counts:
        totals[count.outcome] += count.texts
    return totals


_ADD = text("""
    INSERT INTO text_totals
        (day, provider, outcome, organisation_id, texts, segments, first_id, last_id)
    VALUES (:day, :provider, :outcome, :organisation_id, :texts, :segments, :first_id, :last_id)
    ON CONFLICT (day, provider, outcome, organisation_id) DO UPDATE SET
        texts = text_totals.texts + excluded.texts,
        segments = text_totals.segments + excluded.segments,
        first_id = CASE WHEN excluded.first_id < text_totals.first_id
                   THEN excluded.first_id ELSE text_totals.first_id END,
        last_id = CASE WHEN excluded.last_id > text_totals.last_id
                  THEN excluded.last_id ELSE text_totals.last_id END
""").bindparams(bindparam("day", type_=Date))


def add_those_settled() -> None:
    """Of two runs at once, only the one that moves the mark adds anything."""
    since, until = run(select(Mark.at)).scalar_one(), clock.now() - COMMITTED_WITHIN
    settled = _counted([and_(Message.settled_at >= since, Message.settled_at < until)])
    if not settled:
        return
    # The mark moves past tests' texts too, or every count would go on reading them.
    live = [
        {"organisation_id": id_, **it._asdict()} for id_, it in settled if not twins.is_twin(id_)
    ]
    with transaction():
        if run(update(Mark).filter_by(at=since).values(at=until)).rowcount and live:
            run(_ADD, live)


def _stored(scope: Scope) -> tuple[datetime, list[Count]]:
    """Read the mark and the totals in one statement, so that they agree."""
    wanted = and_(
        TextTotal.day.between(scope.first_day or date.min, scope.last_day or date.max),
        TextTotal.organisation_id == scope.organisation_id if scope.organisation_id else true(),
    )
    keys = (TextTotal.day, TextTotal.provider, TextTotal.outcome)
    totals = (
        select(*keys, func.sum(TextTotal.texts), func.sum(TextTotal.segments))
        .add_columns(func.min(TextTotal.first_id), func.max(TextTotal.last_id))
        .where(wanted)
        .group_by(*keys)
        .subquery()
    )
    rows = run(select(Mark.at, totals).outerjoin_from(Mark, totals, true())).all()
    counts = (Count._make((*row[1:4], *map(int, row[4:]))) for row in rows if row.day)
    return rows[0].at, _as_shown(counts)


def _as_shown(counts: Iterable[Count]) -> list[Count]:
    logged = {(name, "delivered") for name in providers.names_of_logs()}
    return [
        it._replace(outcome=LOGGED) if (it.provider, it.outcome) in logged else it for it in counts
    ]


def _counted(parts: Iterable[ColumnElement[bool]]) -> list[tuple[int, Count]]:
    """Count the matching texts. Each count comes with its client's ID."""
    columns = (
        *(Message.id, Message.segments, Message.organisation_id, slot_of(Message.created_at)),
        func.coalesce(Message.provider, "").label("provider"),
        _OUTCOME,
    )
    texts = union_all(*(select(*columns).where(part) for part in parts)).subquery().c
    keys = (texts.organisation_id, texts.slot, texts.provider, texts.outcome)
    sums = (func.count(), func.sum(texts.segments), func.min(texts.id), func.max(texts.id))
    found, zone = run(select(*keys, *sums).group_by(*keys)).all(), config().timezone
    return [
        (organisation_id, Count(day_of_slot(slot, zone), provider, outcome, *map(int, figures)))
        for organisation_id, slot, provider, outcome, *figures in found
    ]
