"""Forms that must take effect once, however often the button is pressed."""

from datetime import datetime

from sqlalchemy import bindparam, text
from sqlalchemy.orm import Mapped, mapped_column

from nuntius import clock
from nuntius.database import Base, run
from nuntius.database.schema import UtcDateTime
from nuntius.identity.servers import hash_of


class Submission(Base):
    __tablename__ = "submissions"

    fingerprint: Mapped[str] = mapped_column(primary_key=True)
    at: Mapped[datetime]


_CLAIM = text(
    "INSERT INTO submissions (fingerprint, at) VALUES (:fingerprint, :at)"
    " ON CONFLICT (fingerprint) DO NOTHING"
).bindparams(bindparam("at", type_=UtcDateTime))


def is_first(submission: str) -> bool:
    """Call it first in the change's own transaction, so that a refusal uses nothing up."""
    return bool(run(_CLAIM, {"fingerprint": hash_of(submission), "at": clock.now()}).rowcount)
