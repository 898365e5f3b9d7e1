"""A product's own users: where each is reached, in which language, and what they have muted."""

from collections.abc import Collection
from datetime import datetime
from typing import Annotated

from pydantic import Field
from sqlalchemy import JSON, Connection, PrimaryKeyConstraint, delete, event, inspect, select
from sqlalchemy.orm import Mapped, mapped_column

from nuntius import clock
from nuntius.blocklist import preference_links
from nuntius.callers import Client
from nuntius.database import Base, Prepared, among, bindparams, db, run, transaction, upsert
from nuntius.errors import Invalid, NotFound, refuse_any
from nuntius.notifications import inbox, topics
from nuntius.notifications.contacts import Contacts, HasDetails, search_indexes
from nuntius.notifications.mutes import Mute
from nuntius.notifications.owners import Owned, Owner
from nuntius.notifications.requests import Details
from nuntius.paging import Page, page_by

MOST_MUTES = 200  # of a product's, which may send the person's own back with them

_NO_SUCH = "There is no such person."


class Person(Owned, HasDetails, Base):
    __tablename__ = "notification_people"
    __table_args__ = (
        PrimaryKeyConstraint("organisation_id", "product_id", "own_id"),
        *search_indexes(),
    )

    own_id: Mapped[str]
    muted: Mapped[list[str]] = mapped_column(JSON)  # the product's entries and the person's own
    muted_by_person: Mapped[list[str]] = mapped_column(JSON, server_default="[]")
    changed_at: Mapped[datetime]

    @property
    def has_slack(self) -> bool:
        return self.sealed_slack is not None


@event.listens_for(Person, "after_update")
def _tell_topics_of_a_new_zone(_: object, connection: Connection, person: Person) -> None:
    if inspect(person).attrs.timezone.history.has_changes():
        for topic in topics.every().values():
            if topic.follow_zone:
                topic.follow_zone(connection, person.owner, person.own_id)


class PersonChange(Details):
    """What is left out stays as it was, and null removes it."""

    muted: Annotated[list[Mute], Field(max_length=1000)] | None = Field(
        None,
        description="Events, patterns such as `appointment_*`, channels, or an event on one"
        f" channel, such as `absent:sms`. Up to {MOST_MUTES}, besides those that the person"
        " has muted for themselves, which stay whether or not they are given.",
    )


def find(owner: Owner, own_id: str) -> Person:
    if person := db.session.get(Person, (*owner, own_id)):
        return person
    raise NotFound(_NO_SUCH)


def page(owner: Owner, cursor: str | None, *, email: str | None, phone: str | None) -> Page[Person]:
    """In the order of their IDs."""
    query = select(Person).filter_by(**owner.columns)
    if email is not None:
        query = query.filter_by(email=email)
    if phone is not None:
        query = query.filter_by(phone=phone)
    return page_by(query, [Person.own_id], cursor)


def find_many(wanted: Collection[tuple[Owner, str]]) -> dict[tuple[Owner, str], Person]:
    """The people who are stored, by owner and ID. Any others are left out."""
    found: dict[tuple[Owner, str], Person] = {}
    for owner in {owner for owner, _ in wanted}:
        own_ids = [own_id for whose, own_id in wanted if whose == owner]
        theirs = select(Person).filter_by(**owner.columns).where(Person.own_id.in_(own_ids))
        found |= {(owner, person.own_id): person for person in db.session.scalars(theirs)}
    return found


def change(client: Client, own_id: str, wanted: PersonChange) -> Person:
    """Call it outside any transaction, as it resolves a Slack address's host."""
    owner = Owner.of(client)
    columns = Contacts(client).columns(wanted)
    refuse_any((columns.pop("bad_contacts") or {}).items())
    with transaction():
        person = _locked(owner, own_id)
        if len(set(wanted.muted or ()).difference(person.muted_by_person)) > MOST_MUTES:
            raise Invalid(("muted", f"It may hold {MOST_MUTES}, besides the person's own."))
        columns["muted"] = _joined(wanted.muted or [], person.muted_by_person)
        for name, value in columns.items():
            if name.removeprefix("sealed_") in wanted.model_fields_set:
                setattr(person, name, value)
    return person


@transaction()
def change_own_mutes(owner: Owner, own_id: str, add: list[str], lift: Collection[str]) -> None:
    """Apply a person's choices from their page. They can lift only the mutes that they added."""
    person = _locked(owner, own_id)
    lifted = set(lift).intersection(person.muted_by_person)
    person.muted = _joined([it for it in person.muted if it not in lifted], add)
    person.muted_by_person = _joined([it for it in person.muted_by_person if it not in lifted], add)


def _locked(owner: Owner, own_id: str) -> Person:
    """Lock a person, adding them if missing. Call it in the transaction that changes them."""
    key, changed = {**owner.columns, "own_id": own_id}, {"changed_at": clock.now()}
    new = upsert(Person).values(**key, **changed, muted=[])
    run(new.on_conflict_do_update(index_elements=list(key), set_=changed))
    return find(owner, own_id)


def _joined(first: list[str], second: list[str]) -> list[str]:
    return list(dict.fromkeys(first + second))


def remove(owner: Owner, own_id: str) -> None:
    # Their links go first, or a press on their page could store them again.
    had_links = preference_links.forget(*owner, own_id)
    if not forget(owner, own_id) and not had_links:
        raise NotFound(_NO_SUCH)


@transaction()
def forget(owner: Owner, own_id: str) -> bool:
    """Their inbox goes too, with what would make it again. False if there was nothing."""
    was_kept = run(delete(Person).filter_by(**owner.columns, own_id=own_id)).rowcount
    return inbox.remove_whole(owner, own_id) or bool(was_kept)


_KNOWN = Prepared(
    select(Person.own_id, Person.name, Person.locale)
    .filter_by(**bindparams(*Owner._fields))
    .where(among(Person.own_id, "ids"))
)


def names_and_locales(owner: Owner, own_ids: list[str]) -> dict[str, tuple[str | None, str | None]]:
    found = _KNOWN.run({**owner.columns, "ids": own_ids}) if own_ids else []
    return {own_id: (name, locale) for own_id, name, locale in found}
