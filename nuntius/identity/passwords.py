"""Passwords: checking one, changing one, and the single-use links that let one be chosen."""

import secrets
from datetime import datetime, timedelta
from functools import cache
from typing import Annotated, Literal

from pydantic import AfterValidator, Field
from sqlalchemy import ForeignKey, delete, select
from sqlalchemy.orm import Mapped, mapped_column
from werkzeug.security import check_password_hash, generate_password_hash

from nuntius import clock
from nuntius.content.addresses import Address
from nuntius.database import Base, db, run, transaction
from nuntius.errors import Invalid, NotFound, Unauthenticated
from nuntius.fields import Input
from nuntius.identity import audit, guesses, people, second_factor, sessions
from nuntius.identity.people import Person
from nuntius.identity.servers import hash_of

SHORTEST, LONGEST = 12, 200
FEWEST_DIFFERENT = 5

Purpose = Literal["invitation", "reset"]
LINK_LIFETIME: dict[Purpose, timedelta] = {
    "invitation": timedelta(days=7),
    "reset": timedelta(hours=1),
}


class PasswordLink(Base):
    __tablename__ = "password_links"

    token_hash: Mapped[str] = mapped_column(primary_key=True)
    person_id: Mapped[int] = mapped_column(ForeignKey(Person.id), index=True)
    expires_at: Mapped[datetime]


def _strong_enough(password: str) -> str:
    if not SHORTEST <= len(password) <= LONGEST:
        raise ValueError(f"It must be {SHORTEST} to {LONGEST} characters long")
    if len(set(password)) < FEWEST_DIFFERENT:
        raise ValueError(f"It must have at least {FEWEST_DIFFERENT} different characters")
    return password


class NewPassword(Input):
    password: Annotated[str, AfterValidator(_strong_enough), Field(repr=False)]

    def hashed(self) -> str:
        """Slow on purpose, so call it before a transaction."""
        return generate_password_hash(self.password)


class Claim(Input):
    """An e-mail address that someone gives as their own, not yet proved."""

    email: Address


class Credentials(Claim):
    password: str = Field(repr=False)


def identify(given: Credentials, address: str) -> Person:
    """An unknown address costs the same time and gets the same answer as a wrong password."""
    guesses.spend_for_address(address)
    guesses.spend("password", given.email)
    person = people.with_email(given.email)
    stored = person.password_hash if person else None
    if not check_password_hash(stored or _decoy(), given.password) or person is None:
        raise Unauthenticated("That e-mail address and password do not match.")
    return person


def forgotten_by(claim: Claim, address: str) -> Person | None:
    """Who to send a reset link to. Answer the same whether or not there is anyone."""
    guesses.spend_for_address(address)
    guesses.spend("reset", claim.email)
    return people.with_email(claim.email)


def confirm(person: Person, password: str, place: str = "password") -> None:
    """Ask again before something that an unattended browser must not be enough for."""
    guesses.spend("confirmation", person.email)
    if not matches(person, password):
        raise Invalid((place, "That is not your password."))


def matches(person: Person, password: str) -> bool:
    """Slow on purpose, so call it before a transaction."""
    return check_password_hash(person.password_hash or _decoy(), password)


@cache
def _decoy() -> str:
    return generate_password_hash(secrets.token_urlsafe(32))


def change(person: Person, new: NewPassword) -> None:
    hashed = new.hashed()
    with transaction():
        replace(person, hashed)
        audit.record(person.actor, "password.changed", person.email)


@transaction()
def replace(person: Person, hashed: str | None) -> None:
    """Change the password, and end every earlier session and link."""
    people.lock(person)
    person.password_hash = hashed
    sessions.end_all(person)
    withdraw_links(person)


@transaction()
def issue_link(person: Person, purpose: Purpose) -> str:
    """Whoever holds the token can become this person: show it to them, or to an admin."""
    token, now = secrets.token_urlsafe(32), clock.now()
    people.lock(person)
    run(delete(PasswordLink).filter_by(person_id=person.id).where(PasswordLink.expires_at < now))
    expires_at = now + LINK_LIFETIME[purpose]
    db.session.add(
        PasswordLink(token_hash=hash_of(token), person_id=person.id, expires_at=expires_at)
    )
    return token


@transaction()
def withdraw_links(person: Person) -> None:
    run(delete(PasswordLink).filter_by(person_id=person.id))


def holder_of_link(token: str) -> Person:
    live = (PasswordLink.token_hash == hash_of(token), PasswordLink.expires_at > clock.now())
    if person := db.session.scalar(select(Person).join(PasswordLink).where(*live)):
        return person
    raise NotFound("This link has been used or has expired. Ask for a new one.")


def use_link(token: str, new: NewPassword) -> Person:
    person, hashed = holder_of_link(token), new.hashed()
    # Unless the member who is joining the staff knows the old password, someone else may have set
    # up its second factor.
    may_be_another = person.staff_invited_at and not matches(person, new.password)
    with transaction():
        people.lock(person)
        holder_of_link(token)  # again, now that a racing use would have finished
        replace(person, hashed)
        person.staff_invited_at = None
        if may_be_another:
            second_factor.turn_off(person, person.actor)
        audit.record(person.actor, "password.chosen", person.email)
    return person
