"""Erasing a person from products' people, notifications, inboxes and appointments."""

from collections.abc import Sequence

from sqlalchemy import delete, or_, select, update

from nuntius import clock
from nuntius.database import run, transaction
from nuntius.dispatch.delivery_hooks import ERASED
from nuntius.notifications import cancelling, people
from nuntius.notifications.attachments import NotificationAttachment
from nuntius.notifications.contacts import GIVEN_DETAILS
from nuntius.notifications.inbox import Item
from nuntius.notifications.records import Attempt, Delivery, Notification, Recipient, uid_of
from nuntius.reminders.answer_links import AnswerLink
from nuntius.reminders.appointments import CUSTOMER, Answer, Appointment, Attendee
from nuntius.retention import attachments
from nuntius.retention.parts import Row, among, in_parts
from nuntius.retention.traces import ATTENDEE, DELIVERED_TO, RECIPIENT, Traces

_NO_DETAILS = dict.fromkeys(("own_id", *GIVEN_DETAILS))


def erase(chosen: Sequence[Traces]) -> dict[str, int]:
    recipients = sorted({place for each in chosen for place in each.recipients})
    attendees = sorted({place for each in chosen for place in each.attendees})
    for part in in_parts(recipients):
        _attachments(part)
        _blank_recipients(part)
        cancelling.cancel_some(or_(*among(DELIVERED_TO, part)), ERASED)
    for part in in_parts(attendees):
        _blank_attendees(part)
    stored = sum(
        people.forget(each.owner, each.own_id)
        for each in chosen
        if each.owner and each.own_id and each.holds_the_id
    )
    return {"notifications": len(recipients), "appointments": len(attendees), "people": stored}


def _attachments(places: Sequence[Row]) -> None:
    """Erase the recipients' own attachments, and shared ones if no other recipient is left."""
    kept = NotificationAttachment
    [are_they] = among(RECIPIENT, places)
    others = select(Recipient.position).where(~are_they)
    others = others.filter_by(notification_id=kept.notification_id, erased_at=None)
    to_them_alone = kept.notification_id.in_({id_ for id_, _ in places}) & ~others.exists()
    attachments.erase(
        kept, or_(*among((kept.notification_id, kept.position), places), to_them_alone)
    )


@transaction()
def _blank_recipients(places: Sequence[Row]) -> None:
    """From here on, the last checks stop any delivery that cancelling misses."""
    theirs = Notification.id.in_({id_ for id_, _ in places})
    locked = select(Notification.id, Notification.public_id).where(theirs).order_by(Notification.id)
    public_ids = {row.id: row.public_id for row in run(locked.with_for_update(key_share=True))}
    [are_they], [to_them] = among(RECIPIENT, places), among(DELIVERED_TO, places)
    blanked = update(Recipient).where(are_they)
    run(blanked.values(**_NO_DETAILS, values_json=None, erased_at=clock.now()))
    run(
        update(Delivery)
        .where(to_them)
        .values(detail=None, sealed_values=None, sealed_test_words=None)
    )
    tries = Attempt.delivery_id.in_(select(Delivery.id).where(to_them))
    run(update(Attempt).where(tries).values(detail=None))
    uids = [uid_of(public_ids[id_], position) for id_, position in places if id_ in public_ids]
    run(update(Item).where(Item.uid.in_(uids)).values(data_json="{}"))
    others = select(Recipient.position).filter_by(notification_id=Notification.id, erased_at=None)
    to_them_alone = update(Notification).where(theirs, ~others.exists())
    run(
        to_them_alone.values(
            shared_values={}, sealed_values=None, content={}, reference=None, calendar_entry=None
        )
    )


@transaction()
def _blank_attendees(places: Sequence[Row]) -> None:
    booked = [id_ for id_, position in places if position == CUSTOMER]
    run(update(Appointment).where(Appointment.id.in_(booked)).values(shared_values={}))
    for kept in (AnswerLink, Answer):
        run(delete(kept).where(kept.appointment_id.in_(booked)))
    blanked = update(Attendee).where(*among(ATTENDEE, places))
    run(blanked.values(**_NO_DETAILS, own_values={}, via=[]))
