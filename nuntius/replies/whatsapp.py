"""Replies on WhatsApp. The account that one comes to is its owner's alone."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlalchemy import and_, func, select, union

from nuntius import clock
from nuntius.blocklist import blocking, opt_outs
from nuntius.blocklist.entries import Block
from nuntius.database import run, transaction
from nuntius.notifications.owners import Owner
from nuntius.notifications.people import Person
from nuntius.notifications.records import Attempt, Delivery, Notification, Recipient
from nuntius.providers.channels.whatsapp_incoming import BUTTON, Incoming, Preference
from nuntius.replies import acting, choices, confirming, keywords, records
from nuntius.replies.acting import Context
from nuntius.replies.keywords import Keyword
from nuntius.replies.records import Arrival
from nuntius.replies.threads import Sent

_META_COUNTS_IN = timedelta(seconds=1)


def take(account: str, owner: Owner, heard: Sequence[Incoming | Preference]) -> None:
    """Each has its own transaction. If one fails, Meta gives them all again."""
    for each in heard:
        if isinstance(each, Preference):
            _take_preference(account, owner, each)
        else:
            _take_message(account, owner, each)


@transaction()
def _take_message(account: str, owner: Owner, message: Incoming) -> None:
    between = (message.sender, message.to)
    said = (message.content, message.body)
    reply = records.keep(Arrival("whatsapp", account, message.provider_id, *between, *said))
    if reply is None:
        return
    written_at, keyword = _not_after_now(message.sent_at), _keyword_in(message)
    answered = _answered(owner, message, written_at)
    context = Context(
        *(account, written_at, owner, answered, [owner.organisation_id], keyword),
        is_a_button=message.content == BUTTON,
    )
    if acting.act_on(reply, context):
        confirming.on_whatsapp(reply, owner)


def _not_after_now(moment: datetime | None) -> datetime:
    """Or one wrong timestamp would outrank all that the person chooses afterwards."""
    return min(moment, clock.now()) if moment else clock.now()


def _keyword_in(message: Incoming) -> Keyword | None:
    if message.content == "text":
        return keywords.read(message.body)
    if message.content != BUTTON:
        return None
    # Buttons are often numbered, and the second of them need not mean "no".
    has_a_word = any(map(str.isalpha, message.payload))
    return keywords.read(message.body) or (keywords.read(message.payload) if has_a_word else None)


def _answered(owner: Owner, message: Incoming, written_at: datetime) -> Sent | None:
    """The one that it quotes, or else the last that they were sent before they wrote."""
    place = (Recipient.notification_id, Recipient.position)
    known_as = select(Person.own_id).filter_by(**owner.columns, phone=message.sender)
    theirs = union(
        select(*place).where(Recipient.phone == message.sender),
        select(*place).where(Recipient.own_id.in_(known_as), Recipient.phone.is_(None)),
    ).subquery()
    tried_at = select(func.max(Attempt.at)).filter_by(delivery_id=Delivery.id).scalar_subquery()
    left_at = func.coalesce(tried_at, Notification.created_at)
    found = (
        select(Notification.public_id, Delivery.id, left_at, Delivery.state)
        .select_from(theirs)
        .join(
            Delivery,
            and_(Delivery.notification_id == theirs.c[0], Delivery.position == theirs.c[1]),
        )
        .join(Notification, Notification.id == Delivery.notification_id)
        .filter_by(**owner.columns)
        .where(Delivery.channel == "whatsapp")
    )
    if message.quotes:
        found = found.where(Delivery.provider_id == message.quotes)
    else:
        has_left = Delivery.state.in_(["sent", "delivered", "undelivered", "unknown"])
        found = found.where(has_left, left_at < written_at + _META_COUNTS_IN)
    for public_id, id_, at, state in run(
        found.order_by(left_at.desc(), Delivery.id.desc()).limit(1)
    ):
        return Sent(public_id, owner, id_, at, may_have_arrived=state != "undelivered")
    return None


@transaction()
def _take_preference(account: str, owner: Owner, choice: Preference) -> None:
    # Within one second, a stop counts as the later.
    at = choice.chosen_at + (timedelta() if choice.wants_marketing else _META_COUNTS_IN / 2)
    if not choices.is_latest(choice.person, account, "announcement", at, may_tie=False):
        return
    if choice.wants_marketing:
        # Only what Meta told us. A choice that they made on their own page still stands.
        theirs = (Block.channel == "whatsapp", Block.address == choice.person)
        blocking.remove_opt_outs(
            owner.organisation_id, opt_outs.RECIPIENT, *theirs, Block.source == "provider"
        )
    else:
        opt_outs.add_own(
            owner.organisation_id, "whatsapp", choice.person, "announcement", "provider"
        )
