"""Sending a notice in as few calls as its content allows, and waiting for the outcomes."""

import json
import re
import time
import uuid
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain

from . import attachments
from .errors import Invalid, NuntiusError, Refused, Unavailable
from .limits import MOST_BODY_BYTES
from .notices import Addressed
from .notifications import Delivery, DeliveryState, Notification, Notifications, Recipient

MOST_IN_A_CALL = 10_000
MOST_NAMED = 5  # on each channel, in the error's sentence

_SMALL_FIELDS = 64 * 1024  # bytes of a body, for its event, secret names and the like
_BETWEEN_READINGS = 0.25  # seconds
_PLACE = re.compile(r"\bto\.([0-9]+)")
_NOT_THROUGH: tuple[DeliveryState, ...] = ("failed", "undelivered", "unknown", "queued")


class NotDelivered(NuntiusError):
    """Everyone else has been told. A delivery that is still `queued` may yet go."""

    def __init__(self, notifications: list[Notification], deliveries: list[Delivery]) -> None:
        self.notifications = notifications
        self.deliveries = deliveries
        self.channels = list(dict.fromkeys(each.channel for each in deliveries))
        named = "; ".join(map(self._describe, self.channels))
        super().__init__(f"{notifications[0].event} did not get through: {named}.")

    def _describe(self, channel: str) -> str:
        # By uid and reason, so that no address or number reaches the product's own logs.
        said = [
            f"{each.uid} is {each.state}" + (f" ({each.reason})" if each.reason else "")
            for each in self.deliveries
            if each.channel == channel
        ]
        more = f" and {len(said) - MOST_NAMED} more" if len(said) > MOST_NAMED else ""
        return f"by {channel}, {', '.join(said[:MOST_NAMED])}{more}"


class Unfinished(NuntiusError):
    """Some people have been told, or will be. Repeat the call only with `idempotency_key`."""

    def __init__(self, cause: NuntiusError, queued: list[Notification], key: str) -> None:
        super().__init__(
            f"{queued[0].event} has been accepted, for some or all, and a later step failed"
            f" ({type(cause).__name__}). Repeat it only with its idempotency key."
        )
        self.notifications, self.idempotency_key = queued, key


@contextmanager
def _after_accepting(queued: list[Notification], key: str) -> Iterator[None]:
    """Raise Unfinished once some calls were accepted, so no error looks as if nothing was sent."""
    try:
        yield
    except (Refused, Unavailable) as error:
        if queued:
            raise Unfinished(error, queued, key) from error
        raise


def tell(
    notifications: Notifications,
    addressed: Sequence[Addressed],
    key: str | None,
    timeout: float | None,
) -> list[Notification]:
    """With no `timeout`, it does not wait for the outcomes."""
    key = str(uuid.uuid4()) if key is None else key
    queued = _queue(notifications, addressed, key)
    if timeout is None:
        return queued
    with _after_accepting(queued, key):
        return _see_through(notifications, queued, timeout)


def _queue(
    notifications: Notifications, addressed: Sequence[Addressed], key: str
) -> list[Notification]:
    queued: list[Notification] = []
    calls = list(_alike(addressed))
    for count, places in enumerate(calls):
        first = addressed[places[0]]
        with _after_accepting(queued, key), _placed_as_given(places):
            sent = notifications.send(
                first.event,
                [addressed[place].recipient for place in places],
                mode=first.mode,
                fallback_after=first.fallback_after,
                send_at=first.send_at,
                urgent=first.urgent,
                values=first.values,
                secret=first.secret,
                kind=first.kind,
                content=first.content,
                attachments=first.attachments,
                lenient=len(calls) > 1,  # or one person's bad number would stop the calls after it
                idempotency_key=f"{key}:{count}" if count else key,
            )
        queued.append(sent)
    return queued


def _alike(addressed: Sequence[Addressed]) -> Iterator[list[int]]:
    """Group the positions of the people who can share a call."""
    by_content = defaultdict(list)
    for place, each in enumerate(addressed):
        by_content[each.in_common].append(place)
    for places in by_content.values():
        first = addressed[places[0]]
        said = json.dumps([first.values, first.content])
        room = MOST_BODY_BYTES - _SMALL_FIELDS - len(said) - _length_of(first.attachments)
        call: list[int] = []
        used = 0
        for place in places:
            length = _length_for(addressed[place].recipient)
            if call and (len(call) == MOST_IN_A_CALL or used + length > room):
                yield call
                call, used = [], 0
            call.append(place)
            used += length
        yield call


def _length_for(recipient: Recipient) -> int:
    """An upper bound on a recipient's length in a request. It reads no file."""
    details = replace(recipient, attachments=None).as_json()
    return len(json.dumps(details, default=str)) + _length_of(recipient.attachments)


def _length_of(files: attachments.Attachments | None) -> int:
    return sum(each.length_as_json for each in attachments.listed(files))


@contextmanager
def _placed_as_given(places: Sequence[int]) -> Iterator[None]:
    """Renumber an error's places from positions in one call to positions in the caller's list."""
    try:
        yield
    except Invalid as error:

        def moved(text: str) -> str:
            return _PLACE.sub(lambda found: f"to.{places[int(found[1])]}", text)

        error.errors = {moved(place): said for place, said in error.errors.items()}
        error.detail = moved(error.detail)
        error.args = (error.detail,)
        raise


def _see_through(
    notifications: Notifications, queued: Sequence[Notification], timeout: float
) -> list[Notification]:
    until = time.monotonic() + timeout
    ended, missed = [], []
    for each in queued:
        found, its = _outcome(notifications, each.public_id, until)
        ended.append(found)
        missed += its
    if missed:
        raise NotDelivered(ended, missed)
    return ended


def _outcome(
    notifications: Notifications, public_id: str, until: float
) -> tuple[Notification, list[Delivery]]:
    """A report may begin a fallback while the deliveries are being read. That is waited for too."""
    while True:
        found = _finished(notifications, public_id, until)
        missed = _missed(notifications, found)
        left = until - time.monotonic()
        if left <= 0 or all(each.state != "queued" for each in missed):
            return found, missed
        time.sleep(min(_BETWEEN_READINGS, left))


def _missed(notifications: Notifications, found: Notification) -> list[Delivery]:
    states = [state for state in _NOT_THROUGH if found.counts[state]]
    if not states:
        return []
    if found.mode == "all":
        listed = (notifications.deliveries(found.public_id, state=state) for state in states)
        return [each for each in chain.from_iterable(listed) if _is_not_through(each)]
    by_person = defaultdict(list)
    for delivery in notifications.deliveries(found.public_id):
        by_person[delivery.position].append(delivery)
    unreached = (theirs for theirs in by_person.values() if not _is_seen_to(theirs))
    return [each for each in chain.from_iterable(unreached) if _is_not_through(each)]


def _is_not_through(delivery: Delivery) -> bool:
    return delivery.state in _NOT_THROUGH and not _waits_by_design(delivery)


def _waits_by_design(delivery: Delivery) -> bool:
    return delivery.leaves_at is not None or delivery.reason == "standing_by"


def _is_seen_to(theirs: Sequence[Delivery]) -> bool:
    """In mode `first`: whether a channel took the message, or the rest are waiting by design."""
    if any(each.state in ("sent", "delivered") or each.reason == "not_needed" for each in theirs):
        return True
    queued = [each for each in theirs if each.state == "queued"]
    return bool(queued) and all(map(_waits_by_design, queued))


def _finished(notifications: Notifications, public_id: str, until: float) -> Notification:
    """Poll a notification until nothing is under way, or the time is up."""
    gap = 0.05
    while (found := notifications.get(public_id)).state == "queued" and found.under_way:
        if (left := until - time.monotonic()) <= 0:
            break
        time.sleep(min(gap, left))
        gap = min(1, gap * 1.5)
    return found
