"""The one message that tells a person that their STOP was heard. No client pays for it."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from functools import partial

from sqlalchemy import func, select

from nuntius import clock
from nuntius.blocklist.entries import Blocked
from nuntius.callers import client_of
from nuntius.client.checks import segments
from nuntius.database import db, insert_many, run
from nuntius.dispatch.accounts import ProviderAccount
from nuntius.dispatch.lanes import PlainLane
from nuntius.errors import Invalid
from nuntius.ids import new_id
from nuntius.logs import correlation_id, log
from nuntius.notifications import channels, own_accounts
from nuntius.notifications.owners import Owner
from nuntius.outbox import tasks
from nuntius.outbox.lanes import Call
from nuntius.outbox.lines import Line
from nuntius.outbox.tasks import Claim, NewTask
from nuntius.providers.channels.contract import Answer, Note, Words
from nuntius.replies import keywords
from nuntius.replies.keywords import Language
from nuntius.replies.records import KeptReply
from nuntius.sms import accepting, queue
from nuntius.sms.destinations import prices
from nuntius.sms.messages import Message
from nuntius.sms.senders.reply_numbers import ReplyNumber
from nuntius.sms.wording import composing

LANE_KIND = "stop-confirmations"
MOST_IN_A_DAY = 3  # to one person, however often they or a machine say STOP and START
TITLE = "Opt-out confirmed"
# They name no organisation, since a STOP to a shared number may be meant for several.
WORDS: dict[Language, str] = {
    "en": "You have opted out, and will get no more of these messages. Reply START to opt in.",
    "fr": "Vous ne recevrez plus ces messages. Répondez START pour les recevoir à nouveau.",
}


def by_text(
    reply: KeptReply,
    language: Language,
    account: ProviderAccount,
    number: ReplyNumber | None,
    owner: Owner,
) -> None:
    """It is filed under `owner`, as a text that the company pays for."""
    client = client_of(owner.organisation_id, owner.product_id or None)
    try:
        to = composing.number_for(client, reply.sender)
    except Invalid:  # such as in a country that the client may not text
        return
    if not _take_a_turn(reply):
        return
    now, size = clock.now(), segments.measure(WORDS[language]).segments
    text = {
        "public_id": new_id("msg"),
        "organisation_id": client.id,
        "product_id": client.product_id,
        "kind": "confirmation",
        "correlation_id": correlation_id(),
        "number_id": number and number.id,
        "recipient": to.e164,
        "country": to.country,
        "title": TITLE,
        "text": WORDS[language],
        "held_secret": False,
        "segments": size,
        "credits": prices.for_client(client).credits(to, size),
        "month": clock.month_of(now),
        "state": "queued",
        "created_at": now,
        "due_at": now,
    }
    insert_many(Message, [text])
    task = accepting.task_for(client, text, now + queue.LONGEST_WAIT)
    if not number:  # it goes under the usual sender name, but only by the account that heard STOP
        task = replace(task, line=task.line._replace(pinned_to=account.id))
    tasks.add(task)


def on_whatsapp(reply: KeptReply, owner: Owner) -> None:
    if _take_a_turn(reply):
        # A lane for each account, so that one whose calls hang holds up no other's.
        tasks.add(NewTask(f"{LANE_KIND}:{reply.provider}", reply.public_id, Line(*owner)))


def _take_a_turn(reply: KeptReply) -> bool:
    lately = KeptReply.received_at > clock.now() - timedelta(days=1)
    confirmed = select(func.count()).where(KeptReply.sender == reply.sender, lately)
    so_far: int = run(confirmed.where(KeptReply.is_confirmed)).scalar_one()
    reply.is_confirmed = so_far < MOST_IN_A_DAY
    return reply.is_confirmed


class WhatsAppLane(PlainLane[Answer]):
    """Tries each confirmation once, as free text, which Meta allows soon after a person writes."""

    in_flight = 2

    def prepare(self, claims: Sequence[Claim]) -> list[Call[Answer]]:
        calls = {claim: _call_for(claim) for claim in claims}
        tasks.finish([claim for claim, call in calls.items() if call is None])
        return [call for call in calls.values() if call]

    def record(self, answers: Sequence[tuple[Claim, Answer]]) -> None:
        tasks.finish([claim for claim, _ in answers])
        for claim, answer in answers:
            log.info("stop_confirmation_tried", reply=claim.subject, taken=answer.taken)

    def recover(self, abandoned: Sequence[Claim]) -> None:
        tasks.finish(abandoned)


def _call_for(claim: Claim) -> Call[Answer] | None:
    """None if the person has since been erased or blocked, or the account removed."""
    reply = db.session.scalar(select(KeptReply).filter_by(public_id=claim.subject))
    if reply is None or Blocked("whatsapp", [reply.sender]).cause(reply.sender, None):
        return None
    channel = channels.find("whatsapp")
    owner = Owner(claim.line.organisation_id, claim.line.product_id)
    try:
        driver = own_accounts.driver_with(channel, own_accounts.saved(owner, channel))
    except Invalid:
        return None
    keyword = keywords.read(reply.text)
    words = Words(WORDS[keyword.language if keyword else "en"])
    note = Note(reply.public_id, "opted_out", reply.sender, words, {})
    return Call.for_one(claim, partial(driver.send, note))
