"""Giving a letter its attachments.

A dispatcher's turn reads only names and keys. The bytes are read as the call begins, before the
mailer is spoken to, and are kept in memory for the next letters that carry them.
"""

import threading
import time
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from flask import current_app
from sqlalchemy import select

from nuntius.client.checks.attachments import MOST_BYTES
from nuntius.database import Prepared, among
from nuntius.dispatch.channel import Stop
from nuntius.logs import log
from nuntius.mail.attachments import files
from nuntius.mail.attachments.files import File
from nuntius.mail.attachments.records import LARGE
from nuntius.mail.emails import EmailAttachment
from nuntius.providers.mail.contract import (
    Answer,
    Attachment,
    Letter,
    MailDriver,
    NoRoute,
    NotTaken,
    Refused,
)
from nuntius.vault import Unreadable

MOST_LARGE_BY_OWN_ACCOUNTS = 8  # at once in a process, since there may be any number of those
MOST_BYTES_CACHED = 2 * MOST_BYTES
MOST_FILES_CACHED = 1000
CACHED_FOR = 30.0  # seconds
LONGEST_WAIT = 2.0  # seconds, for room in memory, for another call's reading, or for its own

GONE = Stop("attachment_gone", "Its attachment is no longer kept. Its sender must send it again.")
KEY_LOST = Stop("secret_lost", "The key that encrypted its attachment has been removed.")

_NOT_CARRIED = NoRoute("This mailer's driver cannot carry attachments.", needs_staff=True)
_NOT_NOW = NotTaken("throttled", "Its attachments could not be read just now.", recipient_only=True)


class Sealed(NamedTuple):
    """An attachment, with all that it takes to read its bytes."""

    filename: str
    content_type: str
    size: int
    is_generated: bool
    file_id: int
    key: bytes


class Outgoing(NamedTuple):
    letter: Letter  # without its attachments
    attachments: Sequence[Sealed]


_OF_EMAILS = Prepared(
    select(EmailAttachment.email_id, EmailAttachment.recipient, File.sealed_key)
    .add_columns(*(getattr(EmailAttachment, name) for name in Sealed._fields[:-1]))
    .outerjoin_from(EmailAttachment, File)
    .where(among(EmailAttachment.email_id, "emails"))
    .where(EmailAttachment.recipient.is_(None) | among(EmailAttachment.recipient, "recipients"))
    .order_by(EmailAttachment.id)
)


def of_recipients(email_ids: Mapping[str, int]) -> dict[str, Sequence[Sealed] | Stop]:
    """What each recipient's letter carries, or why it cannot go. Both are by their public IDs."""
    rows = defaultdict(list)
    wanted = {"emails": list(set(email_ids.values())), "recipients": list(email_ids)}
    for email_id, recipient, *row in _OF_EMAILS.run(wanted):
        rows[email_id, recipient].append(row)
    key_in = cache(files.key_in)

    def carried(its_rows: Sequence[Sequence[object]]) -> Sequence[Sealed] | Stop:
        if not all(sealed_key for sealed_key, *_ in its_rows):
            return GONE
        try:
            return [Sealed._make([*named, key_in(sealed_key)]) for sealed_key, *named in its_rows]
        except Unreadable:
            return KEY_LOST

    return {it: carried(rows[id_, None] + rows[id_, it]) for it, id_ in email_ids.items()}


class Carrier:
    """Sends one account's letters through its driver. It is called from many threads at once."""

    def __init__(self, driver: MailDriver, *, is_shared: bool) -> None:
        self._driver, self._is_shared = driver, is_shared
        self._app_context = current_app.app_context

    def send(self, outgoing: Sequence[Outgoing], admit: Callable[[], None]) -> Answer:
        [(letter, sealed)] = outgoing
        if not (sealed and getattr(self._driver, "carries_attachments", False)):
            is_whole = all(each.is_generated for each in sealed)
            return self._driver.send(letter, admit) if is_whole else _NOT_CARRIED
        needs_room = not self._is_shared and sum(each.size for each in sealed) > LARGE
        try:
            with _holding(_room_for_own_accounts) if needs_room else nullcontext():
                attachments = [self._opened(each) for each in sealed]
                return self._driver.send(replace(letter, attachments=attachments), admit)
        except _NotNow:
            return _NOT_NOW
        except files.Gone:  # it was erased since the turn
            return Refused(GONE.detail)

    def _opened(self, sealed: Sealed) -> Attachment:
        """The attachment, from the cache or else from the database.

        Another thread reads the database, because a call that raised or hung there would leave its
        e-mail `unknown`. A read that ends too late still fills the cache for the next try.
        """
        if cached := _cache.get(sealed):
            return cached
        # One at a time, so that a file is read once and all calls use one connection.
        if not _reading.acquire(timeout=LONGEST_WAIT):
            raise _NotNow
        opened = Future[Attachment]()
        threading.Thread(target=self._read, args=(sealed, opened), daemon=True).start()
        try:
            return opened.result(LONGEST_WAIT)
        except TimeoutError:
            raise _NotNow from None

    def _read(self, sealed: Sealed, opened: Future[Attachment]) -> None:
        try:
            opened.set_result(_cache.get(sealed) or _cache.put(sealed, self._loaded(sealed)))
        except files.Gone as gone:
            opened.set_exception(gone)
        except Exception:
            log.exception("attachment_not_read", file=sealed.file_id)
            opened.set_exception(_NotNow())
        finally:
            _reading.release()

    def _loaded(self, sealed: Sealed) -> Attachment:
        with self._app_context():
            content = files.load(sealed.file_id, sealed.key, sealed.size)
        is_invitation = sealed.is_generated and sealed.content_type.startswith("text/calendar")
        return Attachment(sealed.filename, sealed.content_type, content, is_invitation)


class _NotNow(Exception):
    pass


@contextmanager
def _holding(permits: threading.Semaphore) -> Iterator[None]:
    if not permits.acquire(timeout=LONGEST_WAIT):
        raise _NotNow
    try:
        yield
    finally:
        permits.release()


class _Cache:
    """The attachments that were sent last, with whatever encodings their drivers have made."""

    def __init__(self) -> None:
        self._kept: OrderedDict[Sealed, Attachment] = OrderedDict()
        self._size, self._used_at = 0, 0.0
        self._lock = threading.Lock()

    def get(self, sealed: Sealed) -> Attachment | None:
        with self._lock:
            self._used_at = time.monotonic()
            if found := self._kept.get(sealed):
                self._kept.move_to_end(sealed)
            return found

    def put(self, sealed: Sealed, attachment: Attachment) -> Attachment:
        with self._lock:
            self._kept[sealed] = attachment
            self._size += sealed.size
            while self._size > MOST_BYTES_CACHED or len(self._kept) > MOST_FILES_CACHED:
                self._size -= self._kept.popitem(last=False)[0].size
        return attachment

    def clear_if_idle(self) -> None:
        with self._lock:
            if time.monotonic() > self._used_at + CACHED_FOR:
                self._kept.clear()
                self._size = 0


_cache = _Cache()
_reading = threading.Semaphore()
_room_for_own_accounts = threading.Semaphore(MOST_LARGE_BY_OWN_ACCOUNTS)

free_idle_memory = _cache.clear_if_idle
