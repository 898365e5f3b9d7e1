"""Finding replies, whoever owns them, and the conversation that one is part of."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from sqlalchemy import ColumnElement, or_, select

from nuntius.content import numbers
from nuntius.database import db
from nuntius.identity import organisations, twins
from nuntius.paging import Page, page_of
from nuntius.replies.records import KeptReply
from nuntius.reporting.scope import Scope
from nuntius.sms.messages import IS_PAST_THE_QUEUE, Message

MOST_EACH_WAY = 25  # of texts, and of replies, on either side of the reply that is being read


def page(scope: Scope, cursor: str | None, *, only_waiting: bool) -> Page[KeptReply]:
    query = select(KeptReply).where(*scope.on_its_days(KeptReply.received_at))
    if scope.term:
        query = query.where(_matches(scope.term))
    if scope.organisation_id:
        query = query.filter_by(organisation_id=scope.organisation_id)
    if only_waiting:
        query = query.filter_by(needs_staff=True)
    return page_of(query, KeptReply.id, cursor, newest_first=True)


def _matches(term: str) -> ColumnElement[bool]:
    senders = {term}
    with suppress(numbers.BadNumber):
        senders |= numbers.readings(term, organisations.countries())
    marks = (KeptReply.public_id, KeptReply.message, KeptReply.provider_id)
    return or_(KeptReply.sender.in_(senders), *(column == term for column in marks))


def latest(count: int, *, only_waiting: bool) -> Sequence[KeptReply]:
    query = select(KeptReply).filter_by(needs_staff=True) if only_waiting else select(KeptReply)
    return db.session.scalars(query.order_by(KeptReply.id.desc()).limit(count)).all()


def answering(text: Message) -> Sequence[KeptReply]:
    """The replies to a text, oldest first."""
    query = select(KeptReply).filter_by(message=text.public_id).order_by(KeptReply.id)
    return db.session.scalars(query.limit(MOST_EACH_WAY)).all()


def conversation_around(reply: KeptReply) -> list[Message | KeptReply]:
    """The person's replies on its channel, and by text what was sent to them. Oldest first."""
    moment, found = reply.received_at, list[Message | KeptReply]()
    replies = select(KeptReply).filter_by(sender=reply.sender, channel=reply.channel)
    to_them = select(Message).where(Message.recipient == reply.sender, IS_PAST_THE_QUEUE)
    texts = to_them.where(twins.is_live(Message.organisation_id))
    sides = [(replies, KeptReply.received_at), (texts, Message.handed_at)]
    for query, at in sides if reply.channel == "sms" and reply.sender else sides[:1]:
        near = query.limit(MOST_EACH_WAY)
        found += db.session.scalars(near.where(at <= moment).order_by(at.desc()))
        found += db.session.scalars(near.where(at > moment).order_by(at))
    return sorted(found, key=_time_of)


def _time_of(said: Message | KeptReply) -> tuple[datetime, int]:
    at = said.received_at if isinstance(said, KeptReply) else said.handed_at or said.due_at
    return at, said.id
