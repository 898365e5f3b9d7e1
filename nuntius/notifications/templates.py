"""Wording by event, channel, class and locale: an organisation's, its product's, or built in."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field
from sqlalchemy import JSON, UniqueConstraint, bindparam, literal, select
from sqlalchemy.orm import Mapped, mapped_column

from nuntius import clock
from nuntius.content import locales
from nuntius.content.locales import Tag
from nuntius.database import Base, Id, Prepared, among, bindparams, db, run, transaction, upsert
from nuntius.errors import NotFound
from nuntius.fields import Input
from nuntius.identity import audit
from nuntius.notifications import channels, rendering, topics
from nuntius.notifications.owners import Owner
from nuntius.notifications.requests import Audience, OrBlank, WordsRequest, event_named
from nuntius.notifications.topics import Slot
from nuntius.providers.channels.contract import Words

EVERY_ORGANISATION = 0

Source = Literal["organisation", "product", "built_in"]


class StoredWording(Base):
    __tablename__ = "notification_wordings"
    __table_args__ = (
        UniqueConstraint(
            *("organisation_id", "product_id", "event", "channel", "audience", "locale"),
            name="uq_notification_wordings_slot",
        ),
    )

    id: Mapped[Id]
    organisation_id: Mapped[int]  # EVERY_ORGANISATION for the product's own
    product_id: Mapped[int]
    event: Mapped[str]
    channel: Mapped[str]
    audience: Mapped[Audience]
    locale: Mapped[str]
    parts: Mapped[dict[str, Any]] = mapped_column(JSON)
    changed_at: Mapped[datetime]

    @property
    def slot(self) -> Slot:
        return Slot(self.event, self.channel, self.audience, self.locale)

    @property
    def words(self) -> Words:
        return Words(**self.parts)


class ForWhom(Input):
    audience: Audience = Field("customer", alias="class")
    locale: Annotated[Tag | None, OrBlank] = Field(None, description="Left out, the default.")

    def slot(self, event: str, channel: str) -> Slot:
        return Slot(
            event_named(event),
            channels.find(channel).name,
            self.audience,
            self.locale or locales.DEFAULT,
        )


class WordingRequest(WordsRequest, ForWhom):
    pass


class Found(NamedTuple):
    source: Source
    slot: Slot
    words: Words


def of_product(product_id: int) -> Owner:
    """The owner of what staff write for all of a product's organisations."""
    return Owner(EVERY_ORGANISATION, product_id)


def source_of(owner: Owner) -> Source:
    return "product" if owner.organisation_id == EVERY_ORGANISATION else "organisation"


_CANDIDATES = Prepared(
    select(StoredWording.organisation_id, StoredWording.locale, StoredWording.parts)
    .filter_by(**bindparams("product_id", "event", "channel", "audience"))
    .where(
        StoredWording.organisation_id.in_(
            [bindparam("organisation_id"), literal(EVERY_ORGANISATION)]
        ),
        among(StoredWording.locale, "locales"),
    )
)


class Wordings:
    """One event's wording as it stands now."""

    def __init__(self, owner: Owner, event: str) -> None:
        self._owner, self._event = owner, event
        self._found: dict[tuple[str, Audience, str | None], Found | None] = {}

    def find(self, channel: str, audience: Audience, locale: str | None) -> Found | None:
        """The nearest source that has any of the locale's fallbacks."""
        if (key := (channel, audience, locale)) not in self._found:
            self._found[key] = self._nearest(*key)
        return self._found[key]

    def _nearest(self, channel: str, audience: Audience, locale: str | None) -> Found | None:
        """It reads only these slots, since an event may have wording in any number of locales."""
        tags = locales.fallbacks(locale)
        slots = [Slot(self._event, channel, audience, tag) for tag in tags]
        wanted = {**self._owner.columns, **slots[0]._asdict(), "locales": tags}
        stored = {(whose, tag): parts for whose, tag, parts in _CANDIDATES.run(wanted)}
        for organisation_id in (self._owner.organisation_id, EVERY_ORGANISATION):
            for slot in slots:
                if parts := stored.get((organisation_id, slot.locale)):
                    source: Source = "organisation" if organisation_id else "product"
                    return Found(source, slot, Words(**parts))
        for slot in slots:
            if said := topics.built_in(slot):
                return Found("built_in", slot, said)
        return None


def change(owner: Owner, slot: Slot, typed: WordsRequest, actor: str) -> Found:
    """Call it outside any transaction, as it sanitises HTML."""
    return _keep(owner, slot, rendering.parse(channels.find(slot.channel), typed), actor)


@transaction()
def _keep(owner: Owner, slot: Slot, said: Words, actor: str) -> Found:
    key, changed = owner.columns | slot._asdict(), {"changed_at": clock.now()}
    new = upsert(StoredWording).values(**key, **changed, parts={})
    run(new.on_conflict_do_update(index_elements=list(key), set_=changed))
    wording = _find(owner, slot)
    before, wording.parts = wording.parts or None, rendering.stored(said)
    _audit(owner, slot, actor, "wording.set", before, wording.parts)
    return Found(source_of(owner), slot, said)


@transaction()
def remove(owner: Owner, slot: Slot, actor: str) -> None:
    wording = _find(owner, slot)
    _audit(owner, slot, actor, "wording.removed", wording.parts, None)
    db.session.delete(wording)


def every(owner: Owner) -> Sequence[StoredWording]:
    order = [getattr(StoredWording, name) for name in Slot._fields]
    query = select(StoredWording).filter_by(**owner.columns).order_by(*order)
    return db.session.scalars(query).all()


def in_force(owner: Owner) -> list[Found]:
    """For each slot that has wording, the nearest source's."""
    found = {
        slot: Found("built_in", slot, said)
        for topic in topics.every().values()
        for slot, said in topic.wording.items()
    }
    for whose in dict.fromkeys([of_product(owner.product_id), owner]):
        found |= {it.slot: Found(source_of(whose), it.slot, it.words) for it in every(whose)}
    return [found[slot] for slot in sorted(found) if slot.channel in channels.every()]


def _find(owner: Owner, slot: Slot) -> StoredWording:
    if found := db.session.scalar(
        select(StoredWording).filter_by(**owner.columns, **slot._asdict())
    ):
        return found
    raise NotFound("No wording has been written for that class and locale.")


def _audit(
    owner: Owner,
    slot: Slot,
    actor: str,
    action: str,
    before: dict[str, Any] | None,
    after: dict[str, Any] | None,
) -> None:
    which = owner.described(**slot._asdict())
    subject = owner.organisation.public_id if owner.organisation_id else str(which["product"])
    audit.record(
        actor, action, subject, before=before and which | before, after=after and which | after
    )
