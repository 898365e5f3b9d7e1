"""Sender names as each provider has approved them, and which one a text goes under."""

from collections.abc import Collection
from datetime import datetime
from functools import cached_property
from typing import Literal

from sqlalchemy import CheckConstraint, ForeignKey, Index, UniqueConstraint, or_, select
from sqlalchemy.orm import Mapped, mapped_column, relationship

from nuntius import settings
from nuntius.database import Base, Id, among
from nuntius.database.read_cache import CachedRead
from nuntius.database.schema import only_where
from nuntius.identity.organisations import Organisation
from nuntius.outbox.lines import URGENT, Line
from nuntius.sms.senders import reply_numbers

NameState = Literal["to_register", "submitted", "registered", "refused", "replaced", "withdrawn"]


class SenderName(Base):
    __tablename__ = "sender_names"
    __table_args__ = (
        UniqueConstraint("organisation_id", "provider", "name"),
        CheckConstraint("state <> 'refused' OR reason IS NOT NULL", name="refusal_explained"),
        Index(
            "uq_sender_names_one_for_a_client",
            *("provider", "organisation_id"),
            unique=True,
            **only_where("state = 'registered'"),
        ),
        Index(
            "uq_sender_names_one_for_the_company",
            "provider",
            unique=True,
            **only_where("state = 'registered' AND organisation_id IS NULL"),
        ),
    )

    id: Mapped[Id]
    provider: Mapped[str]
    organisation_id: Mapped[int | None] = mapped_column(ForeignKey(Organisation.id))
    name: Mapped[str]
    state: Mapped[NameState]
    reason: Mapped[str | None]
    requested_by: Mapped[str | None]
    submitted_at: Mapped[datetime | None]
    decided_at: Mapped[datetime | None]

    organisation: Mapped[Organisation | None] = relationship()


_REGISTERED = CachedRead(
    select(SenderName.provider, SenderName.organisation_id, SenderName.name)
    .filter_by(state="registered")
    .where(or_(SenderName.organisation_id.is_(None), among(SenderName.organisation_id, "ids")))
)


class Names:
    """The names that each account has registered for the company and for some clients."""

    def __init__(self, organisation_ids: Collection[int]) -> None:
        self._ids = sorted(organisation_ids)
        found = _REGISTERED.run({"ids": self._ids})
        self._registered = {(account, owner): name for account, owner, name in found}

    def own(self, account: str, organisation_id: int) -> str | None:
        return self._registered.get((account, organisation_id))

    def company(self, account: str) -> str | None:
        return self._registered.get((account, None))

    def for_line(self, account: str, line: Line) -> str | None:
        if line.number_id:
            number = self._numbers.sending(line.number_id)
            return number.number if number else None
        if own := self.own(account, line.organisation_id):
            return own
        if line.product_id and (
            line.priority == URGENT or self._settings[line.organisation_id].sender_fallback
        ):
            return self.company(account)
        return None

    @cached_property
    def _numbers(self) -> reply_numbers.ReplyNumbers:
        return reply_numbers.current()

    @cached_property
    def _settings(self) -> dict[int, settings.Settings]:
        return settings.for_each(self._ids)
