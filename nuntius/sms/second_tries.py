"""Whether a text may go again. Resend and every follow-up to a bulk send ask here.

Credit and the monthly limit are checked where a first try's are, as the text is charged.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import aliased

from nuntius.blocklist.entries import OPTED_OUT, Blocked
from nuntius.callers import Client
from nuntius.content.numbers import Number
from nuntius.credit import charging
from nuntius.database import Prepared, among, db, run
from nuntius.errors import Conflict, Invalid
from nuntius.fields import MessageKind
from nuntius.identity.organisations import Subscription
from nuntius.reasons import LeftOutReason
from nuntius.sms.destinations import prices
from nuntius.sms.messages import Kind, Message, State
from nuntius.sms.senders import reply_numbers
from nuntius.sms.states import HAS_LEFT
from nuntius.sms.wording import composing


class LeftOut(NamedTuple):
    reason: LeftOutReason
    detail: str


ARRIVED = LeftOut("arrived", "An earlier try turned out to have left.")
CONFIRMATION = LeftOut("confirmation", "An opt-out is confirmed only once.")
ERASED = LeftOut("erased", "The person that it went to has been erased.")
GIVEN_BACK = LeftOut("given_back", "It may have arrived, and staff have given its cost back.")
NUMBER_GONE = LeftOut("no_number", reply_numbers.GONE.detail)
SECRET = LeftOut(
    "secret", "It held a code or secret, which is not kept. The product must send anew."
)
SENT_AGAIN = LeftOut("sent_again", "It has been sent again already.")

_successor = aliased(Message)
_HAS_A_COPY = select(_successor.id).where(_successor.resend_of == Message.public_id).exists()


class Original(NamedTuple):
    public_id: str
    recipient: str
    country: str
    organisation_id: int
    kind: Kind
    purpose: MessageKind
    state: State
    segments: int
    held_secret: bool
    waived: bool
    resend_of: str | None
    number_id: int | None
    has_a_copy: bool


def originals(*which: ColumnElement[bool]) -> list[Original]:
    columns = (getattr(Message, name) for name in Original._fields[:-1])
    found = run(select(*columns, _HAS_A_COPY).where(*which).order_by(Message.id))
    return [Original(*row) for row in found]


def price(client: Client, text: Original | Message) -> int:
    """A second try is a new text, so it has today's price."""
    return prices.for_client(client).credits(Number(text.recipient, text.country), text.segments)


def lock(*which: ColumnElement[bool]) -> None:
    """Lock texts before reading them, so that the read sees what any racing request has done."""
    run(select(Message.id).where(*which).order_by(Message.id).with_for_update(key_share=True)).all()


def check_client(client: Client) -> None:
    """Checks for a resend by staff. For a server, its key and the charge make the same checks."""
    if client.is_test:
        raise Conflict("This is test traffic, so staff cannot send it again.")
    if client.settings.suspended:
        raise Conflict(charging.SUSPENDED.detail)
    if client.product_id and not db.session.get(Subscription, (client.id, client.product_id)):
        raise Conflict(f"{client.name} no longer subscribes to the product that sent it.")


def stops(texts: Sequence[Original]) -> dict[str, LeftOut]:
    """Why each text must not go again, by ID. Texts that may go are left out."""
    blocked = Blocked("sms", {text.recipient for text in texts})
    numbers = reply_numbers.current()
    tries = list(_tries_up_to(text.public_id for text in texts if text.resend_of))
    arrived = {public_id for public_id, each in tries if each.got_through}
    given_back = {public_id for public_id, each in tries if each.was_given_back}

    def stop_for(text: Original) -> LeftOut | None:
        if text.has_a_copy:
            return SENT_AGAIN
        if not text.recipient:
            return ERASED
        if text.held_secret or text.kind == "code":
            return SECRET
        if text.kind == "confirmation":
            return CONFIRMATION
        if text.number_id and not numbers.sending(text.number_id):
            return NUMBER_GONE
        if text.public_id in given_back or (text.waived and text.state == "unknown"):
            return GIVEN_BACK
        if text.public_id in arrived:
            return ARRIVED
        stop = blocked.stop(text.recipient, text.organisation_id, text.purpose)
        return stop and LeftOut("opted_out" if stop == OPTED_OUT else "blocked", stop.detail)

    return {text.public_id: stop for text in texts if (stop := stop_for(text))}


def refused_numbers(client: Client, texts: Collection[Original]) -> dict[str, LeftOut]:
    """The texts whose numbers are now refused, by ID. This is slow, so call it before locking."""
    refused = {}
    for text in texts:
        try:
            composing.number_for(client, text.recipient)
        except Invalid as error:
            refused[text.public_id] = LeftOut("number_refused", error.problems[0][1])
    return refused


class _Try(NamedTuple):
    public_id: str
    state: State
    resend_of: str | None
    waived: bool

    @property
    def got_through(self) -> bool:
        return self.state in HAS_LEFT - {"undelivered"}

    @property
    def was_given_back(self) -> bool:
        return self.waived and self.state == "unknown"


_TRIES = select(*(getattr(Message, name) for name in _Try._fields))
_BY_ID = Prepared(_TRIES.where(among(Message.public_id, "messages")))
_BY_ORIGINAL = Prepared(_TRIES.where(among(Message.resend_of, "messages")))


def overtaken(public_ids: Iterable[str]) -> set[str]:
    """Which of these copies are needless, because an earlier try got through after all."""
    return {public_id for public_id, each in _tries_up_to(public_ids) if each.got_through}


def replaced(public_ids: Iterable[str]) -> set[str]:
    """Of these texts, those with a copy, or a copy's copy, that is waiting or may have left."""
    found = set()
    asked_for = {public_id: public_id for public_id in public_ids}  # by the try last read
    while asked_for:
        later = {}
        for copy in map(_Try._make, _BY_ORIGINAL.run({"messages": list(asked_for)})):
            first = asked_for[copy.resend_of or ""]
            if copy.state == "failed":
                later[copy.public_id] = first
            else:
                found.add(first)
        asked_for = later
    return found


def _tries_up_to(public_ids: Iterable[str]) -> Iterator[tuple[str, _Try]]:
    """A copy may have been copied in turn, so each text is followed back to its first try."""
    asked_for = {public_id: public_id for public_id in public_ids}  # by the try that is read next
    while asked_for:
        earlier = {}
        for each in map(_Try._make, _BY_ID.run({"messages": list(asked_for)})):
            yield asked_for[each.public_id], each
            if each.resend_of:
                earlier[each.resend_of] = asked_for[each.public_id]
        asked_for = earlier
