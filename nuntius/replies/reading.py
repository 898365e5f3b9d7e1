"""Replies as a product reads them: its own for one organisation, and no others."""

from sqlalchemy import Select, select

from nuntius.callers import Client
from nuntius.database import db
from nuntius.dispatch.accounts import EVERY_PRODUCT
from nuntius.errors import NotFound
from nuntius.notifications.owners import Owner
from nuntius.paging import Page, page_of
from nuntius.replies.records import Channel, KeptReply


def find(client: Client, public_id: str) -> KeptReply:
    if found := db.session.scalar(_of(client).filter_by(public_id=public_id)):
        return found
    raise NotFound("There is no such reply.")


def page(
    client: Client, cursor: str | None, channel: Channel | None = None, message: str | None = None
) -> Page[KeptReply]:
    """Newest first."""
    wanted = {name: it for name, it in {"channel": channel, "message": message}.items() if it}
    return page_of(_of(client).filter_by(**wanted), KeptReply.id, cursor, newest_first=True)


def _of(client: Client) -> Select[KeptReply]:
    is_its_products = KeptReply.product_id.in_([Owner.of(client).product_id, EVERY_PRODUCT])
    return select(KeptReply).filter_by(organisation_id=client.id).where(is_its_products)
