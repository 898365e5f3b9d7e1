"""`{answer_url}`: a short link to the page where a customer confirms or cancels."""

import secrets
from collections.abc import Sequence

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from nuntius.config import config
from nuntius.database import Base, insert_many
from nuntius.reminders.appointments import Appointment
from nuntius.vault import vault

TOKEN = "answer_url"
CODE_LENGTH = 12  # 71 bits


class AnswerLink(Base):
    """Lets the recipient of its notification answer, for as long as they are the customer."""

    __tablename__ = "appointment_answer_links"

    code: Mapped[str] = mapped_column(primary_key=True)
    appointment_id: Mapped[int] = mapped_column(ForeignKey(Appointment.id), index=True)
    notification: Mapped[str] = mapped_column(index=True)  # a public ID
    fingerprint: Mapped[str]  # of the time that it was sent with


def new_code() -> str:
    return vault().link_code("answer links", secrets.token_hex(), CODE_LENGTH)


def url_of(code: str) -> str:
    return f"{config().base_url}/a/{code}"


def example() -> dict[str, str]:
    """The token's value for a preview, as long as a real one."""
    return {TOKEN: url_of("x" * CODE_LENGTH)}


def keep(links: Sequence[tuple[str, Appointment, str]]) -> None:
    """Store (code, appointment, notification) links, in the transaction that adds the last."""
    rows = [
        {
            "code": code,
            "appointment_id": appointment.id,
            "notification": notification,
            "fingerprint": appointment.booking.fingerprint,
        }
        for code, appointment, notification in links
    ]
    insert_many(AnswerLink, rows)
