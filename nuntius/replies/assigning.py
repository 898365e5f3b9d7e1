"""What staff do with a reply that is nobody's: give it to a client, or dismiss it."""

from datetime import timedelta

from sqlalchemy import func, select

from nuntius import clock
from nuntius.blocklist import opt_outs
from nuntius.database import db, run, transaction
from nuntius.errors import Conflict, Invalid, NotFound
from nuntius.identity import audit
from nuntius.notifications.owners import Owner
from nuntius.replies import acting, choices, keywords, threads
from nuntius.replies.records import KeptReply
from nuntius.replies.threads import Thread
from nuntius.sms import providers
from nuntius.sms.senders import reply_numbers

PARTS_USUALLY_TAKE = timedelta(minutes=1)


def find(public_id: str, *, lock: bool = False) -> KeptReply:
    query = select(KeptReply).filter_by(public_id=public_id)
    if found := db.session.scalar(query.with_for_update() if lock else query):
        return found
    raise NotFound("There is no such reply.")


def waiting() -> int:
    """Less those whose parts may still be coming."""
    has_had_time = KeptReply.received_at < clock.now() - PARTS_USUALLY_TAKE
    query = select(func.count()).select_from(KeptReply).filter_by(needs_staff=True)
    return int(run(query.where(KeptReply.reference.is_(None) | has_had_time)).scalar_one())


def thread_of(reply: KeptReply) -> Thread:
    """As it stood when the reply came. Only one by text can lack an owner."""
    account = providers.as_they_stand()[reply.provider]
    number = reply_numbers.current().written_to(account.id, reply.recipient)
    thread = threads.of_texts(account, reply.sender, reply.recipient, number)
    return Thread([it for it in thread.sent if it.at <= reply.received_at], thread.organisation_id)


@transaction()
def assign(public_id: str, owner: Owner, actor: str) -> KeptReply:
    """It answers no appointment, since only the person knows which message they meant."""
    reply = _unassigned(public_id)
    if not owner.is_subscribed:
        raise Invalid(("product", f"{owner.organisation.name} does not subscribe to it."))
    keyword = keywords.read(reply.text) if reply.is_whole else None
    said = (reply.sender, reply.recipient)
    is_a_stop = keyword and keyword.sense == "stop" and reply.sender.startswith("+")
    if is_a_stop and choices.is_latest(*said, "all", reply.received_at):
        reply.meaning = "stop"
        whom = (owner.organisation_id, reply.channel, reply.sender)
        opt_outs.add_own(*whom, "all", "reply", heard_at=reply.recipient)
    acting.give(reply, owner, thread_of(reply).latest_of(owner))
    given_to = owner.described(client=owner.organisation.public_id)
    audit.record(actor, "reply.assigned", public_id, after=given_to)
    return reply


@transaction()
def dismiss(public_id: str, actor: str) -> None:
    """It stays for staff to read, and can still be assigned."""
    reply = _unassigned(public_id)
    if reply.needs_staff:
        reply.needs_staff = False
        audit.record(actor, "reply.dismissed", public_id)


def _unassigned(public_id: str) -> KeptReply:
    reply = find(public_id, lock=True)
    if reply.organisation_id:
        raise Conflict("The reply belongs to a client already, whose servers may have read it.")
    return reply
