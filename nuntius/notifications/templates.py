"""Wording by event, channel, class and locale: an organisation's, its product's, or built in."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Annotated, Any, NamedTuple

from pydantic import Field
from sqlalchemy import JSON, UniqueConstraint, bindparam, literal, select
from sqlalchemy.orm import Mapped, mapped_column

from nuntius import clock
from nuntius.client.checks.fields import Tag
from nuntius.client.checks.notifications import Audience, OrBlank, WordsRequest
from nuntius.content import locales
from nuntius.database import Base, Id, Prepared, among, bindparams, db, run, transaction, upsert
from nuntius.errors import NotFound
from nuntius.fields import Input
from nuntius.identity import audit
from nuntius.notifications import channels, rendering, topics
from nuntius.notifications.owners import EVERY_ORGANISATION, Owner, Source
from nuntius.notifications.requests import event_named
from nuntius.notifications.topics import Slot
from nuntius.providers.channels.contract import Words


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


class Listed(NamedTuple):
    written: Found
    used: Found  # differs if a nearer source has a locale that this one falls back to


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
        self._owner, self._event = owner.live, event
        self._found: dict[tuple[str, Audience, str | None], Found | None] = {}

    def find(self, channel: str, audience: Audience, locale: str | None) -> Found | None:
        """The nearest source that has any of the locale's fallbacks."""
        if (key := (channel, audience, locale)) not in self._found:
            self._found[key] = self._nearest(*key)
        return self._found[key]

    def _nearest(self, channel: str, audience: Audience, locale: str | None) -> Found | None:
        """It reads only these slots, since an event may have wording in any number of locales."""
        slot = Slot(self._event, channel, audience, locale or locales.DEFAULT)
        wanted = {**self._owner.columns, **slot._asdict(), "locales": locales.fallbacks(locale)}
        stored = [
            Found(
                Owner(whose, self._owner.product_id).source,
                slot._replace(locale=tag),
                Words(**parts),
            )
            for whose, tag, parts in _CANDIDATES.run(wanted)
        ]
        return _winner(slot, {(it.source, it.slot): it for it in stored})


def _winner(slot: Slot, stored: Mapping[tuple[Source, Slot], Found]) -> Found | None:
    slots = [slot._replace(locale=tag) for tag in locales.fallbacks(slot.locale)]
    for source in ("organisation", "product"):
        for each in slots:
            if found := stored.get((source, each)):
                return found
    for each in slots:
        if said := topics.built_in(each):
            return Found("built_in", each, said)
    return None


def change(owner: Owner, slot: Slot, typed: WordsRequest, actor: str) -> Found:
    """Call it outside any transaction, as it sanitises HTML."""
    return _keep(owner, slot, rendering.parse(channels.find(slot.channel), typed), actor)


@transaction()
def _keep(owner: Owner, slot: Slot, said: Words, actor: str) -> Found:
    key, changed = owner.columns | slot._asdict(), {"changed_at": clock.now()}
    new = upsert(StoredWording).values(**key, **changed, parts={})
    run(new.on_conflict_do_update(index_elements=list(key), set_=changed))
    wording = own(owner, slot)
    before, wording.parts = wording.parts or None, rendering.stored(said)
    _audit(owner, slot, actor, "wording.set", before, wording.parts)
    return Found(owner.source, slot, said)


@transaction()
def remove(owner: Owner, slot: Slot, actor: str) -> None:
    wording = own(owner, slot)
    _audit(owner, slot, actor, "wording.removed", wording.parts, None)
    db.session.delete(wording)


def every(owner: Owner) -> Sequence[StoredWording]:
    order = [getattr(StoredWording, name) for name in Slot._fields]
    query = select(StoredWording).filter_by(**owner.live.columns).order_by(*order)
    return db.session.scalars(query).all()


def listed(owner: Owner) -> list[Listed]:
    """For each slot that has wording, the nearest source's, and what its readers really get."""
    stored = {
        (whose.source, it.slot): Found(whose.source, it.slot, it.words)
        for whose in dict.fromkeys([Owner.of_product(owner.product_id), owner])
        for it in every(whose)
    }
    written = {
        slot: Found("built_in", slot, said)
        for topic in topics.every().values()
        for slot, said in topic.wording.items()
    } | {it.slot: it for it in stored.values()}
    return [
        Listed(found, _winner(slot, stored) or found)
        for slot, found in sorted(
            written.items(), key=lambda it: (it[1].source == "built_in", it[0])
        )
        if slot.channel in channels.every()
    ]


def own(owner: Owner, slot: Slot) -> StoredWording:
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
    was, now = (parts and which | parts for parts in (before, after))
    audit.record(actor, action, owner.audit_subject, before=was, after=now)
