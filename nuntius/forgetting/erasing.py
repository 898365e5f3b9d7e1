"""Erasing a person: their details and the words sent to them go, and counts and money stay.

Each part is a transaction of its own. The records that lead to the others go last, so an erasure
that is cut short is finished by running it again.
"""

import json
import re
from collections.abc import Collection

from sqlalchemy import ColumnElement, delete, or_, select, text, update

from nuntius import clock
from nuntius.accounts import audit
from nuntius.blocks import entries
from nuntius.blocks.entries import Block
from nuntius.blocks.history import HistoryLine
from nuntius.database import db, run, transaction
from nuntius.errors import Invalid
from nuntius.forgetting import notified
from nuntius.forgetting.unguarded import unguarded
from nuntius.mail import last_checks as mail_checks
from nuntius.mail import reports as mail_reports
from nuntius.mail import states as mail_states
from nuntius.mail.emails import Email, Recipient
from nuntius.outbox import tasks
from nuntius.outbox.tasks import Task
from nuntius.sms import composing, last_checks, queue, states
from nuntius.sms.messages import Message
from nuntius.sms.reports import KeptReport
from nuntius.sms.uploads import Upload

_LAST_DIGITS = 8  # of a number, which every way of writing it shares


def address_of(typed: str) -> str:
    """An address, or a number in E.164. Erasing cannot be undone, so nothing is guessed."""
    readings = composing.readings_of(typed)
    if len(readings) > 1:
        either = " or ".join(sorted(readings))
        raise Invalid(("address", f"That could be {either}. Give it with + and its country code."))
    return readings.pop() if readings else entries.recipient_of(typed)[1]


def erase(address: str, actor: str) -> dict[str, int]:
    """Returns how many of each were erased. What was waiting for the person is cancelled."""
    traces = notified.traces_of(address)
    done = {"texts": _texts(address, traces.legs), "emails": _emails(address, traces.legs)}
    _reports_and_uploads(address)
    _block_list(address)
    with transaction():
        done |= notified.erase(traces)
        audit.record(actor, "person.erased", "service", after=done)
    if db.engine.dialect.name == "sqlite":  # its log still holds the pages as they were
        run(text("PRAGMA wal_checkpoint(TRUNCATE)")).all()
    return done


def _texts(address: str, legs: Collection[str]) -> int:
    theirs = or_(Message.recipient == address, Message.public_id.in_(legs))
    found = run(select(Message.public_id).where(theirs, Message.recipient != "")).scalars().all()
    with transaction():
        waiting = tasks.withdraw(queue.LANE, Task.subject.in_(found))
        states.apply(states.failures(waiting, last_checks.ERASED.reason, last_checks.ERASED.detail))
    with unguarded():
        blanked = update(Message).where(Message.public_id.in_(found))
        run(blanked.values(recipient="", text="", reference=None, detail=None))
    return len(found)


def _emails(address: str, legs: Collection[str]) -> int:
    """Words that went to others too stay in their record, until the last of them is erased."""
    as_legs = Recipient.email_id.in_(select(Email.id).where(Email.public_id.in_(legs)))
    theirs = select(Recipient.public_id).where(or_(Recipient.address == address, as_legs))
    found = run(theirs.where(Recipient.address != "")).scalars().all()
    among = Recipient.public_id.in_(found)
    with transaction():
        not_in_doubt = select(Recipient.public_id).where(among, Recipient.in_doubt_since.is_(None))
        waiting = delete(Task).where(Task.subject.in_(not_in_doubt), Task.claim_token.is_(None))
        ended = run(waiting.returning(Task.subject)).scalars().all()
        mail_states.apply(
            [mail_states.Change(each, "failed", *mail_checks.ERASED) for each in ended]
        )
    with transaction():
        to_them = Email.id.in_(select(Recipient.email_id).where(among))
        run(
            select(Email.id).where(to_them).order_by(Email.id).with_for_update(key_share=True)
        ).all()
        run(update(Recipient).where(among).values(address="", name=None, detail=None))
        run(
            update(Email)
            .where(to_them, ~_has_others())
            .values(subject="", html="", text="", reply_to=None, reference=None)
            .values(erased_at=clock.now())
        )
    return len(found)


def _has_others() -> ColumnElement[bool]:
    return Email.recipients.any(Recipient.address != "")


@transaction()
def _reports_and_uploads(address: str) -> None:
    run(update(KeptReport).filter_by(recipient=address).values(recipient=None))
    early = mail_reports.KeptReport
    run(delete(Task).where(Task.subject.in_(select(early.public_id).filter_by(address=address))))
    run(delete(early).filter_by(address=address))
    unsent = run(select(Upload.id, Upload.rows).where(Upload.batch.is_(None))).all()
    run(delete(Upload).where(Upload.id.in_([id_ for id_, rows in unsent if _names(rows, address)])))


def _names(rows: object, address: str) -> bool:
    written = json.dumps(rows, ensure_ascii=False).lower()
    if "@" in address:
        return address in written
    return address[-_LAST_DIGITS:] in re.sub(r'[^\d"]', "", written)


@unguarded()
def _block_list(address: str) -> None:
    """A block keeps its address, or it could not hold."""
    is_blocked = run(update(Block).filter_by(address=address).values(detail=None)).rowcount
    lines = update(HistoryLine).filter_by(address=address)
    run(lines.values(detail=None, address=address if is_blocked else ""))
