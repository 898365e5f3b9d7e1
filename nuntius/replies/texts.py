"""Replies by text, and providers' word that someone has opted out of a sender."""

from datetime import datetime

from sqlalchemy import select

from nuntius.blocklist import history, opt_outs
from nuntius.database import run, transaction
from nuntius.dispatch.accounts import ProviderAccount
from nuntius.providers.sms.contract import OptOut, Reply
from nuntius.replies import acting, confirming, keywords, records, threads
from nuntius.replies.acting import Context
from nuntius.replies.records import Arrival, KeptReply
from nuntius.replies.threads import Thread
from nuntius.sms.senders import reply_numbers
from nuntius.sms.senders.sender_names import SenderName


@transaction()
def take(account: ProviderAccount, heard: Reply | OptOut) -> KeptReply | None:
    """Returns the reply, unless it is a repeat or is not yet whole."""
    if isinstance(heard, OptOut):
        _opt_out(account, heard)
        return None
    number = reply_numbers.current().written_to(account.id, heard.to)
    person, ours = _in_e164(heard.sender), number.number if number else heard.to
    thread = threads.of_texts(account, person, ours, number)
    said = (heard.content, heard.body, heard.part)
    reply = records.keep(
        Arrival("sms", account.name, heard.provider_id, person, ours, *said),
        None if heard.provider_id else _last_prompted(person, thread),
    )
    if reply is None or reply.organisation_id:  # staff may have assigned it before it was whole
        return reply
    owner, keyword = thread.owner(), keywords.read(reply.text)
    written_at = records.written_at(heard.sent_at or reply.received_at)
    context = Context(written_at, thread, owner, thread.latest_of(owner), keyword, heard.taken_as)
    if (stopped := acting.act_on(reply, context)) and keyword and not heard.taken_as:
        confirming.by_text(reply, keyword.language, account, number, thread.sender_among(stopped))
    return reply


def _last_prompted(person: str, thread: Thread) -> datetime | None:
    """A second YES may answer a second text, and a second STOP may follow a change of mind."""
    times = [history.last_resubscribed("sms", person), *(it.at for it in thread.sent[:1])]
    return max(filter(None, times), default=None)


def _in_e164(given: str) -> str:
    """An SMSC may give a national number, and even mark it as international."""
    return (
        reply_numbers.only_reading(given) or reply_numbers.only_reading(given.lstrip("+")) or given
    )


def _opt_out(account: ProviderAccount, heard: OptOut) -> None:
    number = reply_numbers.current().written_to(account.id, heard.sender)
    person, ours = _in_e164(heard.person), number.number if number else heard.sender
    if not person.startswith("+"):
        return
    named_so = select(SenderName.organisation_id).filter_by(
        provider=account.name, name=ours, state="registered"
    )
    concerned = threads.of_texts(account, person, ours, number).organisations()
    for each in sorted({*concerned, *filter(None, run(named_so).scalars())}):
        opt_outs.add_own(each, "sms", person, "all", "provider", heard_at=ours)
