"""Opt-outs from one organisation: a person's own, and those that its products keep.

Each side can undo only its own, so both may stand for one address at once.
"""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import Field
from sqlalchemy import ColumnElement, Select, select

from nuntius.blocklist import blocking
from nuntius.blocklist.blocking import Entry
from nuntius.blocklist.entries import Block, Channel, Stops
from nuntius.callers import Acting, Client
from nuntius.content import addresses, numbers
from nuntius.database import db, transaction
from nuntius.errors import Forbidden, Invalid, NotFound
from nuntius.fields import Input, MessageKind, NumbersAsText
from nuntius.paging import Page, page_of

RECIPIENT = "recipient"  # the actor, in the list's history

OwnSource = Literal["link", "reply", "provider"]
To = Annotated[str, NumbersAsText, Field(max_length=320)]


class NewOptOut(Input):
    channel: Channel
    to: To = Field(description="A number, or for `email` an address.")
    kind: MessageKind | None = Field(
        None, description="Left out, both kinds are stopped. For `email`, only `announcement`."
    )


def add_own(
    organisation_id: int,
    channel: Channel,
    address: str,
    stops: Stops,
    source: OwnSource,
    *,
    heard_at: str | None = None,
    email: str | None = None,
) -> bool:
    """False if the person had done so already."""
    entry = Entry(
        *(channel, address, "unsubscribed", organisation_id),
        email=email,
        stops=stops,
        source=source,
        heard_at=heard_at,
    )
    return blocking.add(entry, RECIPIENT) is not None


def undo_own(
    organisation_id: int, channel: Channel, address: str, *only: ColumnElement[bool]
) -> bool:
    """Remove the opt-outs that the person made on this channel. False if there were none."""
    theirs = [Block.cause == "unsubscribed", Block.channel == channel, Block.address == address]
    return blocking.remove_opt_outs(organisation_id, RECIPIENT, *theirs, *only) > 0


def at(organisation_id: int, *recipients: str) -> Sequence[Block]:
    """The recipients' opt-outs on every channel, whoever added them."""
    return db.session.scalars(_of(organisation_id).where(Block.address.in_(recipients))).all()


@transaction()
def add_for_product(acting: Acting, wanted: NewOptOut) -> tuple[Block, bool]:
    """Returns the opt-out, and whether it is new."""
    address = _address(acting.client, wanted.to, wanted.channel)
    stops: Stops = wanted.kind or "all"
    if wanted.channel == "email" and stops != "announcement":
        raise Invalid(("kind", "Transactional e-mail cannot be stopped. Give announcement."))
    entry = Entry(
        wanted.channel, address, "by_product", acting.client.id, stops=stops, source="product"
    )
    is_new = blocking.add(entry, acting.caller.public_id) is not None
    same = _of(acting.client.id).filter_by(channel=wanted.channel, address=address, stops=stops)
    return db.session.scalars(same.filter_by(cause="by_product")).one(), is_new


def remove_for_product(acting: Acting, public_id: str) -> None:
    if find(acting.client, public_id).cause != "by_product":
        raise Forbidden("The person opted out themselves, so no product can lift it.")
    actor = acting.caller.public_id
    blocking.remove_opt_outs(acting.client.id, actor, Block.public_id == public_id)


def find(client: Client, public_id: str) -> Block:
    if found := db.session.scalar(_of(client.id).filter_by(public_id=public_id)):
        return found
    raise NotFound("There is no such opt-out. It may have been lifted.")


def page(
    client: Client, cursor: str | None, channel: Channel | None = None, to: str | None = None
) -> Page[Block]:
    """Newest first."""
    query = _of(client.id)
    if channel:
        query = query.filter_by(channel=channel)
    if to is not None:
        query = query.filter_by(address=_address(client, to, "email" if "@" in to else "sms"))
    return page_of(query, Block.id, cursor, newest_first=True)


def _of(organisation_id: int) -> Select[Block]:
    return select(Block).filter_by(organisation_id=organisation_id)


def _address(client: Client, typed: str, channel: Channel) -> str:
    try:
        if channel == "email":
            return addresses.normalise(typed)
        return numbers.normalise(typed, client.country, strict=client.settings.strict_numbers).e164
    except (addresses.BadAddress, numbers.BadNumber) as error:
        raise Invalid(("to", str(error))) from None
