"""The bad places that a send left out, kept so that a repeat or a later read can list them.

They are kept by cause, since ten thousand rows are usually bad in the same few ways.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from sqlalchemy import JSON, ForeignKey, select
from sqlalchemy.orm import Mapped, mapped_column

from nuntius.client.checks.texts import Skipped
from nuntius.database import Base, Id, db, insert_many
from nuntius.sms.bulk.batches import Batch

ByCause = Mapping[tuple[str, str], list[int]]  # positions, by field and cause


class SkippedRecipients(Base):
    """A table of its own, because the send's row is rewritten for every outcome."""

    __tablename__ = "skipped_recipients"

    id: Mapped[Id]
    batch_id: Mapped[int] = mapped_column(ForeignKey(Batch.id, ondelete="CASCADE"), index=True)
    field: Mapped[str]  # such as `values.pupil`; empty for the whole row
    cause: Mapped[str]
    positions: Mapped[list[int]] = mapped_column(JSON)


def by_cause(skipped: Iterable[Skipped]) -> ByCause:
    grouped = defaultdict(list)
    for position, place, cause in skipped:
        field = place.removeprefix(f"recipients.{position}").removeprefix(".")
        grouped[field, cause].append(position)
    return grouped


def keep(batch: Batch, grouped: ByCause) -> None:
    rows = [
        {"batch_id": batch.id, "field": field, "cause": cause, "positions": positions}
        for (field, cause), positions in grouped.items()
    ]
    insert_many(SkippedRecipients, rows)


def kept_for(batch: Batch) -> ByCause:
    query = select(SkippedRecipients).filter_by(batch_id=batch.id).order_by(SkippedRecipients.id)
    return {(each.field, each.cause): each.positions for each in db.session.scalars(query)}


def places_of(grouped: ByCause) -> list[Skipped]:
    """In the order of the caller's list."""
    return sorted(
        Skipped(position, f"recipients.{position}{field and '.'}{field}", cause)
        for (field, cause), positions in grouped.items()
        for position in positions
    )
