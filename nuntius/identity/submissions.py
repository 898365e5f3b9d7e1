"""A record of each submitted form, so that a second submission is recognised."""

from datetime import datetime

from sqlalchemy import Row, bindparam, delete, select, text, update
from sqlalchemy.orm import Mapped, mapped_column

from nuntius import clock
from nuntius.database import Base, run, transaction
from nuntius.database.schema import UtcDateTime


class Submission(Base):
    __tablename__ = "submissions"

    fingerprint: Mapped[str] = mapped_column(primary_key=True)
    at: Mapped[datetime]
    led_to: Mapped[str | None]  # an address, once the form has done its work


_CLAIM = text(
    "INSERT INTO submissions (fingerprint, at) VALUES (:fingerprint, :at)"
    " ON CONFLICT (fingerprint) DO NOTHING"
).bindparams(bindparam("at", type_=UtcDateTime))


@transaction()
def claim(fingerprint: str) -> Row[datetime, str | None] | None:
    """None if this is the first press. Otherwise, when the first came and where it led."""
    earlier = select(Submission.at, Submission.led_to).filter_by(fingerprint=fingerprint)
    while not run(_CLAIM, {"fingerprint": fingerprint, "at": clock.now()}).rowcount:
        if found := run(earlier).first():  # unless it was released between the two statements
            return found
    return None


@transaction()
def finish(fingerprint: str, led_to: str) -> None:
    run(update(Submission).filter_by(fingerprint=fingerprint).values(led_to=led_to))


@transaction()
def release(fingerprint: str) -> None:
    """The form changed nothing, so it may be sent again."""
    run(delete(Submission).filter_by(fingerprint=fingerprint))
