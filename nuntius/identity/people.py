"""Whoever can sign in, by e-mail address. What they may enter is decided by `staff` and members."""

from contextlib import suppress
from datetime import datetime
from typing import Literal

from sqlalchemy import CheckConstraint, select, update
from sqlalchemy.orm import Mapped, mapped_column

from nuntius import clock
from nuntius.content.addresses import BadAddress, normalise
from nuntius.database import Base, Id, db, run, transaction, upsert
from nuntius.fields import Input, TimeZone
from nuntius.identity import audit
from nuntius.ids import new_id

StaffRole = Literal["admin", "support"]


class Person(Base):
    __tablename__ = "people"
    __table_args__ = (CheckConstraint("staff_role IN ('admin', 'support')", name="staff_role"),)

    id: Mapped[Id]
    public_id: Mapped[str] = mapped_column(unique=True)
    email: Mapped[str] = mapped_column(unique=True)
    staff_role: Mapped[StaffRole | None]
    timezone: Mapped[str | None]  # None follows the Service's
    password_hash: Mapped[str | None]  # None until an invitation is accepted
    created_at: Mapped[datetime]
    signed_in_at: Mapped[datetime | None]
    # Set while a member who has a password has yet to accept an invitation to the staff. Whoever
    # added them as a member could have chosen that password, so it does not open the console.
    staff_invited_at: Mapped[datetime | None]

    @property
    def is_staff(self) -> bool:
        return self.staff_role is not None and self.staff_invited_at is None

    @property
    def actor(self) -> str:
        """Their name in the audit log and the ledger."""
        return f"{'staff' if self.is_staff else 'member'}:{self.email}"


class Preferences(Input):
    timezone: TimeZone | None


def with_email(typed: str) -> Person | None:
    with suppress(BadAddress):
        return db.session.scalar(select(Person).filter_by(email=normalise(typed)))
    return None


def found_or_added(email: str) -> Person:
    """Call it inside a transaction, with an address that `Address` has checked."""
    new = upsert(Person).values(public_id=new_id("per"), email=email, created_at=clock.now())
    run(new.on_conflict_do_nothing(index_elements=[Person.email]))
    return db.session.scalars(select(Person).filter_by(email=email)).one()


def lock(person: Person) -> None:
    """Serialise changes to one person's credentials."""
    db.session.flush()
    run(update(Person).filter_by(id=person.id).values(email=Person.email))
    db.session.refresh(person)


@transaction()
def set_preferences(person: Person, preferences: Preferences) -> None:
    before, after = {"timezone": person.timezone}, preferences.model_dump()
    if after != before:
        audit.record(person.actor, "person.changed", person.email, before=before, after=after)
    person.timezone = preferences.timezone
