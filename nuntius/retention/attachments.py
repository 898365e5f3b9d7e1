"""Deleting attachments' bytes: a week after the last outcome, or at once for someone erased."""

import time
from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import ColumnElement, delete, exists, select, update

from nuntius import clock
from nuntius.client.checks.attachments import MOST_BYTES
from nuntius.database import run, transaction
from nuntius.mail.attachments.files import BREATH, File
from nuntius.mail.attachments.records import ERASED, EmailAttachment
from nuntius.mail.emails import Email
from nuntius.notifications.attachments import NotificationAttachment
from nuntius.notifications.records import Notification
from nuntius.retention.parts import in_parts

KEPT_FOR = timedelta(days=7)  # so that staff can retry
LONGEST_REQUEST = timedelta(hours=1)  # a file is stored before the record that names it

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
    """Their names go too. A file stays only while somebody else's message carries it."""
    rows = run(select(naming.id, naming.file_id).where(theirs)).all()
    for part in in_parts(rows):
        with transaction():
            run(update(naming).where(naming.id.in_([row.id for row in part])).values(ERASED))
        _delete_unused(File.id.in_({row.file_id for row in part}))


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
    run(select(File.id).where(File.id.in_(ids)).order_by(File.digest).with_for_update()).all()
    return run(delete(File).where(File.id.in_(ids), which, *_IS_UNUSED)).rowcount
