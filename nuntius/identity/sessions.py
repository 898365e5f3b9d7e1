"""Who is signed in. A cookie holds only a token, so deleting the row ends the session."""

import secrets
from datetime import datetime, timedelta

from sqlalchemy import ForeignKey, delete, select
from sqlalchemy.orm import Mapped, mapped_column

from nuntius import clock
from nuntius.database import Base, db, run, transaction
from nuntius.errors import Unauthenticated
from nuntius.identity import people
from nuntius.identity.people import Person
from nuntius.identity.servers import hash_of

LIFETIME = timedelta(hours=12)


class Session(Base):
    __tablename__ = "sessions"

    token_hash: Mapped[str] = mapped_column(primary_key=True)
    person_id: Mapped[int] = mapped_column(ForeignKey(Person.id), index=True)
    expires_at: Mapped[datetime]


def begin(person: Person) -> str:
    token, now = secrets.token_urlsafe(32), clock.now()
    proven = person.password_hash
    with transaction():
        people.lock(person)
        if person.password_hash != proven:  # or this session would outlive the password change
            raise Unauthenticated("The password has just been changed. Sign in again.")
        person.signed_in_at = now
        run(delete(Session).where(Session.person_id == person.id, Session.expires_at < now))
        db.session.add(
            Session(token_hash=hash_of(token), person_id=person.id, expires_at=now + LIFETIME)
        )
    return token


def holder_of(token: str) -> Person | None:
    live = (Session.token_hash == hash_of(token), Session.expires_at > clock.now())
    return db.session.scalar(select(Person).join(Session).where(*live))


@transaction()
def end(token: str) -> None:
    run(delete(Session).filter_by(token_hash=hash_of(token)))


@transaction()
def end_all(person: Person) -> None:
    run(delete(Session).filter_by(person_id=person.id))
