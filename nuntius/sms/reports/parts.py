"""A text that goes over a session has an ID and a receipt for each part.

The answer and the receipt write the same row, in either order, and whichever comes second settles
the text. An SMSC may use an ID again, so the row belongs to the text that was given it last.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Mapped, mapped_column

from nuntius import clock
from nuntius.content import numbers
from nuntius.database import Base, Prepared, among, bindparams, db, upsert
from nuntius.dispatch import channel
from nuntius.providers.sms.contract import Outcome, Report
from nuntius.sms import locked_texts
from nuntius.sms.messages import Message, State
from nuntius.sms.reports import receiving
from nuntius.sms.states import Change


class Part(Base):
    __tablename__ = "sms_parts"

    provider: Mapped[str] = mapped_column(primary_key=True)
    provider_id: Mapped[str] = mapped_column(primary_key=True)
    message: Mapped[str] = mapped_column(index=True)  # the text's public ID
    # From its latest receipt, or the first that gave an outcome.
    word: Mapped[str | None]
    outcome: Mapped[Outcome | None]
    expired: Mapped[bool | None]
    error_code: Mapped[str | None]
    received_at: Mapped[datetime | None]


_KEY = ("provider", "provider_id")
_RECEIPT = ("word", "outcome", "expired", "error_code", "received_at")
_NO_RECEIPT = dict.fromkeys(_RECEIPT)

_NEW = upsert(Part).values(bindparams(*_KEY, "message", *_RECEIPT))
_IS_NEWS = (Part.message != _NEW.excluded.message) | (
    Part.outcome.is_(None) & _NEW.excluded.word.is_not(None)
)
_WRITE = Prepared(
    _NEW.on_conflict_do_update(
        index_elements=_KEY,
        set_={name: _NEW.excluded[name] for name in ("message", *_RECEIPT)},
        where=_IS_NEWS,
    )
)
_WITH_IDS = Prepared(
    select(Part.provider_id, Part.message).where(
        Part.provider == bindparam("provider"), among(Part.provider_id, "ids")
    )
)
_RECIPIENTS = Prepared(
    select(Message.public_id, Message.recipient).where(among(Message.public_id, "messages"))
)
_LOCK_TEXTS = locked_texts.locking("public_id", "segments", "state")
_SETTLED = Prepared(
    select(Part.message, Part.provider_id, Part.word, Part.outcome, Part.expired, Part.error_code)
    .where(among(Part.message, "messages"), Part.outcome.is_not(None))
    .order_by(Part.received_at)
)


def texts_for(account: str, receipts: Sequence[Report]) -> list[str | None]:
    """The public ID of each receipt's text. If a receipt names a number, that must match too."""
    unnamed = [it.provider_id for it in receipts if not it.reference]
    by_id = dict(_WITH_IDS.run({"provider": account, "ids": unnamed})) if unnamed else {}
    texts = [it.reference or by_id.get(it.provider_id) for it in receipts]
    named = [text for text in texts if text]
    sent_to = dict(_RECIPIENTS.run({"messages": named})) if named else {}
    return [
        text if text in sent_to and _may_be_to(sent_to[text], receipt) else None
        for text, receipt in zip(texts, receipts, strict=True)
    ]


def _may_be_to(recipient: str, receipt: Report) -> bool:
    is_unsaid = not (recipient and receipt.to)  # the recipient may have been erased
    return is_unsaid or numbers.ending(recipient) == numbers.ending(receipt.to or "")


def reported(message: str) -> Sequence[Part]:
    with_a_receipt = select(Part).where(Part.message == message, Part.word.is_not(None))
    return db.session.scalars(with_a_receipt.order_by(Part.received_at)).all()


def note_answers(outcomes: Sequence[channel.Outcome]) -> list[Change]:
    """Returns what early receipts have decided. Apply it after the outcomes, and with them."""
    rows = [
        {"provider": it.hand_over.account, "provider_id": id_, "message": it.subject, **_NO_RECEIPT}
        for it in outcomes
        if it.answer and it.hand_over
        for id_ in it.answer.part_ids
    ]
    # A text whose dispatcher died has no answer, but its receipts may have been stored.
    if not rows and all(it.answer or it.state != "unknown" for it in outcomes):
        return []
    _write(rows)
    return _decided({text: segments for text, segments, _ in _lock(it.subject for it in outcomes)})


def note_receipts(account: str, receipts: Sequence[tuple[str, Report]]) -> list[Change]:
    """Each is given with its text's public ID. Returns what they decide, for `states.apply`."""
    now = clock.now()
    rows = [
        vars(receipt) | {"provider": account, "message": message, "received_at": now}
        for message, receipt in receipts
    ]
    if not rows:
        return []
    _write(rows)
    texts = _lock(message for message, _ in receipts)
    return _decided({text: segments for text, segments, state in texts if state != "queued"})


def _write(rows: Sequence[dict[str, object]]) -> None:
    _WRITE.run_each(sorted(rows, key=lambda row: str(row["provider_id"])))


def _lock(messages: Iterable[str]) -> list[tuple[str, int, State]]:
    """Lock texts before reading their parts, or two writers could each miss the other's part."""
    return _LOCK_TEXTS.run({"messages": list(messages)})


def _decided(segments: Mapping[str, int]) -> list[Change]:
    settled = defaultdict(list)
    for message, *receipt in _SETTLED.run({"messages": list(segments)}):
        settled[message].append(Report(*receipt))
    return [
        receiving.change_for(message, deciding)
        for message, receipts in settled.items()
        if (deciding := _deciding(receipts, segments[message]))
    ]


def _deciding(receipts: Sequence[Report], segments: int) -> Report | None:
    """One part that did not arrive spoils the text, which is delivered only when all are."""
    spoilt = next((it for it in receipts if it.outcome != "delivered"), None)
    return spoilt or (receipts[-1] if len(receipts) >= segments else None)
