"""Sending a notice in as few calls as its content allows, and waiting for the outcomes."""

import json
import time
import uuid
from collections import defaultdict
from collections.abc import Iterator, Sequence

from nuntius.client.errors import NuntiusError, Unavailable
from nuntius.client.notices import Addressed
from nuntius.client.notifications import Delivery, DeliveryState, Notification, Notifications

MOST_IN_A_CALL = 10_000
MOST_NAMED = 5  # on each channel, in the error's sentence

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


def queue(
    notifications: Notifications, addressed: Sequence[Addressed], key: str | None
) -> list[Notification]:
    key, queued = str(uuid.uuid4()) if key is None else key, []
    try:
        for count, group in enumerate(_groups(addressed)):
            first = group[0]
            sent = notifications.send(
                first.event,
                [each.recipient for each in group],
                values=first.values,
                kind=first.kind,
                content=first.content,
                idempotency_key=f"{key}:{count}" if count else key,
            )
            queued.append(sent)
    except Unavailable as error:
        error.idempotency_key, error.in_doubt = key, error.in_doubt or bool(queued)
        raise
    return queued


def _groups(addressed: Sequence[Addressed]) -> Iterator[list[Addressed]]:
    alike = defaultdict(list)
    for each in addressed:
        alike[json.dumps(each.content, sort_keys=True)].append(each)
    for group in alike.values():
        for start in range(0, len(group), MOST_IN_A_CALL):
            yield group[start : start + MOST_IN_A_CALL]


def see_through(
    notifications: Notifications, queued: Sequence[Notification], timeout: float
) -> list[Notification]:
    until = time.monotonic() + timeout
    ended = [_finished(notifications, each.public_id, until) for each in queued]
    missed = [
        delivery
        for each in ended
        for state in _NOT_THROUGH
        if each.counts[state]
        for delivery in notifications.deliveries(each.public_id, state=state)
    ]
    if missed:
        raise NotDelivered(ended, missed)
    return ended


def _finished(notifications: Notifications, public_id: str, until: float) -> Notification:
    """As it stands once nothing is queued, or the time is up."""
    gap = 0.05
    while (found := notifications.get(public_id)).state == "queued":
        if (left := until - time.monotonic()) <= 0:
            break
        time.sleep(min(gap, left))
        gap = min(1, gap * 1.5)
    return found
