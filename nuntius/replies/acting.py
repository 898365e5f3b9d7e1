"""What is done about a reply, in the transaction that stores it. It is the same on each channel."""

from collections.abc import Collection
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
from nuntius.replies.keywords import Keyword
from nuntius.replies.records import KeptReply
from nuntius.replies.threads import Sent
from nuntius.webhooks import events


@dataclass(frozen=True)
class Context:
    """What a reply's channel knows of it."""

    place: str  # our number, or the WhatsApp account
    written_at: datetime
    owner: Owner | None
    answers: Sent | None
    organisations: Collection[int]  # those that a STOP is meant for
    keyword: Keyword | None
    taken_as: Literal["stop", "start"] | None = None  # by the provider
    is_a_button: bool = False


def act_on(reply: KeptReply, context: Context) -> list[int]:
    """Returns the organisations that the person has newly opted out of."""
    sense, stopped = context.keyword.sense if context.keyword else None, []
    if sense == "cancel":
        sense = "no" if context.is_a_button or _is_about_an_appointment(context.answers) else "stop"
    if sense in ("yes", "no"):
        _answer(reply, context, "confirmed" if sense == "yes" else "cancelled")
    # A provider may have taken CANCEL or YES as its own keyword, and it has then meant both.
    wish = context.taken_as or sense
    if wish in ("stop", "start") and reply.sender.startswith("+"):
        is_latest = choices.is_latest(reply.sender, context.place, "all", context.written_at)
        if is_latest and wish == "stop":
            stopped = _stop(reply, context)
        elif is_latest:
            _start(reply, context, is_typed=sense == "start")
    if context.owner:
        give(reply, context.owner, context.answers)
    reply.needs_staff = not (context.owner or reply.meaning)
    return stopped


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
    if not choices.is_latest(reply.sender, context.place, sent.public_id, context.written_at):
        return
    source: Literal["reply", "button"] = "button" if context.is_a_button else "reply"
    if answers.answer_to_delivery(sent.delivery_id, choice, source):
        reply.meaning = choice


def _stop(reply: KeptReply, context: Context) -> list[int]:
    if context.organisations:
        reply.meaning = "stop"
    whom = (reply.channel, reply.sender)
    return [
        organisation_id
        for organisation_id in sorted(context.organisations)
        if opt_outs.add_own(organisation_id, *whom, "all", "reply", heard_at=context.place)
    ]


def _start(reply: KeptReply, context: Context, *, is_typed: bool) -> None:
    """It undoes a STOP however old. Lesser choices go only where it is plainly meant for them."""
    heard_here = select(Block.organisation_id).filter_by(
        address=reply.sender, channel=reply.channel, heard_at=context.place
    )
    meant_for = context.owner.organisation_id if context.owner and is_typed else None
    concerned = {*filter(None, run(heard_here).scalars()), *context.organisations}
    for each in sorted(concerned):
        opt_outs.undo_own(each, reply.channel, reply.sender, None if each == meant_for else "all")
    if concerned:
        reply.meaning = reply.meaning or "start"
