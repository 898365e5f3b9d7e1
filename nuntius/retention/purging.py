"""Deleting what is past its days, in steps so small that no send waits long for one.

Nothing that is still to be sent is deleted. Ledger lines, totals and block history are kept.
"""

import time
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from sqlalchemy import ColumnElement, delete, exists, select, update
from sqlalchemy.orm import InstrumentedAttribute

from nuntius import clock, settings
from nuntius.blocklist.entries import Block
from nuntius.blocklist.preference_links import PreferenceLink
from nuntius.database import run, transaction
from nuntius.dispatch.accounts import ProviderAccount
from nuntius.idempotency_keys import UsedKey
from nuntius.identity.submissions import Submission
from nuntius.mail import bodies, emails
from nuntius.mail import reports as mail_reports
from nuntius.mail.emails import Email
from nuntius.notifications import records
from nuntius.notifications.inbox import Item
from nuntius.notifications.records import Delivery, Notification
from nuntius.outbox.tasks import Task
from nuntius.reminders.answer_links import AnswerLink
from nuntius.reminders.appointments import Answer
from nuntius.replies.choices import LastChoice
from nuntius.replies.records import KeptReply
from nuntius.reporting.indexes import is_in
from nuntius.reporting.text_counts import TextTotal
from nuntius.retention import attachments, purged_texts, unused_links
from nuntius.retention.unguarded import unguarded
from nuntius.sms.bulk.batches import Batch
from nuntius.sms.messages import IS_PAST_THE_QUEUE, Message
from nuntius.sms.pumping.counters import CodeCount
from nuntius.sms.reports.receiving import KeptReport
from nuntius.sms.wording.links import ShortLink
from nuntius.webhooks import attempts, events

REPORTS_KEPT_FOR = timedelta(days=30)  # and webhooks' attempts
STEP = 500
BREATH = 0.01  # between steps, for whoever is waiting to write

Key = InstrumentedAttribute[Any]
Remove = Callable[[Sequence[Any]], int]


def purge() -> dict[str, int]:
    """Returns how many of each went."""
    in_force, now = settings.current(), clock.now()
    texted_by = now - timedelta(days=in_force.message_days)
    notified_by = now - timedelta(days=in_force.notification_days)
    mailed_by = now - timedelta(days=in_force.product_email_days)
    # The other kinds of count are few, and start again in place.
    _in_steps(CodeCount.ends_at, CodeCount.kind == "number", CodeCount.ends_at < now)
    _forget_disconnected_settings(now - REPORTS_KEPT_FOR)
    _preference_links(min(texted_by, notified_by, mailed_by))
    _last_choices(now - REPORTS_KEPT_FOR)
    _in_steps(UsedKey.expires_at, UsedKey.expires_at < now)
    _in_steps(Answer.id, Answer.starts_at < notified_by)
    return {
        "texts": _texts(texted_by),
        "replies": _in_steps(KeptReply.id, KeptReply.received_at < texted_by),
        "emails": _in_steps(Email.id, Email.finished_at < mailed_by, remove=_emails, step=100),
        "notifications": _notifications(notified_by),
        "attachments": attachments.purge(),
        "inbox_items": _in_steps(Item.id, Item.read_at < notified_by),
        "reports": _reports(now - REPORTS_KEPT_FOR),
        "webhook_events": _webhook_events(now - REPORTS_KEPT_FOR),
        "form_presses": _in_steps(Submission.fingerprint, Submission.at < now - REPORTS_KEPT_FOR),
    }


@transaction()
def _forget_disconnected_settings(cutoff: datetime) -> None:
    """By now, no report is still to come that would be verified with them."""
    long_gone = update(ProviderAccount).where(ProviderAccount.disconnected_at < cutoff)
    run(long_gone.values(sealed_settings=None))


def _preference_links(cutoff: datetime) -> None:
    """Someone who has opted out may get no new link, so theirs is kept for changing their mind."""
    has_opted_out = exists().where(
        Block.address.in_([PreferenceLink.phone, PreferenceLink.email]),
        Block.organisation_id == PreferenceLink.organisation_id,
    )
    # A text's link is made as the text is accepted, which may be long before it is due.
    is_waited_for = PreferenceLink.phone.in_(select(Message.recipient).where(is_in("queued")))
    went_lately = exists().where(
        Message.recipient == PreferenceLink.phone,
        IS_PAST_THE_QUEUE,
        Message.due_at >= cutoff,
        Message.text.contains(PreferenceLink.code),
    )
    is_in_use = has_opted_out | (PreferenceLink.phone.is_not(None) & is_waited_for) | went_lately
    _in_steps(PreferenceLink.code, PreferenceLink.sent_at < cutoff, ~is_in_use)


def _last_choices(cutoff: datetime) -> None:
    """By now, no provider is still retrying an older one."""
    _in_steps(LastChoice.chosen_at, LastChoice.chosen_at < cutoff)


def _in_steps(
    key: Key, *old: ColumnElement[bool], remove: Remove | None = None, step: int | None = None
) -> int:
    """The search takes no lock. Each step locks what it found, if that is still to go."""
    search, total = select(key).where(*old).order_by(key).limit(step or STEP), 0
    found = run(search).scalars().all()
    while found:
        with unguarded():
            still = select(key).where(key.in_(found), *old).order_by(key).with_for_update()
            total += (remove or partial(_rows, key))(run(still).scalars().all())
        time.sleep(BREATH)
        found = run(search.where(key > found[-1])).scalars().all()
    return total


def _rows(key: Key, values: Any) -> int:
    return run(delete(key.class_).where(key.in_(values))).rowcount


def _records(key: Key, ids: Sequence[int]) -> int:
    """An idempotency key lasts as long as its record."""
    _rows(UsedKey.record, select(key.class_.public_id).where(key.in_(ids)))
    return _rows(key, ids)


def _is_idle(public_id: Key) -> ColumnElement[bool]:
    return ~select(Task.id).where(Task.subject == public_id).exists()


def _texts(cutoff: datetime) -> int:
    def singles(ids: Sequence[int]) -> int:
        gone = purged_texts.fold_away(Message.id.in_(ids))
        _rows(UsedKey.record, gone)
        return len(gone)

    def whole_send(ids: Sequence[int]) -> int:
        gone = purged_texts.fold_away(Message.batch_id.in_(ids))
        _records(Batch.id, ids)
        return len(gone)

    old = (Message.batch_id.is_(None), Message.state != "queued", Message.due_at < cutoff)
    purged = _in_steps(Message.id, *old, remove=singles)
    purged += _in_steps(Batch.id, Batch.finished_at < cutoff, remove=whole_send, step=1)
    _in_steps(TextTotal.day, TextTotal.day < clock.day_of(cutoff))  # the log's counts, not usage
    if purged:
        made_by_then = select(ShortLink.code).where(ShortLink.created_at < cutoff)
        unused_links.forget(set(run(made_by_then).scalars()))
    return purged


def _emails(ids: Sequence[int]) -> int:
    body_ids = run(select(Email.body_id).where(Email.id.in_(ids))).scalars().all()
    _rows(emails.Recipient.email_id, ids)
    purged = _records(Email.id, ids)
    bodies.forget_unused(body_ids)
    return purged


def _notifications(cutoff: datetime) -> int:
    def remove(ids: Sequence[int]) -> int:
        deliveries = select(Delivery.id).where(Delivery.notification_id.in_(ids))
        _rows(records.Attempt.delivery_id, deliveries)
        _rows(Delivery.notification_id, ids)
        _rows(records.Recipient.notification_id, ids)
        named = select(Notification.public_id).where(Notification.id.in_(ids))
        _rows(AnswerLink.notification, named)
        return _records(Notification.id, ids)

    old, few = Notification.finished_at < cutoff, Notification.people <= records.LARGEST_FEW
    return _in_steps(Notification.id, old, few, remove=remove, step=100) + _in_steps(
        Notification.id, old, ~few, remove=remove, step=1
    )


def _reports(cutoff: datetime) -> int:
    early, seen = mail_reports.KeptReport, mail_reports.KeptEvent
    return (
        _in_steps(KeptReport.id, KeptReport.received_at < cutoff, _is_idle(KeptReport.public_id))
        + _in_steps(early.public_id, early.received_at < cutoff, _is_idle(early.public_id))
        + _in_steps(seen.received_at, seen.received_at < cutoff)
    )


def _webhook_events(cutoff: datetime) -> int:
    def remove(ids: Sequence[int]) -> int:
        _rows(attempts.Attempt.delivery_id, ids)
        return _rows(event.id, ids)

    event = events.Delivery
    return _in_steps(event.id, event.created_at < cutoff, event.state != "waiting", remove=remove)
