"""`{preferences_url}`: a short link to one person's page of choices, at one organisation."""

import json
import re
from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ForeignKey, Index, bindparam, delete, func, select
from sqlalchemy.orm import Mapped, mapped_column, relationship

from nuntius import clock
from nuntius.config import config
from nuntius.content import link_codes
from nuntius.database import Base, Prepared, bindparams, db, run, transaction, upsert
from nuntius.database.schema import only_where
from nuntius.errors import NotFound
from nuntius.identity.organisations import Organisation
from nuntius.identity.products import Product
from nuntius.vault import vault

TOKEN = "preferences_url"
CODE_LENGTH = 12  # 71 bits

_NO_SUCH = "There is no such link."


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
    """Whom a link is for. It covers only the number and address that they had when it was made."""

    organisation_id: int
    product_id: int | None
    own_id: str | None = None
    phone: str | None = None
    email: str | None = None
    locale: str | None = None

    @property
    def code(self) -> str:
        """A keyed hash, so a preview can show the real link without storing a row."""
        return vault().link_code("preference links", json.dumps(self[:-1]), CODE_LENGTH)

    @property
    def url(self) -> str:
        return _prefix() + self.code


def _prefix() -> str:
    return f"{config().base_url}/p/"


def example() -> str:
    """A sample URL of the same length as a real one."""
    return Holder(0, None).url


def without_links(text: str) -> str:
    return re.sub(re.escape(_prefix()) + link_codes.pattern(CODE_LENGTH), "", text)


_KEEP = Prepared(
    upsert(PreferenceLink)
    .values(bindparams("code", "sent_at", *Holder._fields))
    .on_conflict_do_update(
        index_elements=[PreferenceLink.code],
        set_={
            "locale": func.coalesce(bindparam("locale"), PreferenceLink.locale),
            "sent_at": bindparam("sent_at"),
        },
    )
)


def keep(holders: Collection[Holder]) -> None:
    """Call it in the transaction that keeps the messages, so that each link works as it arrives."""
    if holders:
        by_code, now = {holder.code: holder._asdict() for holder in holders}, clock.now()
        _KEEP.run_each({**by_code[code], "code": code, "sent_at": now} for code in sorted(by_code))


def find(tapped: str) -> PreferenceLink:
    code = link_codes.code_in(tapped, CODE_LENGTH)
    if code and (link := db.session.get(PreferenceLink, code)):
        return link
    raise NotFound(_NO_SUCH)


def hold(code: str) -> None:
    """Keep it from being deleted until this transaction ends. Raises NotFound."""
    query = select(PreferenceLink.code).filter_by(code=code)
    if not run(query.with_for_update(read=True, key_share=True)).all():
        raise NotFound(_NO_SUCH)


@transaction()
def forget(organisation_id: int, product_id: int | None, own_id: str) -> bool:
    """Delete every link that names this ID. False if there was none."""
    whose = {"organisation_id": organisation_id, "product_id": product_id or None}
    return run(delete(PreferenceLink).filter_by(**whose, own_id=own_id)).rowcount > 0
