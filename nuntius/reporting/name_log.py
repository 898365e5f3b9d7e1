"""Sender names across every provider and client."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import joinedload

from nuntius.database import db
from nuntius.errors import NotFound
from nuntius.sms.senders.sender_names import SenderName
from nuntius.sms.senders.sender_requests import IN_PLAY

_WITH_CLIENTS = select(SenderName).options(joinedload(SenderName.organisation))


def in_play() -> Sequence[SenderName]:
    query = IN_PLAY.options(joinedload(SenderName.organisation))
    return db.session.scalars(query.order_by(SenderName.provider, SenderName.id)).all()


def find(id_: int) -> SenderName:
    if record := db.session.scalar(_WITH_CLIENTS.filter_by(id=id_)):
        return record
    raise NotFound("There is no such sender name.")
