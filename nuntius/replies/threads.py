"""What has been sent to a person from one of our numbers, which decides whose their reply is."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import ColumnElement, Select, false, func, literal, select

from nuntius import clock
from nuntius.database import run
from nuntius.database.schema import UtcDateTime
from nuntius.dispatch.accounts import EVERY_PRODUCT, ProviderAccount
from nuntius.dispatch.routing import LeaseName
from nuntius.identity import twins
from nuntius.identity.products import NO_PRODUCT
from nuntius.notifications.owners import Owner
from nuntius.outbox.tasks import Task
from nuntius.sms import providers, queue
from nuntius.sms.messages import IS_PAST_THE_QUEUE, Message
from nuntius.sms.senders.reply_numbers import ReplyNumber, StoredNumber

ANSWERED_WITHIN = timedelta(hours=72)
STOPPED_WITHIN = timedelta(days=30)


class Sent(NamedTuple):
    public_id: str
    owner: Owner
    delivery_id: int | None
    at: datetime
    may_have_arrived: bool = True


@dataclass(frozen=True)
class Thread:
    sent: Sequence[Sent]  # newest first
    organisation_id: int | None  # that owns the number

    def until(self, moment: datetime) -> "Thread":
        return Thread([it for it in self.sent if it.at <= moment], self.organisation_id)

    def owner(self) -> Owner | None:
        """Whose reply it is, or None if more than one owner is possible."""
        senders = self._senders_within(ANSWERED_WITHIN)
        if self.organisation_id is None:
            return senders.pop() if len(senders) == 1 else None
        senders = (
            senders or self._senders_within(STOPPED_WITHIN) or {it.owner for it in self.sent[:1]}
        )
        # A number that has changed hands still gets replies to its last owner's texts.
        if any(sender.organisation_id != self.organisation_id for sender in senders):
            return None
        return senders.pop() if len(senders) == 1 else Owner(self.organisation_id, EVERY_PRODUCT)

    def latest_of(self, owner: Owner | None) -> Sent | None:
        theirs = (
            it
            for it in self.sent
            if owner in (it.owner, it.owner._replace(product_id=EVERY_PRODUCT))
        )
        return next(theirs, None)

    def may_answer(self) -> list[Sent]:
        """The texts that the reply may answer: the latest from each recent sender."""
        return [*filter(None, map(self.latest_of, self._senders_within(ANSWERED_WITHIN)))]

    def organisations(self) -> set[int]:
        """The organisations that a STOP applies to."""
        lately = {owner.organisation_id for owner in self._senders_within(STOPPED_WITHIN)}
        return lately | ({self.organisation_id} if self.organisation_id else set())

    def sender_among(self, organisation_ids: Sequence[int]) -> Owner:
        """Whichever of these organisations texted the person last."""
        theirs = (it.owner for it in self.sent if it.owner.organisation_id in organisation_ids)
        return next(theirs, Owner(organisation_ids[0], NO_PRODUCT))

    def _senders_within(self, time: timedelta) -> set[Owner]:
        since = clock.now() - time
        return {it.owner for it in self.sent if it.at > since}


def has_left_for(person: str) -> list[ColumnElement[bool]]:
    """The texts that a person may be answering, found by the index of recipients."""
    is_answerable = (Message.state != "failed", Message.kind != "confirmation")
    has_left = (IS_PAST_THE_QUEUE, twins.is_live(Message.organisation_id))
    # A text to someone who was erased has no recipient, and an SMSC may give no sender.
    return [Message.recipient == person if person else false(), *has_left, *is_answerable]


def of_texts(
    account: ProviderAccount, person: str, ours: str, number: ReplyNumber | None
) -> Thread:
    """`ours` is the number or name that was written to, and `number` its record, if it has one."""
    # One short code may be on several accounts, and a reply may come back by any of them.
    from_it = Message.number_id.in_(select(StoredNumber.id).filter_by(number=ours))
    # Read in-flight texts first, so that one that is answered meanwhile is in the next query.
    in_flight = _sent(_in_flight(account, person).where(from_it)) if number else []
    left = _texts(func.coalesce(Message.handed_at, Message.due_at)).where(
        *has_left_for(person),
        # A text that was cut short as it was handed over has no sender recorded.
        (Message.sender == ours) | from_it,
        Message.logged == (not account.is_real),
    )
    newest_first = sorted([*in_flight, *_sent(left)], key=lambda it: it.at, reverse=True)
    return Thread(newest_first, number.organisation_id if number else None)


_Texts = Select[str, int, int | None, int | None, str, datetime]


def _texts(at: ColumnElement[datetime]) -> _Texts:
    whose = (Message.organisation_id, Message.product_id)
    return select(Message.public_id, *whose, Message.leg_of, Message.state, at).order_by(
        Message.id.desc()
    )


def _in_flight(account: ProviderAccount, person: str) -> _Texts:
    alike = (it for it in providers.as_they_stand().values() if it.is_real == account.is_real)
    leases = [str(LeaseName.of(queue.LANE, it)) for it in alike]
    claimed = select(Task.subject).where(
        Task.claimed_for.in_(leases), Task.claim_token.is_not(None)
    )
    return _texts(literal(clock.now(), UtcDateTime)).where(
        Message.public_id.in_(claimed),
        Message.recipient == person,
        Message.kind != "confirmation",
    )


def _sent(texts: _Texts) -> list[Sent]:
    return [
        Sent(text, Owner(client, product or NO_PRODUCT), delivery, at, state != "undelivered")
        for text, client, product, delivery, state, at in run(texts)
    ]
