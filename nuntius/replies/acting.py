"""What is done about a reply, in the transaction that stores it. It is the same on each channel."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import func, select

from nuntius.blocklist import opt_outs
from nuntius.blocklist.entries import Block
from nuntius.database import run
from nuntius.dispatch.accounts import EVERY_PRODUCT
from nuntius.identity.products import NO_PRODUCT
from nuntius.identity.servers import Server
from nuntius.notifications.owners import Owner
from nuntius.notifications.records import Delivery, Notification
from nuntius.reminders import answers
from nuntius.reminders.appointments import TOPIC
from nuntius.replies import choices
from nuntius.replies.keywords import Keyword, Sense
from nuntius.replies.records import KeptReply
from nuntius.replies.threads import Sent, Thread
from nuntius.webhooks import events


@dataclass(frozen=True)
class Context:
    """What a reply's channel knows of it."""

    written_at: datetime
    thread: Thread
    owner: Owner | None
    answers: Sent | None
    keyword: Keyword | None
    taken_as: Literal["stop", "start"] | None = None  # by the provider
    is_a_button: bool = False


def act_on(reply: KeptReply, context: Context) -> list[int]:
    """Returns the organisations that the person has newly opted out of."""
    about = [context.answers] if context.owner else context.thread.may_answer()
    sense, stopped = sense_of(context.keyword, about, is_a_button=context.is_a_button), []
    if sense in ("yes", "no"):
        _answer(reply, context, "confirmed" if sense == "yes" else "cancelled")
    # A provider may treat CANCEL or YES as STOP or START. The reply then has both meanings.
    wish = context.taken_as or sense
    if wish in ("stop", "start") and reply.sender.startswith("+"):
        is_latest = choices.is_latest(reply.sender, reply.place, "all", context.written_at)
        if is_latest and wish == "stop":
            stopped = stop(reply, context.thread.organisations())
        elif is_latest:
            _start(reply, context, is_typed=sense == "start")
    if context.owner:
        give(reply, context.owner, context.answers)
    reply.needs_staff = not (context.owner or reply.meaning)
    return stopped


def sense_of(
    keyword: Keyword | None, may_answer: Iterable[Sent | None], *, is_a_button: bool = False
) -> Sense | None:
    """CANCEL is "no" if it may be about an appointment, and otherwise "stop"."""
    if not keyword or keyword.sense != "cancel":
        return keyword.sense if keyword else None
    return "no" if is_a_button or any(map(_is_about_an_appointment, may_answer)) else "stop"


def give(reply: KeptReply, owner: Owner, answered: Sent | None) -> None:
    """From here on, that product's servers can read it. They are told so."""
    reply.organisation_id, reply.product_id = owner
    reply.needs_staff = False
    if answered:
        reply.message, reply.delivery_id = answered.public_id, answered.delivery_id
    data = {"reply": reply.public_id, "message": reply.message}
    is_theirs = func.coalesce(Server.product_id, NO_PRODUCT) == owner.product_id
    only = [] if owner.product_id == EVERY_PRODUCT else [is_theirs]
    events.tell_products([events.Event("message.received", owner.organisation_id, data)], *only)


def _is_about_an_appointment(sent: Sent | None) -> bool:
    if not (sent and sent.delivery_id):
        return False
    topic = select(Notification.topic).join(Delivery, Delivery.notification_id == Notification.id)
    return run(topic.where(Delivery.id == sent.delivery_id)).scalar() == TOPIC


def _answer(reply: KeptReply, context: Context, choice: Literal["confirmed", "cancelled"]) -> None:
    sent = context.answers
    if not (sent and sent.delivery_id and sent.may_have_arrived):
        return
    if not choices.is_latest(reply.sender, reply.place, sent.public_id, context.written_at):
        return
    source: Literal["reply", "button"] = "button" if context.is_a_button else "reply"
    if answers.answer_to_delivery(sent.delivery_id, choice, source):
        reply.meaning = choice


def stop(reply: KeptReply, organisation_ids: Collection[int]) -> list[int]:
    """Opt the sender out. Returns the organisations for which the opt-out is new."""
    if organisation_ids:
        reply.meaning = "stop"
    whom = (reply.channel, reply.sender)
    return [
        organisation_id
        for organisation_id in sorted(organisation_ids)
        if opt_outs.add_own(organisation_id, *whom, "all", "reply", heard_at=reply.place)
    ]


def _start(reply: KeptReply, context: Context, *, is_typed: bool) -> None:
    """Undo a STOP of any age.

    Other opt-outs are undone only by a typed START that is clearly meant for one organisation.
    """
    heard_here = select(Block.organisation_id).filter_by(
        address=reply.sender, channel=reply.channel, heard_at=reply.place
    )
    lately = context.thread.organisations()
    plainly = {context.owner.organisation_id} if context.owner else lately
    concerned = {*filter(None, run(heard_here).scalars()), *lately}
    is_a_stop = (Block.stops == "all", Block.source.in_(["reply", "provider"]))
    for each in sorted(concerned):
        only = () if is_typed and plainly == {each} else is_a_stop
        opt_outs.undo_own(each, reply.channel, reply.sender, *only)
    if concerned:
        reply.meaning = reply.meaning or "start"
