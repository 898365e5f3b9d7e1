"""Texts as `states` holds them while it changes them: read under a lock, and written together."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, datetime
from operator import attrgetter
from typing import Any

from pydantic_core import to_json
from sqlalchemy import bindparam, func, literal_column, select, update

from nuntius.credit.charging import PaidFrom
from nuntius.database import Prepared, among, bindparams, db
from nuntius.reasons import Reason
from nuntius.sms.messages import Kind, Message, State


@dataclass(slots=True, repr=False)
class LockedText:
    id: int
    public_id: str
    organisation_id: int
    server_id: int | None
    product_id: int | None
    batch_id: int | None
    leg_of: int | None
    kind: Kind
    reference: str | None
    correlation_id: str | None
    recipient: str
    country: str
    segments: int
    credits: int
    month: str
    paid_from: PaidFrom | None
    # From here on, the columns that can change.
    state: State
    reason: Reason | None
    detail: str | None
    waived: bool
    provider: str | None
    provider_id: str | None
    logged: bool
    sender: str | None
    handed_at: datetime | None
    settled_at: datetime | None
    look_up_at: datetime | None
    used_on: date | None
    cost: int | None
    cost_currency: str | None
    cost_is_reported: bool
    booked_in: str | None
    lots: str | None


def locking(*columns: str) -> Prepared:
    """Reads these columns of the texts in `messages`, and locks them in the one safe order."""
    return Prepared(
        select(*(getattr(Message, name) for name in columns))
        .where(among(Message.public_id, "messages"))
        .order_by(Message.id)
        .with_for_update(key_share=True)
    )


_COLUMNS = list(LockedText.__dataclass_fields__)
_CHANGING = _COLUMNS[_COLUMNS.index("state") :]
_values_of = attrgetter(*_CHANGING)
_LOCK = locking(*_COLUMNS)
_UPDATE = update(Message).where(among(Message.id, "ids"))
_WRITE = Prepared(_UPDATE.values(bindparams(*_CHANGING)))
_MARK_SENT = Prepared(_UPDATE.values(state="sent"))
# For PostgreSQL, where an UPDATE for each text would take a sixth of the time spent on sending.
_CHANGED = func.json_populate_recordset(
    literal_column("CAST(NULL AS messages)"), bindparam("rows")
).table_valued("id", *_CHANGING, name="changed")
_WRITE_SEVERAL = Prepared(
    _UPDATE.where(Message.id == _CHANGED.c.id).values(
        {name: _CHANGED.c[name] for name in _CHANGING}
    )
)


def lock(public_ids: Collection[str]) -> dict[str, LockedText]:
    locked = (LockedText(*row) for row in _LOCK.run({"messages": list(public_ids)}))
    return {text.public_id: text for text in locked}


def mark_sent(texts: Collection[LockedText]) -> None:
    if texts:
        _MARK_SENT.run({"ids": [text.id for text in texts]})


def write(texts: Collection[LockedText]) -> None:
    """A cancelled bulk send is one statement, however many texts it has."""
    alike: defaultdict[tuple[object, ...], list[int]] = defaultdict(list)
    for text in texts:
        alike[_values_of(text)].append(text.id)
    rows: list[dict[str, Any]] = [
        dict(zip(_CHANGING, values, strict=True), ids=ids) for values, ids in alike.items()
    ]
    if len(rows) == len(texts) and db.engine.dialect.name == "postgresql":
        each = [row | {"id": row["ids"][0]} for row in rows]
        _WRITE_SEVERAL.run({"rows": to_json(each).decode(), "ids": [row["id"] for row in each]})
    else:
        _WRITE.run_each(rows)
