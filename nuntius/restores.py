"""What a restore leaves for staff: the news of it, and the scheduled work that it has held."""

from collections import defaultdict
from dataclasses import asdict, dataclass
from typing import Any

from sqlalchemy import Select, func, select

from nuntius import clock
from nuntius.database import db, run, transaction
from nuntius.errors import Conflict
from nuntius.identity import audit
from nuntius.identity.audit import AuditEntry
from nuntius.identity.organisations import Organisation
from nuntius.mail import holding as held_mail
from nuntius.mail.cancelling import cancel_if_waiting as cancel_email
from nuntius.mail.emails import Email
from nuntius.notifications import holding as held_notifications
from nuntius.notifications.cancelling import cancel_if_waiting as cancel_notification
from nuntius.notifications.records import Notification
from nuntius.reminders import holding as reminders
from nuntius.sms import holding
from nuntius.sms.bulk import bulk_sends, pausing
from nuntius.sms.bulk.batches import Batch
from nuntius.sms.messages import Message

SUBJECT, RESTORED, REVIEWED = "database", "database.restored", "restore.reviewed"


@dataclass
class Held:
    texts: int = 0
    bulk_sends: int = 0
    emails: int = 0
    notifications: int = 0
    appointments: int = 0  # whose reminders wait

    def __bool__(self) -> bool:
        return any(asdict(self).values())

    def __str__(self) -> str:
        nouns = ("text", "bulk send", "e-mail", "notification", "appointment")
        counts = zip(asdict(self).values(), nouns, strict=True)
        return ", ".join(f"{n:,} {noun}{'s' * (n > 1)}" for n, noun in counts if n) or "nothing"


def unreviewed() -> AuditEntry | None:
    """The latest restore, until staff have let go of all that it held."""
    return next((it for it in audit.latest(1, SUBJECT) if it.action == RESTORED), None)


def held(client: Organisation | None = None) -> Held:
    return Held(*map(_count, _queries(client).values()))


def late(client: Organisation | None) -> Held:
    """Count the held work whose time has already passed."""
    times = (Message.due_at, Batch.due_at, Email.scheduled_for, Notification.scheduled_for)
    *timed, _ = _queries(client).values()
    return Held(*(_count(it.where(at <= clock.now())) for it, at in zip(timed, times, strict=True)))


def _count(query: Select[Any]) -> int:
    return int(run(select(func.count()).select_from(query.subquery())).scalar_one())


def held_by_client() -> list[tuple[Organisation, Held]]:
    counts: defaultdict[int, Held] = defaultdict(Held)
    for name, query in _queries(None).items():
        owner = query.subquery().c.organisation_id
        for organisation_id, count in run(select(owner, func.count()).group_by(owner)):
            setattr(counts[organisation_id], name, count)
    clients = select(Organisation).where(Organisation.id.in_(counts)).order_by(Organisation.name)
    return [(client, counts[client.id]) for client in db.session.scalars(clients)]


def _queries(client: Organisation | None) -> dict[str, Select[Any]]:
    owner = client.id if client else None
    return {
        "texts": holding.texts(owner),
        "bulk_sends": holding.sends(owner),
        "emails": held_mail.emails(owner),
        "notifications": held_notifications.notifications(owner),
        "appointments": reminders.appointments(owner),
    }


def let_go(client: Organisation | None, actor: str) -> Held:
    """Release a client's held work. With no client, release all and mark the restore reviewed."""
    texts, sends, emails, notifications, appointments = _queries(client).values()
    done = held(client)
    for batch in db.session.scalars(sends).all():
        pausing.resume(batch, actor)
    holding.let_texts_go(texts)
    held_mail.let_go(emails)
    held_notifications.let_go(notifications)
    reminders.let_go(appointments)
    _record(actor, "held.let_go", client, done)
    if client is None and unreviewed():
        with transaction():
            audit.record(actor, REVIEWED, SUBJECT)
    return done


def cancel(client: Organisation | None, actor: str) -> Held:
    """Cancel held work, except reminders: only a product can say that an appointment is off."""
    texts, sends, emails, notifications, _ = _queries(client).values()
    cancelled = [bulk_sends.cancel(batch, actor) for batch in db.session.scalars(sends).all()]
    done = Held(
        holding.cancel_texts(texts),
        len(cancelled),
        sum(map(cancel_email, db.session.scalars(emails).all())),
        sum(map(cancel_notification, db.session.scalars(notifications).all())),
    )
    _record(actor, "held.cancelled", client, done)
    return done


@transaction()
def cancel_text(message: Message, actor: str) -> None:
    if not holding.cancel_texts(holding.texts(None).where(Message.id == message.id)):
        raise Conflict("The text is not held, so it was left as it is.")
    audit.record(actor, "held.cancelled", message.public_id)


@transaction()
def _record(actor: str, action: str, client: Organisation | None, done: Held) -> None:
    if done:
        audit.record(actor, action, client.public_id if client else "service", after=asdict(done))
