"""Staff sending one text again."""

from typing import get_args

from sqlalchemy import select

from nuntius import clock
from nuntius.callers import client_of
from nuntius.credit import charging
from nuntius.credit.charging import TurnedDown
from nuntius.credit.ledger import Cost
from nuntius.database import db, insert_many, transaction
from nuntius.dispatch.channel import Stop
from nuntius.dispatch.delivery_hooks import DeliveryHooks
from nuntius.errors import Conflict, NotFound
from nuntius.identity import audit
from nuntius.ids import new_id
from nuntius.outbox import tasks
from nuntius.reasons import TurnedDownReason
from nuntius.sms import accepting, queue, second_tries
from nuntius.sms.bulk.batches import Batch
from nuntius.sms.messages import Message
from nuntius.sms.wording.templates import TemplateUsed

_COPIED = (
    *("organisation_id", "server_id", "product_id", "reference", "correlation_id", "leg_of"),
    *("recipient", "country", "title", "text", "held_secret", "segments"),
    *("purpose", "is_urgent", "number_id"),
    *TemplateUsed._fields,
)


def needs_an_admin(text: Message) -> str | None:
    """Why only an admin may resend the text, or None if any member of staff may."""
    if text.state != "failed":
        return "This text may have left, so only an admin can resend it."
    if _was_stopped(text):
        return "These words were stopped, so only an admin can resend them."
    return None


def _was_stopped(text: Message) -> bool:
    """Whether the text, its bulk send or the text that it copies was cancelled or paused."""
    if text.reason == "cancelled":
        return True
    if text.batch_id:
        batch = db.session.get_one(Batch, text.batch_id)
        return bool(batch.cancelled_at or batch.paused_at)
    original = db.session.scalar(select(Message).filter_by(public_id=text.resend_of or ""))
    return original is not None and _was_stopped(original)


def client_pays_for(text: Message) -> bool:
    """The company pays for a copy, unless that would get a text past its credit or its limit."""
    return text.reason in get_args(TurnedDownReason)


def check(text: Message, hooks: DeliveryHooks) -> None:
    """Raises Conflict, with the reason, unless the text could be sent again now."""
    if text.state not in {"failed", "undelivered", "unknown"}:
        raise Conflict(f"The text is {text.state}, so there is no need to send it again.")
    if text.leg_of and text.state == "failed" and not text.resend_of:
        raise Conflict("The text is part of a notification. Retry it from there.")
    if copy := _later_try(text):
        raise Conflict(f"The text has been sent again already, as {copy}.")
    client = client_of(text.organisation_id, text.product_id)
    original = second_tries.originals(Message.id == text.id)
    stops = second_tries.stops(original) or second_tries.refused_numbers(client, original)
    if stops:
        raise Conflict(stops[text.public_id].detail)
    stale = text.leg_of and hooks.check({text.leg_of: text.recipient}).get(text.leg_of)
    if isinstance(stale, Stop):
        raise Conflict(f"The text no longer holds. {stale.detail}")
    second_tries.check_client(client)
    if client_pays_for(text):
        month = clock.month_of(clock.now())
        cost = Cost(text.public_id, second_tries.price(client, text))
        if turned_down := charging.estimate(client, month, [cost]).turned_down:
            raise Conflict(turned_down.detail)


def _later_try(text: Message) -> str | None:
    """Its copy, or the text that a retry of its notification made."""
    later = select(Message.public_id).where(Message.id > text.id).limit(1)
    found = db.session.scalar(later.filter_by(resend_of=text.public_id))
    if found is None and text.leg_of and text.recipient:
        return db.session.scalar(later.filter_by(recipient=text.recipient, leg_of=text.leg_of))
    return found


@transaction()
def resend(
    public_id: str, actor: str, hooks: DeliveryHooks, *, may_arrive_twice: bool = False
) -> Message:
    """Returns the copy."""
    second_tries.lock(Message.public_id == public_id)
    original = db.session.scalar(select(Message).filter_by(public_id=public_id))
    if original is None:
        raise NotFound(f"There is no text {public_id}.")
    check(original, hooks)
    if original.state == "unknown" and not may_arrive_twice:
        raise Conflict("The text may have arrived. Confirm that it may arrive twice.")
    now, copy_id = clock.now(), new_id("msg")
    month, client = clock.month_of(now), client_of(original.organisation_id, original.product_id)
    credits = second_tries.price(client, original)
    row = {name: getattr(original, name) for name in _COPIED} | {
        "public_id": copy_id,
        "kind": "resend",
        "resend_of": public_id,
        "resent_by": actor,
        "credits": credits,
        "month": month,
        "state": "queued",
        "created_at": now,
        "due_at": now,
    }
    if client_pays_for(original):
        paid = charging.charge(client, month, [Cost(copy_id, credits)])
        if isinstance(paid, TurnedDown):
            raise Conflict(paid.detail)
        row |= {"kind": "single", "paid_from": paid[0]}
    insert_many(Message, [row])
    tasks.add(accepting.task_for(client, row, now + queue.LONGEST_WAIT))
    audit.record(actor, "text.resent", public_id, after={"copy": copy_id})
    return Message(**row)
