"""Deleting attachments' bytes: a week after the last outcome, or at once if nobody needs them."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta

from sqlalchemy import ColumnElement, delete, exists, select, update

from nuntius import clock
from nuntius.client.checks.attachments import MOST_BYTES
from nuntius.database import OUTAGES, run, transaction
from nuntius.mail.attachments import files
from nuntius.mail.attachments.files import BREATH, File
from nuntius.mail.attachments.records import ERASED
from nuntius.mail.emails import Email, EmailAttachment
from nuntius.notifications.attachments import NotificationAttachment
from nuntius.notifications.records import Notification
from nuntius.retention.parts import in_parts

KEPT_FOR = timedelta(days=7)  # so that staff can retry
LONGEST_REQUEST = timedelta(hours=1)  # a hold that is older was left by a crash

Naming = type[EmailAttachment] | type[NotificationAttachment]

_IS_UNUSED = (
    ~exists().where(EmailAttachment.file_id == File.id),
    ~exists().where(NotificationAttachment.file_id == File.id),
)


def purge() -> int:
    """Returns how many files went. Their names stay with their messages."""
    now = clock.now()
    old_email = Email.id == EmailAttachment.email_id, Email.finished_at < now - KEPT_FOR
    old_notification = (
        Notification.id == NotificationAttachment.notification_id,
        Notification.finished_at < now - KEPT_FOR,
    )
    _let_go(EmailAttachment, exists().where(*old_email))
    _let_go(NotificationAttachment, exists().where(*old_notification))
    return _delete_unused(File.given_at < now - LONGEST_REQUEST)


def erase(naming: Naming, theirs: ColumnElement[bool]) -> None:
    """Erase the attachments' names, and delete the files unless another message carries them."""
    rows = run(select(naming.id, naming.file_id).where(theirs)).all()
    for part in in_parts(rows):
        with transaction():
            run(update(naming).where(naming.id.in_([row.id for row in part])).values(ERASED))
        _delete_unless_held([row.file_id for row in part])


@contextmanager
def kept_only_if_named() -> Iterator[None]:
    """Wrap a request that stores files. Afterwards, delete those that no message refers to."""
    with files.holding() as held:
        try:
            yield
        finally:
            with suppress(*OUTAGES):  # the call's answer stands, and the purge does the rest
                _release(held)


def _release(held: Sequence[int]) -> None:
    for part in in_parts(held):
        with transaction():
            in_order = select(File.id).where(File.id.in_(part)).order_by(File.digest)
            run(in_order.with_for_update(key_share=True)).all()
            run(update(File).where(File.id.in_(part)).values(holds=File.holds - 1))
        _delete_unless_held(part)


def _delete_unless_held(ids: Sequence[int]) -> None:
    """Skip files that a request holds. Releasing the hold checks them again."""
    is_free = (File.holds == 0) | (File.given_at < clock.now() - LONGEST_REQUEST)
    _delete_unused(File.id.in_(ids) & is_free)


def _let_go(naming: Naming, is_old: ColumnElement[bool]) -> None:
    found = run(select(naming.id).where(naming.file_id.is_not(None), is_old)).scalars().all()
    for part in in_parts(found):
        with transaction():
            run(update(naming).where(naming.id.in_(part), is_old).values(file_id=None))
        time.sleep(BREATH)


def _delete_unused(which: ColumnElement[bool]) -> int:
    deleted = 0
    for part in in_parts(run(select(File.id, File.size).where(which, *_IS_UNUSED)).all()):
        at_once = max(1, MOST_BYTES // max(file.size for file in part))
        for first in range(0, len(part), at_once):
            deleted += _delete([file.id for file in part[first : first + at_once]], which)
            time.sleep(BREATH)
    return deleted


@transaction()
def _delete(ids: Sequence[int], which: ColumnElement[bool]) -> int:
    # Locked first, so that the second statement sees any message that was being added meanwhile.
    in_order = select(File.id).where(File.id.in_(ids), which).order_by(File.digest)
    run(in_order.with_for_update()).all()
    return run(delete(File).where(File.id.in_(ids), which, *_IS_UNUSED)).rowcount
