"""Which e-mail carries which file, and under what name. The name outlives the bytes."""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from nuntius.callers import Acting, Client
from nuntius.client.checks.attachments import WithAttachments, require_each_message_to_fit
from nuntius.database import insert_many
from nuntius.mail.attachments import files, limits
from nuntius.mail.emails import EmailAttachment
from nuntius.providers.mail.contract import Attachment

LARGE = 1_000_000  # bytes. An account sends only a few letters of more than this at once.
ERASED = {"filename": "", "file_id": None}


class Stored(NamedTuple):
    """An attachment whose bytes have been stored."""

    filename: str
    content_type: str
    size: int
    file_id: int | None  # None once they are no longer kept


class Attached(NamedTuple):
    """All of one call's attachments."""

    shared: Sequence[Stored] = ()
    own: Mapping[int, Sequence[Stored]] = {}  # by the recipient's place in `to`

    def is_large(self, position: int) -> bool:
        return sum(each.size for each in (*self.shared, *self.own.get(position, ()))) > LARGE


def check(acting: Acting, request: WithAttachments, to: Sequence[WithAttachments]) -> None:
    """A file is the caller's own wording, so a server that may send only templates sends none."""
    if request.attachments or any(each.attachments for each in to):
        acting.caller.require_finished_text()
        require_each_message_to_fit(request, to)


def store(acting: Acting, request: WithAttachments, to: Sequence[WithAttachments]) -> Attached:
    """Call it after every other check, and outside any transaction."""
    contents = {each.content for given in (request, *to) for each in given.attachments}
    # A suspended organisation's message is recorded but never sent, so its files are not stored.
    ids = _file_ids(acting, contents) if contents and not acting.client.settings.suspended else {}

    def stored(given: WithAttachments) -> tuple[Stored, ...]:
        return tuple(
            Stored(each.filename, each.content_type, len(each.content), ids.get(each.content))
            for each in given.attachments
        )

    own = {position: stored(each) for position, each in enumerate(to) if each.attachments}
    return Attached(stored(request), own)


def _file_ids(acting: Acting, contents: Collection[bytes]) -> dict[bytes, int]:
    """A test's file is never sent or read back, so only a fingerprint of it takes up the disk."""
    client = acting.client
    kept = {it: hashlib.sha256(it).digest() if client.is_test else it for it in contents}
    limits.require_room(acting, kept.values())
    ids = files.store(client, acting.caller.server_id, kept.values())
    return {content: ids[as_kept] for content, as_kept in kept.items()}


def add(email_id: int, attached: Attached, recipients: Mapping[int, str]) -> None:
    """`recipients` has the public ID of each, by its place in `to`."""
    by_recipient: dict[str | None, Sequence[Stored]] = {None: attached.shared}
    by_recipient |= {public_id: attached.own.get(at, ()) for at, public_id in recipients.items()}
    rows = [
        {"email_id": email_id, "recipient": recipient, **each._asdict()}
        for recipient, stored in by_recipient.items()
        for each in stored
    ]
    insert_many(EmailAttachment, rows)


def add_generated(client: Client, email_id: int, made: Attachment) -> None:
    """Attach a small generated file, such as a calendar entry, in the e-mail's own transaction.

    The file is optional: a driver that cannot carry attachments sends the e-mail without it.
    """
    [file_id] = files.store(client, None, [made.content]).values()
    stored = Stored(made.filename, made.content_type, len(made.content), file_id)
    insert_many(EmailAttachment, [{"email_id": email_id, "is_generated": True, **stored._asdict()}])
