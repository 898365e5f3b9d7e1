"""Purging what a live organisation would keep for good, but a twin keeps for a week.

What a test key has set up stays: its balance, rules, channels and webhooks. So does whatever is
still to happen.
"""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial

from sqlalchemy import ColumnElement, exists, func, select, update

from nuntius import clock
from nuntius.blocklist.entries import Block
from nuntius.blocklist.history import HistoryLine
from nuntius.credit.counters import AllowanceUse, MonthlyCount
from nuntius.credit.ledger import Balance, LedgerLine
from nuntius.credit.lots import Lot
from nuntius.database import db, run, transaction
from nuntius.errors import Conflict
from nuntius.idempotency_keys import WITH_NO_LASTING_RECORD, UsedKey
from nuntius.identity import twins
from nuntius.identity.organisations import Organisation
from nuntius.mail.usage import EmailUsage
from nuntius.notifications.inbox import Inbox, Item
from nuntius.notifications.people import Person
from nuntius.notifications.records import Notification, Recipient
from nuntius.payments.records import TopUp
from nuntius.reminders.answer_links import AnswerLink
from nuntius.reminders.appointments import Answer, Appointment, Attendee, Change, QueuedReminder
from nuntius.reporting.known_as import id_columns
from nuntius.retention.steps import delete_records, delete_rows, in_steps
from nuntius.sms.books import Total
from nuntius.sms.bulk import bulk_sends
from nuntius.sms.bulk.batches import Batch
from nuntius.sms.messages import Message
from nuntius.sms.pumping.counters import CodeCount
from nuntius.sms.pumping.countries import TextedCountry
from nuntius.sms.usage import Usage
from nuntius.webhooks import events
from nuntius.webhooks.endpoints import Endpoint


def is_a_tests(owner: twins.IdColumn) -> ColumnElement[bool]:
    """Adding 0 keeps the planner off the owner index, with which each step would sort every row."""
    return twins.is_test(owner + 0)


@transaction()
def mark_those_made_before(cutoff: datetime) -> None:
    """Mark old twins as purged before deleting their rows, so that `verify` skips their sums."""
    old = select(Organisation.id).where(
        twins.is_test(Organisation.id), Organisation.created_at < cutoff
    )
    unmarked = update(Balance).where(Balance.organisation_id.in_(old), ~Balance.is_purged)
    run(unmarked.values(is_purged=True))


def cancel_sends_paused_before(cutoff: datetime) -> None:
    """No trouble tells staff of a paused test, so it would wait for ever."""
    paused = select(Batch).where(Batch.finished_at.is_(None), Batch.paused_at < cutoff)
    for batch in db.session.scalars(paused.where(is_a_tests(Batch.organisation_id))).all():
        with suppress(Conflict):  # it has just ended
            bulk_sends.cancel(batch)


def purge(cutoff: datetime) -> int:
    """Call it after purging tests' messages. Returns how many records went, less the counts."""
    _money(cutoff)
    _counts(cutoff)
    made_by_then = UsedKey.expires_at < cutoff + WITH_NO_LASTING_RECORD
    in_steps(UsedKey.expires_at, made_by_then, is_a_tests(UsedKey.server_id))
    kinds = (_appointments, _people, _inbox_items, _opt_outs, _top_ups, _removed_webhooks)
    return sum(purge_kind(cutoff) for purge_kind in kinds)


def _money(cutoff: datetime) -> None:
    is_of_a_kept_text = exists().where(Message.public_id == LedgerLine.message)
    # The newest line stays. SQLite would give its ID to the next, and a lot may still have that ID.
    newest = run(select(func.max(LedgerLine.id))).scalar() or 0
    old = (is_a_tests(LedgerLine.organisation_id), LedgerLine.at < cutoff, LedgerLine.id < newest)
    # Check for a kept text in each step only. In the search, PostgreSQL would join every text.
    in_steps(
        LedgerLine.id, *old, remove=lambda ids: delete_rows(LedgerLine.id, ids, ~is_of_a_kept_text)
    )
    spent = (is_a_tests(Lot.organisation_id), Lot.unused == 0)
    in_steps(Lot.id, *spent, ~exists().where(LedgerLine.id == Lot.id))


def _counts(cutoff: datetime) -> None:
    """A month's counts stay while any of its days does, since its limits rest on them."""
    for daily in (Usage, EmailUsage):
        owner = daily.organisation_id
        in_steps(owner, twins.is_test(owner), daily.day < clock.day_of(cutoff))
    for monthly in (MonthlyCount, AllowanceUse, Total):
        owner = monthly.organisation_id
        in_steps(owner, twins.is_test(owner), monthly.month < clock.month_of(cutoff))
    of_codes = twins.is_test(CodeCount.server_id) | twins.is_test(CodeCount.organisation_id)
    in_steps(CodeCount.ends_at, of_codes, CodeCount.ends_at < cutoff)
    owner = TextedCountry.organisation_id
    in_steps(owner, twins.is_test(owner), ~exists().where(Message.organisation_id == owner))


def _appointments(cutoff: datetime) -> int:
    def remove(ids: Sequence[int]) -> int:
        for part in (AnswerLink, Answer, QueuedReminder, Change, Attendee):
            delete_rows(part.appointment_id, ids)
        return delete_rows(Appointment.id, ids)

    has_ended = func.coalesce(Appointment.ends_at, Appointment.starts_at) < cutoff
    is_over = has_ended | (Appointment.status == "cancelled")
    changed_since = exists().where(Change.appointment_id == Appointment.id, Change.at >= cutoff)
    old = (is_a_tests(Appointment.organisation_id), is_over, ~changed_since)
    return in_steps(Appointment.id, *old, remove=remove, step=100)


def _people(cutoff: datetime) -> int:
    """Keep anyone whose ID is named by a remaining notification or appointment."""
    old = [is_a_tests(Person.organisation_id), Person.changed_at < cutoff]
    for owned, named in ((Notification, Recipient), (Appointment, Attendee)):
        pairs = zip(id_columns(owned, named), id_columns(Person, Person), strict=True)
        naming = select(named.position).join(owned).where(*(a == b for a, b in pairs))
        old.append(~naming.exists())
    return in_steps(Person.own_id, *old, step=100)


def _inbox_items(cutoff: datetime) -> int:
    """Purge old items, read or not. Each step locks whole inboxes, to keep their counts right."""
    items = select(Item.id).filter_by(inbox_id=Inbox.id)

    def remove(ids: Sequence[int]) -> int:
        purged = delete_rows(Item.inbox_id, ids, Item.created_at < cutoff)
        delete_rows(Inbox.id, ids, ~items.exists())
        unread = items.filter_by(read_at=None).with_only_columns(func.count(Item.id))
        run(update(Inbox).where(Inbox.id.in_(ids)).values(unread=unread.scalar_subquery()))
        return purged

    has_old_or_none = items.where(Item.created_at < cutoff).exists() | ~items.exists()
    old = (is_a_tests(Inbox.organisation_id), has_old_or_none)
    return in_steps(Inbox.id, *old, remove=remove, step=20)


def _opt_outs(cutoff: datetime) -> int:
    in_steps(HistoryLine.id, is_a_tests(HistoryLine.organisation_id), HistoryLine.at < cutoff)
    return in_steps(Block.id, is_a_tests(Block.organisation_id), Block.created_at < cutoff)


def _top_ups(cutoff: datetime) -> int:
    old = (is_a_tests(TopUp.organisation_id), TopUp.created_at < cutoff)
    return in_steps(TopUp.id, *old, remove=partial(delete_records, TopUp.id))


def _removed_webhooks(cutoff: datetime) -> int:
    has_events = exists().where(events.Delivery.endpoint_id == Endpoint.id)
    old = (is_a_tests(Endpoint.server_id), Endpoint.removed_at < cutoff, ~has_events)
    return in_steps(Endpoint.id, *old, remove=partial(delete_records, Endpoint.id))
