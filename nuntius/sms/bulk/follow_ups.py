"""A follow-up is a new send of an earlier one's texts, to some of its recipients."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Literal

from sqlalchemy import ColumnElement, and_, false, or_, select

from nuntius import clock
from nuntius.callers import Client
from nuntius.credit import charging
from nuntius.credit.charging import TurnedDown
from nuntius.credit.ledger import Cost
from nuntius.database import run, transaction
from nuntius.errors import Conflict
from nuntius.reasons import LeftOutReason
from nuntius.sms import second_tries
from nuntius.sms.bulk import bulk_sends
from nuntius.sms.bulk.batches import Batch
from nuntius.sms.bulk.bulk_sends import BulkDraft, BulkText
from nuntius.sms.messages import Message, is_counted_as
from nuntius.sms.second_tries import LeftOut, Original
from nuntius.sms.wording import composing
from nuntius.sms.wording.composing import Author, ByStaff

# "missed": the text failed or was undelivered. "rest": cancelling the send stopped it.
Whom = Literal["missed", "rest", "unknown"]


@dataclass(frozen=True, repr=False)
class Plan:
    batch: Batch
    whom: Whom
    texts: list[Original]
    left_out: Counter[LeftOut]

    def credits(self, client: Client) -> int:
        return sum(second_tries.price(client, text) for text in self.texts)

    @property
    def company_paid(self) -> bool:
        """A client pays for an unknown text once, however many tries it then takes."""
        return self.whom == "unknown" or any(text.kind == "resend" for text in self.texts)

    def without(self, stops: dict[str, LeftOut]) -> "Plan":
        texts = [text for text in self.texts if text.public_id not in stops]
        return replace(self, texts=texts, left_out=self.left_out + Counter(stops.values()))


def _is_among(batch: Batch, whom: Whom) -> ColumnElement[bool]:
    # A text that was cancelled singly, before its send was, is not part of "rest".
    with_the_send = Message.settled_at >= batch.cancelled_at if batch.cancelled_at else false()
    among = {
        "missed": or_(is_counted_as("failed"), is_counted_as("undelivered")),
        "rest": and_(is_counted_as("cancelled"), with_the_send),
        "unknown": is_counted_as("unknown"),
    }
    return and_(Message.batch_id == batch.id, among[whom])


def outline(batch: Batch, whom: Whom) -> Plan:
    """A plan that is quick to make, because it does not read each number again."""
    texts = second_tries.originals(_is_among(batch, whom))
    return Plan(batch, whom, texts, Counter()).without(second_tries.stops(texts))


def plan(client: Client, batch: Batch, whom: Whom) -> Plan:
    """The slow part, done before any lock is taken."""
    found = outline(batch, whom)
    return found.without(second_tries.refused_numbers(client, found.texts))


def check(author: Author, plan: Plan) -> None:
    """Raises a refusal unless the author may send it."""
    batch = plan.batch
    if batch.paused_at:
        raise Conflict("The send is paused. Resume it or cancel it first.")
    if plan.whom == "rest" and not batch.cancelled_at:
        raise Conflict("The send has not been cancelled, so it needs no finishing.")
    if isinstance(author, ByStaff):
        second_tries.check_client(author.client)
    elif batch.stopped_by_staff:
        raise Conflict("Staff stopped this send, so only staff can send its words again.")
    if batch.template is None:
        composing.require_own_wording(author)
    if not plan.texts:
        why = (f" {texts:,} left out: {stop.detail}" for stop, texts in plan.left_out.items())
        raise Conflict("Nobody is left to send to." + "".join(why))


def would_be_turned_down(client: Client, plan: Plan) -> TurnedDown | None:
    if plan.company_paid:
        return None
    costs = [Cost(text.public_id, second_tries.price(client, text)) for text in plan.texts]
    return charging.estimate(client, clock.month_of(clock.now()), costs).turned_down


@transaction()
def send(author: Author, planned: Plan) -> Batch:
    """Send the follow-up. Each text gets one copy, however often this is called."""
    batch, is_among = planned.batch, _is_among(planned.batch, planned.whom)
    second_tries.lock(is_among)
    is_planned = {text.public_id for text in planned.texts}
    still = [text for text in second_tries.originals(is_among) if text.public_id in is_planned]
    final = replace(planned, texts=still).without(second_tries.stops(still))
    check(author, final)
    left_out: Counter[LeftOutReason] = Counter()
    for stop, texts in final.left_out.items():
        left_out[stop.reason] += texts
    draft = BulkDraft(
        *(_copies(author.client, final), batch.due_at, batch.template_used, batch.title),
        *(batch.purpose, batch.is_urgent),
        retry_of=batch.public_id,
        reference=batch.reference,
        left_out=left_out,
        company_paid=final.company_paid,
    )
    return bulk_sends.accept(author, draft)


def _copies(client: Client, plan: Plan) -> list[BulkText]:
    credits = {text.public_id: second_tries.price(client, text) for text in plan.texts}
    copied = select(Message.public_id, Message.reference, Message.number_id).add_columns(
        Message.recipient, Message.country, Message.text, Message.segments
    )
    rows = run(copied.where(_is_among(plan.batch, plan.whom)).order_by(Message.id))
    return [
        BulkText(to, country, text, segments, credits[original], reference, original, number_id)
        for original, reference, number_id, to, country, text, segments in rows
        if original in credits
    ]
