"""Reading many accounts at once, for lists. Each function's queries are fixed in number."""

from collections.abc import Collection

from sqlalchemy import select

from nuntius.accounts.organisations import Organisation
from nuntius.accounts.servers import Server
from nuntius.database import run


def names_of(public_ids: Collection[str]) -> dict[str, str]:
    """Of the organisations and servers among these."""
    return {
        row.public_id: row.name
        for model in (Organisation, Server)
        for row in run(select(model.public_id, model.name).where(model.public_id.in_(public_ids)))
    }
