"""An appointment, who is at it, its history, its answers, and the reminders queued for it."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import JSON, CheckConstraint, ForeignKey, Index, Select, UniqueConstraint, select
from sqlalchemy.orm import Mapped, mapped_column, relationship

from nuntius.client.checks.bookings import Booking, Status
from nuntius.client.checks.notifications import Audience
from nuntius.database import Base, Id, db, run
from nuntius.database.schema import only_where
from nuntius.errors import NotFound
from nuntius.identity import names
from nuntius.identity.organisations import Organisation
from nuntius.identity.servers import Server
from nuntius.notifications.contacts import HasGivenDetails, search_indexes
from nuntius.notifications.owners import Owned, Owner
from nuntius.notifications.records import Recipient

TOPIC = "appointment"
CUSTOMER = 0  # an attendee's position

Choice = Literal["confirmed", "cancelled"]
Source = Literal["link", "reply", "button"]


class HasBooking:
    status: Mapped[Status]
    starts_at: Mapped[datetime]
    ends_at: Mapped[datetime | None]

    @property
    def booking(self) -> Booking:
        return Booking(self.status, self.starts_at, self.ends_at)


class Appointment(Owned, HasBooking, Base):
    """Its row's lock guards its attendees, its history, its answers and its reminders too."""

    __tablename__ = "appointments"
    __table_args__ = (
        UniqueConstraint("organisation_id", "product_id", "own_id"),
        CheckConstraint("ends_at >= starts_at", name="ends_at"),
        Index(None, "organisation_id", "product_id", "starts_at"),
        Index(None, "look_at", **only_where("look_at IS NOT NULL")),
    )

    id: Mapped[Id]
    own_id: Mapped[str]
    server_id: Mapped[int] = mapped_column(ForeignKey(Server.id))  # the last to put it
    version: Mapped[int | None]
    timezone: Mapped[str | None]
    shared_values: Mapped[dict[str, Any]] = mapped_column(JSON)
    booked_at: Mapped[datetime]
    moved_at: Mapped[datetime | None]  # or when it was reinstated
    moves: Mapped[int]
    confirmed_for: Mapped[str | None]  # a fingerprint
    calendar_sequence: Mapped[int | None]  # of its latest calendar file, if it has had one
    marked_reminded: Mapped[bool | None]  # by the product, for display only
    look_at: Mapped[datetime | None]  # no reminder falls due before this

    organisation: Mapped[Organisation] = relationship(viewonly=True)
    attendees: Mapped[list["Attendee"]] = relationship(
        order_by="Attendee.position", cascade="all, delete-orphan"
    )
    answer: Mapped["Answer | None"] = relationship(
        primaryjoin="and_(Answer.appointment_id == Appointment.id, Answer.stands)", viewonly=True
    )

    @property
    def customer(self) -> "Attendee":
        return self.attendees[CUSTOMER]

    @property
    def staff(self) -> list["Attendee"]:
        return self.attendees[CUSTOMER + 1 :]

    @property
    def zone(self) -> str:
        return self.timezone or self.organisation.timezone


class Attendee(HasGivenDetails, Base):
    """With only the details that the product gave. The rest are read as each delivery goes."""

    __tablename__ = "appointment_attendees"
    __table_args__ = (*search_indexes(),)

    appointment_id: Mapped[int] = mapped_column(ForeignKey(Appointment.id), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    own_id: Mapped[str | None]
    own_values: Mapped[dict[str, Any]] = mapped_column(JSON)
    via: Mapped[list[str] | None] = mapped_column(JSON(none_as_null=True))

    @property
    def audience(self) -> Audience:
        return "customer" if self.position == CUSTOMER else "internal"

    def takes(self, channel: str) -> bool:
        return self.via is None or channel in self.via


class Change(HasBooking, Base):
    """An appointment's status and time after one change to either."""

    __tablename__ = "appointment_changes"

    id: Mapped[Id]
    appointment_id: Mapped[int] = mapped_column(ForeignKey(Appointment.id), index=True)
    at: Mapped[datetime]
    notification: Mapped[str | None]  # a public ID


class Answer(Base):
    """One answer from the customer. Earlier answers are kept."""

    __tablename__ = "appointment_answers"

    id: Mapped[Id]
    appointment_id: Mapped[int] = mapped_column(ForeignKey(Appointment.id), index=True)
    choice: Mapped[Choice]
    source: Mapped[Source]
    at: Mapped[datetime]
    starts_at: Mapped[datetime]  # the time that they answered
    stands: Mapped[bool]  # until another answer, a move or another customer


class QueuedReminder(Base):
    """Its key is what makes a reminder go once for a time, a channel and an offset.

    After a move back to that time there may be another row, for those whom the first never reached.
    """

    __tablename__ = "appointment_reminders"

    appointment_id: Mapped[int] = mapped_column(ForeignKey(Appointment.id), primary_key=True)
    fingerprint: Mapped[str] = mapped_column(primary_key=True)
    channel: Mapped[str] = mapped_column(primary_key=True)
    minutes: Mapped[int] = mapped_column(primary_key=True)
    moves: Mapped[int] = mapped_column(primary_key=True)  # the appointment's, when it was queued
    queued_at: Mapped[datetime]
    notification: Mapped[str]  # a public ID


def of(owner: Owner) -> Select[Appointment]:
    return select(Appointment).filter_by(**owner.columns)


def find(owner: Owner, own_id: str) -> Appointment:
    if appointment := db.session.scalar(of(owner).filter_by(own_id=own_id)):
        return appointment
    raise NotFound("There is no such appointment.")


def locked(owner: Owner, own_id: str) -> Appointment | None:
    return db.session.scalar(of(owner).filter_by(own_id=own_id).with_for_update(key_share=True))


def lock(appointment: Appointment) -> None:
    """Lock an appointment and read it afresh, since it may have changed during the wait."""
    run(select(Appointment.id).filter_by(id=appointment.id).with_for_update(key_share=True))
    db.session.expire(appointment)


def is_same_person(one: Attendee | Recipient, other: Attendee) -> bool:
    """Compare IDs, or else names, or else contacts. Names come first, as families share a phone."""
    if one.own_id and other.own_id:
        return one.own_id == other.own_id
    if one.name and other.name:
        return names.folded(one.name) == names.folded(other.name)
    contacts = ((one.phone, other.phone), (one.email, other.email))
    return any(first and first == second for first, second in contacts)


def answers_to(appointment: Appointment) -> Sequence[Answer]:
    query = select(Answer).filter_by(appointment_id=appointment.id).order_by(Answer.id)
    return db.session.scalars(query).all()


def changes_to(appointment: Appointment) -> Sequence[Change]:
    query = select(Change).filter_by(appointment_id=appointment.id).order_by(Change.id)
    return db.session.scalars(query).all()


def reminders_of(*appointments: Appointment) -> dict[int, list[QueuedReminder]]:
    """By appointment, for every time that it has had, from before its first move onwards."""
    found: dict[int, list[QueuedReminder]] = {each.id: [] for each in appointments}
    query = select(QueuedReminder).where(QueuedReminder.appointment_id.in_(found))
    for reminder in db.session.scalars(query.order_by(QueuedReminder.moves)):
        found[reminder.appointment_id].append(reminder)
    return found
