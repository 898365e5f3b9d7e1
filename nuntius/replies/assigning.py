"""What staff do with a reply that is nobody's: give it to a client, or dismiss it."""

from datetime import timedelta

from sqlalchemy import func, select

from nuntius import clock
from nuntius.database import db, run, transaction
from nuntius.errors import Conflict, Invalid, NotFound
from nuntius.identity import audit
from nuntius.notifications.owners import Owner
from nuntius.replies import acting, keywords, threads, whatsapp_threads
from nuntius.replies.keywords import Keyword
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
    """Count the replies that need staff, except those whose parts may still be arriving."""
    has_had_time = KeptReply.received_at < clock.now() - PARTS_USUALLY_TAKE
    query = select(func.count()).select_from(KeptReply).filter_by(needs_staff=True)
    return int(run(query.where(KeptReply.reference.is_(None) | has_had_time)).scalar_one())


@transaction()
def assign(public_id: str, owner: Owner, actor: str) -> KeptReply:
    """Assigning never answers an appointment, since only the sender knows which one they meant."""
    reply = _unassigned(public_id)
    if not owner.is_subscribed:
        raise Invalid(("product", f"{owner.organisation.name} does not subscribe to it."))
    answered = _thread_of(reply, owner).until(reply.received_at).latest_of(owner)
    is_a_stop = acting.sense_of(_keyword_in(reply), [answered]) == "stop"
    if is_a_stop and reply.sender.startswith("+") and not _has_started_since(reply):
        acting.stop(reply, [owner.organisation_id])
    acting.give(reply, owner, answered)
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


def _thread_of(reply: KeptReply, owner: Owner) -> Thread:
    if reply.channel == "whatsapp":
        return Thread(whatsapp_threads.sent_to(reply.sender, [owner]), None)
    account = providers.as_they_stand()[reply.provider]
    number = reply_numbers.current().written_to(account.id, reply.recipient)
    return threads.of_texts(account, reply.sender, reply.recipient, number)


def _keyword_in(reply: KeptReply) -> Keyword | None:
    is_typed = reply.channel == "sms" or reply.content == "text"
    return keywords.read(reply.text) if is_typed and reply.is_whole else None


def _has_started_since(stop: KeptReply) -> bool:
    """Whether the sender's latest keyword to this number, since `stop`, is a START."""
    theirs = select(KeptReply).filter_by(sender=stop.sender, recipient=stop.recipient)
    for later in db.session.scalars(
        theirs.where(KeptReply.id > stop.id).order_by(KeptReply.id.desc())
    ):
        if (keyword := _keyword_in(later)) and keyword.sense in ("stop", "start"):
            return keyword.sense == "start"
    return False
