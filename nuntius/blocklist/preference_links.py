"""`{preferences_url}`: a short link to one person's page of choices, at one organisation."""

import json
import re
from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ForeignKey, Index, bindparam
from sqlalchemy.orm import Mapped, mapped_column, relationship

from nuntius import clock
from nuntius.config import config
from nuntius.database import Base, Prepared, bindparams, upsert
from nuntius.database.schema import only_where
from nuntius.identity.organisations import Organisation
from nuntius.identity.products import Product
from nuntius.vault import vault

TOKEN = "preferences_url"
CODE_LENGTH = 12  # 71 bits


class PreferenceLink(Base):
    __tablename__ = "preference_links"
    __table_args__ = tuple(
        Index(None, name, **only_where(f"{name} IS NOT NULL"))
        for name in ("own_id", "phone", "email")
    )

    code: Mapped[str] = mapped_column(primary_key=True)
    organisation_id: Mapped[int] = mapped_column(ForeignKey(Organisation.id))
    product_id: Mapped[int | None] = mapped_column(ForeignKey(Product.id))
    own_id: Mapped[str | None]
    phone: Mapped[str | None]
    email: Mapped[str | None]
    locale: Mapped[str | None]
    sent_at: Mapped[datetime]  # most lately

    organisation: Mapped[Organisation] = relationship()


class Holder(NamedTuple):
    """Whom a link is for. It speaks only for the number and address that they had then."""

    organisation_id: int
    product_id: int | None
    own_id: str | None = None
    phone: str | None = None
    email: str | None = None
    locale: str | None = None

    @property
    def code(self) -> str:
        """A keyed hash, so a preview needs no row to show the real wording."""
        return vault().link_code("preference links", json.dumps(self[:-1]), CODE_LENGTH)

    @property
    def url(self) -> str:
        return _prefix() + self.code


def _prefix() -> str:
    return f"{config().base_url}/p/"


def example() -> str:
    """As long as a real one."""
    return Holder(0, None).url


def without_links(text: str) -> str:
    return re.sub(rf"{re.escape(_prefix())}[A-Za-z0-9]{{{CODE_LENGTH}}}", "", text)


_KEEP = Prepared(
    upsert(PreferenceLink)
    .values(bindparams("code", "sent_at", *Holder._fields))
    .on_conflict_do_update(
        index_elements=[PreferenceLink.code],
        set_={"locale": bindparam("locale"), "sent_at": bindparam("sent_at")},
    )
)


def keep(holders: Collection[Holder]) -> None:
    """Call it in the transaction that keeps the messages, so that each link works as it arrives."""
    if holders:
        by_code, now = {holder.code: holder._asdict() for holder in holders}, clock.now()
        _KEEP.run_each({**by_code[code], "code": code, "sent_at": now} for code in sorted(by_code))
