"""Signs of pumping, kept for a day so that staff who were asleep still see them."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Literal

from sqlalchemy import ForeignKey, delete, select
from sqlalchemy.orm import Mapped, joinedload, mapped_column, relationship

from nuntius import clock
from nuntius.database import Base, db, run, transaction, upsert
from nuntius.identity import audit, twins
from nuntius.identity.organisations import Organisation

MATTERS_FOR = timedelta(days=1)
RENEWED_EVERY = timedelta(minutes=1)  # at most, so that a flood of refusals is no flood of writes

Cause = Literal["ceiling", "share", "foreign_cap", "new_country"]  # the gravest first


class Alarm(Base):
    __tablename__ = "code_alarms"

    organisation_id: Mapped[int] = mapped_column(ForeignKey(Organisation.id), primary_key=True)
    country: Mapped[str] = mapped_column(primary_key=True)
    cause: Mapped[Cause] = mapped_column(primary_key=True)
    first_at: Mapped[datetime]
    last_at: Mapped[datetime]

    organisation: Mapped[Organisation] = relationship()


def sound(organisation_id: int, country: str, cause: Cause) -> None:
    if twins.is_twin(organisation_id):
        return
    key, now = {"organisation_id": organisation_id, "country": country, "cause": cause}, clock.now()
    last_at = run(select(Alarm.last_at).filter_by(**key)).scalar()
    if last_at and now < last_at + RENEWED_EVERY:
        return
    times = {"first_at": now, "last_at": now}
    renewed = {"last_at": now} if last_at and now < last_at + MATTERS_FOR else times
    with transaction():
        run(upsert(Alarm).values(key | times).on_conflict_do_update(None, key, set_=renewed))


def sounding(organisation: Organisation | None = None) -> Sequence[Alarm]:
    """The current alarms, oldest first."""
    query = select(Alarm).where(Alarm.last_at > clock.now() - MATTERS_FOR)
    if organisation:
        query = query.filter_by(organisation_id=organisation.id)
    query = query.options(joinedload(Alarm.organisation)).order_by(Alarm.first_at, Alarm.country)
    return db.session.scalars(query).all()


@transaction()
def dismiss(organisation: Organisation, country: str, actor: str) -> None:
    """It sounds again if its cause comes again."""
    if run(delete(Alarm).filter_by(organisation_id=organisation.id, country=country)).rowcount:
        audit.record(actor, "alarm.dismissed", organisation.public_id, after={"country": country})
