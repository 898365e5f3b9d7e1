"""The block list, and looking things up in it. `blocking` alone changes it.

An entry with no organisation stops everything, for everyone. One with an organisation is an
opt-out, which stops that organisation's messages on one channel.
"""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Literal

from sqlalchemy import CheckConstraint, ForeignKey, Index, UniqueConstraint, select
from sqlalchemy.orm import Mapped, mapped_column, relationship

from nuntius.content import addresses, numbers
from nuntius.database import Base, Id, Prepared, among, db
from nuntius.database.schema import only_where
from nuntius.dispatch.channel import Stop
from nuntius.errors import Invalid, NotFound
from nuntius.fields import MessageKind
from nuntius.identity import organisations, twins
from nuntius.identity.organisations import Organisation
from nuntius.paging import Page, page_of
from nuntius.providers import pretend

Channel = Literal["email", "sms", "whatsapp"]
OptOutCause = Literal["unsubscribed", "by_product"]  # the person's own wish, or a product's entry
BlockCause = Literal["bounced", "complained", "soft_bounces", "by_hand"]
Cause = Literal[BlockCause, OptOutCause]
Stops = Literal["all", MessageKind]
Source = Literal["link", "reply", "provider", "product", "import"]

EXPLAINED: dict[Cause, str] = {
    "bounced": "Mail to this address has bounced for good.",
    "complained": "This recipient has reported an e-mail as spam.",
    "soft_bounces": "Mail to this address bounced three times in a week.",
    "by_hand": "Staff have put this recipient on the block list.",
    "unsubscribed": "This recipient has unsubscribed from the organisation's announcements.",
    "by_product": "One of the organisation's products has opted this recipient out.",
}
OPTED_OUT = Stop("opted_out", "The person has opted out of these messages from the organisation.")
BLOCKED_NUMBER = Stop("blocked", "The number is on the block list.")
_BLOCKED_IN_TESTS: dict[str, BlockCause] = {
    pretend.BLOCKED_NUMBER: "by_hand",
    pretend.BLOCKED_ADDRESS: "bounced",
}

_NUMBER_FAULTS = {
    "not_a_number": "Give an e-mail address or a mobile number.",
    "needs_country": "No client has a country, so give the number with + and its country code.",
}


class Block(Base):
    __tablename__ = "blocks"
    __table_args__ = (
        CheckConstraint("channel IN ('email', 'sms', 'whatsapp')", name="channel"),
        CheckConstraint(
            "(organisation_id IS NOT NULL AND cause IN ('unsubscribed', 'by_product'))"
            " OR (organisation_id IS NULL"
            " AND cause IN ('bounced', 'complained', 'soft_bounces', 'by_hand'))",
            name="only_an_opt_out_names_an_organisation",
        ),
        UniqueConstraint("address", "channel", "organisation_id", "stops", "cause"),
        Index(None, "organisation_id", "id"),
        Index(
            "uq_blocks_for_everyone",
            *("address", "channel"),
            unique=True,
            **only_where("organisation_id IS NULL"),
        ),
    )

    id: Mapped[Id]
    public_id: Mapped[str] = mapped_column(unique=True)
    channel: Mapped[Channel]
    address: Mapped[str]  # or a number in E.164
    organisation_id: Mapped[int | None] = mapped_column(ForeignKey(Organisation.id))
    cause: Mapped[Cause]
    stops: Mapped[Stops] = mapped_column(server_default="all")
    source: Mapped[Source | None]  # of an opt-out
    heard_at: Mapped[str | None]  # our number that the person's STOP came to
    detail: Mapped[str | None]  # what the provider said, or staff's note
    email: Mapped[str | None]  # a public ID and no foreign key: a block outlives its e-mail
    created_at: Mapped[datetime]

    organisation: Mapped[Organisation | None] = relationship(lazy="selectin")

    @property
    def kind(self) -> MessageKind | None:
        return kind_stopped_by(self.stops)


def kind_stopped_by(stops: Stops) -> MessageKind | None:
    """Convert to the API's form, in which None means both kinds."""
    return None if stops == "all" else stops


_LIVE = select(Block).where(twins.is_live(Block.organisation_id))
_AMONG = Prepared(
    select(Block.address, Block.organisation_id, Block.channel, Block.stops, Block.cause).where(
        among(Block.address, "addresses")
    )
)


class Blocked:
    """The entries for some recipients, read at once."""

    def __init__(self, channel: Channel, recipients: Collection[str]) -> None:
        self._channel = channel
        self._causes: dict[str, BlockCause] = {}
        self._opt_outs: set[tuple[str, int, Stops]] = set()
        for address, whose, on, stops, cause in _AMONG.run({"addresses": list(recipients)}):
            if whose is None:  # a number that staff have blocked gets no WhatsApp message either
                self._causes[address] = cause
            elif on == channel:
                self._opt_outs.add((address, whose, stops))

    def cause(self, address: str, organisation_id: int | None) -> BlockCause | None:
        """Why the address is blocked for everyone, if it is. A test sees only a pretend list."""
        return (_BLOCKED_IN_TESTS if twins.is_twin(organisation_id) else self._causes).get(address)

    def has_opted_out(self, address: str, organisation_id: int, kind: MessageKind) -> bool:
        return bool(self._opt_outs) and not self._opt_outs.isdisjoint(
            [(address, organisation_id, "all"), (address, organisation_id, kind)]
        )

    def stop(self, address: str, organisation_id: int, kind: MessageKind | None) -> Stop | None:
        """Why the message must not go. Opt-outs never stop one with no kind, such as a code."""
        is_mail = self._channel == "email"
        if cause := self.cause(address, organisation_id):
            return Stop(cause, EXPLAINED[cause]) if is_mail else BLOCKED_NUMBER
        if kind and self.has_opted_out(address, organisation_id, kind):
            return Stop("unsubscribed", EXPLAINED["unsubscribed"]) if is_mail else OPTED_OUT
        return None


def recipient_of(typed: str, countries: Collection[str] | None = None) -> tuple[Channel, str]:
    """An address, or a number in E.164. Give `organisations.countries()` when reading many."""
    try:
        if "@" in typed:
            return "email", addresses.normalise(typed)
        found = numbers.readings(
            typed, organisations.countries() if countries is None else countries
        )
    except addresses.BadAddress as error:
        raise Invalid(("address", str(error))) from None
    except numbers.BadNumber as error:
        raise Invalid(("address", _NUMBER_FAULTS.get(error.code, str(error)))) from None
    if len(found) > 1:
        either = " or ".join(sorted(found))
        raise Invalid(("address", f"That could be {either}. Give it with + and its country code."))
    return "sms", found.pop()


def find(public_id: str) -> Block:
    if block := db.session.scalar(_LIVE.filter_by(public_id=public_id)):
        return block
    raise NotFound("There is no such block. It may have been lifted.")


def find_for(typed: str, organisation: Organisation | None = None) -> Sequence[Block]:
    """The block on everything, or the opt-outs from one organisation."""
    _, address = recipient_of(typed)
    query = select(Block).filter_by(
        address=address, organisation_id=organisation and organisation.id
    )
    if found := db.session.scalars(query).all():
        return found
    raise NotFound(f"There is no such block on {address}.")


def search(
    words: str = "",
    cursor: str | None = None,
    *,
    channel: Channel | None = None,
    cause: Cause | None = None,
) -> Page[Block]:
    """By any part of an address or number, newest first."""
    query = _LIVE.where(Block.address.contains(fragment(words), autoescape=True))
    if channel:
        query = query.filter_by(channel=channel)
    if cause:
        query = query.filter_by(cause=cause)
    return page_of(query, Block.id, cursor, newest_first=True)


def fragment(words: str) -> str:
    """What to look for in stored addresses. A number's national 0 is not stored."""
    if not words:
        return ""
    try:
        return recipient_of(words)[1]
    except Invalid:
        if digits := numbers.digits_of(words):
            return digits.lstrip("0") or digits
        return "".join(filter(str.isprintable, words.lower().replace(" ", "")))
