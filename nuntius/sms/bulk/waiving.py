"""Giving back the cost of a send's unknown texts.

They stay `unknown`, because `failed` would promise that they never left. A late report still
settles one, and then moves no money either way.
"""

from collections.abc import Sequence

from sqlalchemy import select

from nuntius.database import run, transaction
from nuntius.errors import Conflict
from nuntius.identity import audit
from nuntius.sms import second_tries, states
from nuntius.sms.bulk.batches import Batch
from nuntius.sms.messages import Message
from nuntius.sms.states import Change


def _can_be_waived(batch: Batch) -> dict[str, int]:
    """Credits by text. A resent text is left out, since its charge pays for its copy."""
    is_charged = Message.paid_from.is_not(None) & ~Message.waived
    unknown = select(Message.public_id, Message.credits).filter_by(batch_id=batch.id)
    found: dict[str, int] = dict(run(unknown.where(Message.state == "unknown", is_charged)).all())
    replaced = second_tries.replaced(found)
    return {text: credits for text, credits in found.items() if text not in replaced}


def costs(batch: Batch) -> Sequence[int]:
    """The cost in credits of each text that could be given back."""
    return list(_can_be_waived(batch).values())


@transaction()
def waive(batch: Batch, actor: str, *, at_most: int) -> int:
    """Returns how many credits went back, which is never more than staff agreed to."""
    second_tries.lock(Message.batch_id == batch.id, Message.state == "unknown")
    chosen = _can_be_waived(batch)
    if not chosen:
        raise Conflict("No unknown text is left to give back.")
    credits = sum(chosen.values())
    if credits > at_most:
        raise Conflict("There are more unknown texts than the page showed. Check, and try again.")
    states.apply([Change(text, None, waives=True) for text in chosen])
    given = {"texts": len(chosen), "credits": credits}
    audit.record(actor, "batch.given_back", batch.public_id, after=given)
    return credits
