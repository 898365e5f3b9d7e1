"""A customer's Confirm or Cancel, by link, reply or button. The product still owns the status."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import select, update

from nuntius import clock
from nuntius.client.checks.bookings import STILL_ON
from nuntius.content import link_codes
from nuntius.database import db, run, transaction
from nuntius.errors import Conflict, NotFound
from nuntius.identity.servers import Server
from nuntius.notifications.records import Delivery, Notification, Recipient
from nuntius.reminders import appointments, last_check, notifying
from nuntius.reminders.answer_links import CODE_LENGTH, AnswerLink
from nuntius.reminders.appointments import CUSTOMER, TOPIC, Answer, Appointment, Choice, Source
from nuntius.webhooks import events

State = Literal["open", "cancelled", "past"]

_NO_SUCH = "There is no such link."
_CLOSED = {"cancelled": "The appointment is cancelled.", "past": "The appointment has passed."}


@dataclass(frozen=True)
class Question:
    """All that the holder of a link may see. It names no person and no service."""

    code: str
    organisation: str
    locale: str | None
    zone: str
    starts_at: datetime
    ends_at: datetime | None
    fingerprint: str  # of that time, for `answer_by_link`
    has_moved: bool  # since the link was sent
    state: State
    answer: Choice | None


def question_for(tapped: str) -> Question:
    """It changes nothing. Raises NotFound."""
    link, appointment = _linked(tapped)
    _require_the_customer(link, appointment)
    stored = notifying.stored_customers([appointment]).get(appointment.id)
    return Question(
        code=link.code,
        organisation=appointment.organisation.name,
        locale=appointment.customer.locale or (stored.locale if stored else None),
        zone=appointment.zone,
        starts_at=appointment.starts_at,
        ends_at=appointment.ends_at,
        fingerprint=appointment.booking.fingerprint,
        has_moved=link.fingerprint != appointment.booking.fingerprint,
        state=_state_of(appointment),
        answer=appointment.answer.choice if appointment.answer else None,
    )


@transaction()
def answer_by_link(code: str, choice: Choice, seen: str) -> None:
    """`seen` is the fingerprint of the time that the page showed. Raises NotFound or Conflict."""
    link, appointment = _linked(code)
    appointments.lock(appointment)
    _require_the_customer(link, appointment)
    if (state := _state_of(appointment)) != "open":
        raise Conflict(_CLOSED[state])
    if seen != appointment.booking.fingerprint:
        raise Conflict("The appointment has moved. Look at its new time, and answer again.")
    _keep(appointment, choice, "link")


@transaction()
def answer_to_delivery(
    delivery_id: int, choice: Choice, source: Literal["reply", "button"]
) -> bool:
    """Whether it counts as an answer, which a repeated one does.

    It locks the appointment, so call it before anything that locks a notification.
    """
    found = db.session.execute(
        select(Notification, Recipient)
        .join_from(Delivery, Notification, Notification.id == Delivery.notification_id)
        .join(Delivery.recipient)
        .where(Delivery.id == delivery_id, Delivery.position == CUSTOMER)
        .where(Notification.topic == TOPIC, Notification.event.in_(STILL_ON))
    ).first()
    if found is None:
        return False
    told, recipient = found
    appointment = appointments.find(told.owner, told.about_id or "")
    appointments.lock(appointment)
    if (
        not _speaks_for(recipient, appointment)
        or _state_of(appointment) != "open"
        or last_check.moves_in(told.fingerprint or "") != appointment.moves
    ):
        return False
    _keep(appointment, choice, source)
    return True


def clear(appointment: Appointment) -> None:
    """Withdraw the answer, which stays in the history. The caller holds the appointment's lock."""
    run(update(Answer).filter_by(appointment_id=appointment.id, stands=True).values(stands=False))
    db.session.expire(appointment, ["answer"])


def _linked(tapped: str) -> tuple[AnswerLink, Appointment]:
    code = link_codes.code_in(tapped, CODE_LENGTH)
    if code is None or (link := db.session.get(AnswerLink, code)) is None:
        raise NotFound(_NO_SUCH)
    return link, db.session.get_one(Appointment, link.appointment_id)


def _require_the_customer(link: AnswerLink, appointment: Appointment) -> None:
    told = select(Recipient).filter_by(position=CUSTOMER).join(Notification)
    recipient = db.session.scalar(told.where(Notification.public_id == link.notification))
    if recipient is None or not _speaks_for(recipient, appointment):
        raise NotFound(_NO_SUCH)


def _speaks_for(recipient: Recipient, appointment: Appointment) -> bool:
    """Whether the recipient is still the customer. A replaced contact may be a stranger's."""
    customer = appointment.customer
    contacts = ((recipient.phone, customer.phone), (recipient.email, customer.email))
    return (
        recipient.erased_at is None
        and appointments.is_same_person(recipient, customer)
        and not any(then and now and then != now for then, now in contacts)
        and appointment.owner.is_subscribed  # or nobody would hear the answer
    )


def _state_of(appointment: Appointment) -> State:
    if appointment.status == "cancelled":
        return "cancelled"
    is_to_come = appointment.booking.is_expected and clock.now() < appointment.starts_at
    return "open" if is_to_come else "past"


def _keep(appointment: Appointment, choice: Choice, source: Source) -> None:
    if appointment.answer and appointment.answer.choice == choice:
        return
    clear(appointment)
    now, starts_at = clock.now(), appointment.starts_at
    said = {"choice": choice, "source": source}
    db.session.add(
        Answer(appointment_id=appointment.id, **said, at=now, starts_at=starts_at, stands=True)
    )
    db.session.flush()
    data = {
        "appointment": appointment.own_id,
        "answer": choice,
        "source": source,
        "starts_at": starts_at.isoformat().replace("+00:00", "Z"),
    }
    event = events.Event("appointment.answered", appointment.organisation_id, data)
    events.tell_products([event], Server.product_id == (appointment.product_id or None))
