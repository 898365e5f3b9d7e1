"""When each person last chose. Providers retry, so an old choice can arrive after a newer one."""

from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from nuntius.database import Base, run, upsert


class LastChoice(Base):
    __tablename__ = "reply_choices"

    person: Mapped[str] = mapped_column(primary_key=True)
    place: Mapped[str] = mapped_column(primary_key=True)  # our number, or a WhatsApp account
    about: Mapped[str] = mapped_column(primary_key=True)  # what is stopped, or a message's ID
    chosen_at: Mapped[datetime]


def is_latest(person: str, place: str, about: str, at: datetime, *, may_tie: bool = True) -> bool:
    """Whether this is the person's newest choice, which is then recorded.

    The row stays locked, so one person's choices are acted on one at a time.
    """
    key = {"person": person, "place": place, "about": about}
    is_newer = LastChoice.chosen_at <= at if may_tie else LastChoice.chosen_at < at
    noted = (
        upsert(LastChoice)
        .values(**key, chosen_at=at)
        .on_conflict_do_update(index_elements=list(key), set_={"chosen_at": at}, where=is_newer)
    )
    return run(noted.returning(LastChoice.person)).first() is not None
