"""Replies on WhatsApp. A number that several clients have connected is a shared one."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from nuntius.blocklist import opt_outs
from nuntius.blocklist.entries import Block
from nuntius.database import transaction
from nuntius.logs import log
from nuntius.notifications.owners import Owner
from nuntius.providers.channels.whatsapp_incoming import BUTTON, Incoming, Preference
from nuntius.replies import acting, choices, confirming, keywords, records, whatsapp_threads
from nuntius.replies.acting import Context
from nuntius.replies.keywords import Keyword
from nuntius.replies.records import Arrival
from nuntius.replies.threads import Thread
from nuntius.replies.whatsapp_threads import Number

_META_COUNTS_IN = timedelta(seconds=1)


def take(account: str, owner: Owner, heard: Sequence[Incoming | Preference]) -> None:
    """Each has its own transaction. If one fails, Meta gives them all again."""
    numbers = whatsapp_threads.numbers_heard_by(owner) if heard else {}
    for each in heard:
        if (number := numbers.get(each.number_id)) is None:
            log.warning("reply_to_unconnected_number", account=account)
        elif isinstance(each, Preference):
            _take_preference(number, each)
        else:
            _take_message(number, each)


@transaction()
def _take_message(number: Number, message: Incoming) -> None:
    between = (message.sender, message.to)
    said = (message.content, message.body)
    reply = records.keep(Arrival("whatsapp", number.account, message.provider_id, *between, *said))
    if reply is None:
        return
    written_at = records.written_at(message.sent_at)
    thread = _thread(number, message.sender, written_at)
    owner = next(iter(number.owners)) if len(number.owners) == 1 else thread.owner()
    answered = thread.latest_of(owner)
    if message.quotes:
        quoted = whatsapp_threads.sent_to(message.sender, number.owners, message.quotes)
        owner, answered = (quoted[0].owner, quoted[0]) if quoted else (owner, None)
    context = Context(
        *(written_at, thread, owner, answered, _keyword_in(message)),
        is_a_button=message.content == BUTTON,
    )
    if stopped := acting.act_on(reply, context):
        sender = next(it for it in number.owners if it.organisation_id in stopped)
        confirming.on_whatsapp(reply, sender)


def _thread(number: Number, person: str, written_at: datetime) -> Thread:
    """What had been sent to the person by the time they wrote."""
    sent = whatsapp_threads.sent_to(person, number.owners)
    return Thread(sent, number.organisation_id).until(written_at + _META_COUNTS_IN)


def _keyword_in(message: Incoming) -> Keyword | None:
    if message.content == "text":
        return keywords.read(message.body)
    if message.content != BUTTON:
        return None
    # Buttons are often numbered, and the second of them need not mean "no".
    has_a_word = any(map(str.isalpha, message.payload))
    return keywords.read(message.body) or (keywords.read(message.payload) if has_a_word else None)


@transaction()
def _take_preference(number: Number, choice: Preference) -> None:
    # Within one second, a stop counts as the later.
    at = choice.chosen_at + (timedelta() if choice.wants_marketing else _META_COUNTS_IN / 2)
    at = records.written_at(at)
    if not choices.is_latest(choice.person, number.account, "announcement", at, may_tie=False):
        return
    if choice.wants_marketing:
        # Undo only opt-outs that Meta reported. One made on the preferences page still stands.
        for each in sorted({owner.organisation_id for owner in number.owners}):
            opt_outs.undo_own(each, "whatsapp", choice.person, Block.source == "provider")
    else:
        for each in sorted(_thread(number, choice.person, at).organisations()):
            opt_outs.add_own(each, "whatsapp", choice.person, "announcement", "provider")
