"""Texts that an organisation's bulk sends have just sent, or are about to."""

from collections.abc import Collection
from datetime import timedelta
from typing import Literal

from sqlalchemy import bindparam, or_, select

from nuntius import clock
from nuntius.database import Prepared, among
from nuntius.sms.bulk.batches import Batch
from nuntius.sms.messages import Message

WITHIN = timedelta(days=1)

_RECENT_SENDS = select(Batch.id).where(
    Batch.organisation_id == bindparam("organisation_id"),
    or_(Batch.finished_at.is_(None), Batch.finished_at > bindparam("since")),
)
# A text that was cancelled, failed, was not delivered or was only logged has reached nobody.
_MAY_ARRIVE = Prepared(
    select(Message.recipient, Message.text, Message.state).where(
        Message.batch_id.in_(_RECENT_SENDS),
        Message.state != "failed",
        Message.state != "undelivered",
        ~Message.logged,
        among(Message.recipient, "numbers"),
    )
)


def to(
    organisation_id: int, numbers: Collection[str]
) -> dict[tuple[str, str], Literal["sent", "waiting"]]:
    """The state of each recent text to these numbers, keyed by number and wording."""
    since = clock.now() - WITHIN
    found = _MAY_ARRIVE.run(
        {"organisation_id": organisation_id, "since": since, "numbers": list(numbers)}
    )
    return {
        (number, text): "waiting" if state == "queued" else "sent" for number, text, state in found
    }
