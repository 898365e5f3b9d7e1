"""Deleting what is past its days.

Nothing that is still to be sent is deleted. Ledger lines, totals and block history are kept,
unless they are a test's.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, exists, select, update

from nuntius import clock, settings
from nuntius.blocklist.entries import Block
from nuntius.blocklist.preference_links import PreferenceLink
from nuntius.database import run, transaction
from nuntius.dispatch.accounts import ProviderAccount
from nuntius.idempotency_keys import UsedKey
from nuntius.identity import twins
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
from nuntius.retention import attachments, purged_texts, twin_data, unused_links
from nuntius.retention.steps import Key, delete_records, delete_rows, in_steps
from nuntius.retention.twin_data import is_a_tests
from nuntius.sms.bulk.batches import Batch
from nuntius.sms.messages import IS_PAST_THE_QUEUE, Message
from nuntius.sms.pumping.counters import CodeCount
from nuntius.sms.reports.receiving import KeptReport
from nuntius.sms.wording.links import ShortLink
from nuntius.webhooks import attempts, events
from nuntius.webhooks.endpoints import Endpoint

REPORTS_KEPT_FOR = timedelta(days=30)  # and webhooks' attempts


def purge() -> dict[str, int]:
    """Returns how many of each went."""
    in_force, now = settings.current(), clock.now()
    texted_by = now - timedelta(days=in_force.message_days)
    notified_by = now - timedelta(days=in_force.notification_days)
    mailed_by = now - timedelta(days=in_force.product_email_days)
    # The other kinds of count are few, and start again in place.
    in_steps(CodeCount.ends_at, CodeCount.kind == "number", CodeCount.ends_at < now)
    _forget_disconnected_settings(now - REPORTS_KEPT_FOR)
    _preference_links(min(texted_by, notified_by, mailed_by), twins.is_live)
    _last_choices(now - REPORTS_KEPT_FOR)
    in_steps(UsedKey.expires_at, UsedKey.expires_at < now)
    in_steps(Answer.id, Answer.starts_at < notified_by)
    in_steps(TextTotal.day, TextTotal.day < clock.day_of(texted_by))  # the log's counts, not usage
    return {
        "texts": _texts(texted_by, twins.is_live),
        "replies": in_steps(KeptReply.id, KeptReply.received_at < texted_by),
        "emails": _emails(mailed_by, twins.is_live),
        "notifications": _notifications(notified_by, twins.is_live),
        "test_records": _test_records(now - twins.KEPT_FOR),
        "attachments": attachments.purge(),
        "inbox_items": in_steps(Item.id, Item.read_at < notified_by),
        "reports": _reports(now - REPORTS_KEPT_FOR),
        "webhook_events": _webhook_events(now - REPORTS_KEPT_FOR, twins.is_live),
        "form_presses": in_steps(Submission.fingerprint, Submission.at < now - REPORTS_KEPT_FOR),
    }


def _test_records(cutoff: datetime) -> int:
    twin_data.mark_those_made_before(cutoff)
    twin_data.cancel_sends_paused_before(cutoff)
    of_each_kind = (_texts, _emails, _notifications, _webhook_events)
    purged = sum(purge_kind(cutoff, is_a_tests) for purge_kind in of_each_kind)
    purged += twin_data.purge(cutoff)
    _preference_links(cutoff, is_a_tests)  # last, since an opt-out keeps its link
    return purged


@transaction()
def _forget_disconnected_settings(cutoff: datetime) -> None:
    """The settings were kept to verify late reports, and none can still be coming."""
    long_gone = update(ProviderAccount).where(ProviderAccount.disconnected_at < cutoff)
    run(long_gone.values(sealed_settings=None))


def _preference_links(cutoff: datetime, whose: twins.Whose) -> None:
    """Keep the link of someone who has opted out: they may get no new one to opt back in with."""
    has_opted_out = exists().where(
        Block.address.in_([PreferenceLink.phone, PreferenceLink.email]),
        Block.organisation_id == PreferenceLink.organisation_id,
    )
    # A text's link is made as the text is accepted, which may be long before it is due.
    waiting = select(Message.recipient).where(is_in("queued"), whose(Message.organisation_id))
    is_waited_for = PreferenceLink.phone.in_(waiting)
    went_lately = exists().where(
        Message.recipient == PreferenceLink.phone,
        IS_PAST_THE_QUEUE,
        Message.due_at >= cutoff,
        Message.text.contains(PreferenceLink.code),
    )
    is_in_use = has_opted_out | (PreferenceLink.phone.is_not(None) & is_waited_for) | went_lately
    old = (whose(PreferenceLink.organisation_id), PreferenceLink.sent_at < cutoff)
    in_steps(PreferenceLink.code, *old, ~is_in_use)


def _last_choices(cutoff: datetime) -> None:
    """These rows guard against a provider's late retries, which have stopped by now."""
    in_steps(LastChoice.chosen_at, LastChoice.chosen_at < cutoff)


def _is_idle(public_id: Key) -> ColumnElement[bool]:
    return ~select(Task.id).where(Task.subject == public_id).exists()


def _texts(cutoff: datetime, whose: twins.Whose) -> int:
    def singles(ids: Sequence[int]) -> int:
        gone = purged_texts.fold_away(Message.id.in_(ids))
        delete_rows(UsedKey.record, gone)
        return len(gone)

    def whole_send(ids: Sequence[int]) -> int:
        gone = purged_texts.fold_away(Message.batch_id.in_(ids))
        delete_records(Batch.id, ids)
        return len(gone)

    old = (Message.batch_id.is_(None), Message.state != "queued", Message.due_at < cutoff)
    purged = in_steps(Message.id, *old, whose(Message.organisation_id), remove=singles)
    sends = (Batch.finished_at < cutoff, whose(Batch.organisation_id))
    purged += in_steps(Batch.id, *sends, remove=whole_send, step=1)
    if purged:
        made_by_then = select(ShortLink.code).where(ShortLink.created_at < cutoff)
        unused_links.forget(
            set(run(made_by_then.where(whose(ShortLink.organisation_id))).scalars())
        )
    return purged


def _emails(cutoff: datetime, whose: twins.Whose) -> int:
    def remove(ids: Sequence[int]) -> int:
        body_ids = run(select(Email.body_id).where(Email.id.in_(ids))).scalars().all()
        delete_rows(emails.Recipient.email_id, ids)
        purged = delete_records(Email.id, ids)
        bodies.forget_unused(body_ids)
        return purged

    old = (Email.finished_at < cutoff, whose(Email.organisation_id))
    return in_steps(Email.id, *old, remove=remove, step=100)


def _notifications(cutoff: datetime, whose: twins.Whose) -> int:
    def remove(ids: Sequence[int]) -> int:
        deliveries = select(Delivery.id).where(Delivery.notification_id.in_(ids))
        delete_rows(records.Attempt.delivery_id, deliveries)
        delete_rows(Delivery.notification_id, ids)
        delete_rows(records.Recipient.notification_id, ids)
        named = select(Notification.public_id).where(Notification.id.in_(ids))
        delete_rows(AnswerLink.notification, named)
        return delete_records(Notification.id, ids)

    old = (Notification.finished_at < cutoff) & whose(Notification.organisation_id)
    few = Notification.people <= records.LARGEST_FEW
    return in_steps(Notification.id, old, few, remove=remove, step=100) + in_steps(
        Notification.id, old, ~few, remove=remove, step=1
    )


def _reports(cutoff: datetime) -> int:
    early, seen = mail_reports.KeptReport, mail_reports.KeptEvent
    return (
        in_steps(KeptReport.id, KeptReport.received_at < cutoff, _is_idle(KeptReport.public_id))
        + in_steps(early.public_id, early.received_at < cutoff, _is_idle(early.public_id))
        + in_steps(seen.received_at, seen.received_at < cutoff)
    )


def _webhook_events(cutoff: datetime, whose: twins.Whose) -> int:
    def remove(ids: Sequence[int]) -> int:
        delete_rows(attempts.Attempt.delivery_id, ids)
        return delete_rows(event.id, ids)

    event = events.Delivery
    theirs = event.endpoint_id.in_(select(Endpoint.id).where(whose(Endpoint.server_id)))
    old = (event.created_at < cutoff, event.state != "waiting", theirs)
    return in_steps(event.id, *old, remove=remove)
