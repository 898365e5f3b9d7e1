"""Whose text goes next: codes, then single texts, then bulk sends by turns."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from nuntius import clock
from nuntius.accounts import settings
from nuntius.database import Direct
from nuntius.outbox.lanes import Claimer
from nuntius.outbox.tasks import Claim
from nuntius.sms import queue
from nuntius.sms.sender_names import Names

_SENDING = Direct(
    "SELECT id, organisation_id, product_id FROM batches"
    " WHERE finished_at IS NULL AND cancelled_at IS NULL AND due_at <= :now"
)


class _Send(NamedTuple):
    id: int
    organisation_id: int
    product_id: int | None


class Turns:
    """Organisations take turns, and so do the sends of each, so ten never wait for ten thousand."""

    def __init__(self) -> None:
        self._clock = count(1)
        self._organisation_served: Counter[int] = Counter()
        self._batch_served: Counter[int] = Counter()

    def take(
        self, claimer: Claimer, most: int, provider: str | None, *, only_named: bool = False
    ) -> list[Claim]:
        """`only_named` passes over the bulk sends that the provider has no sender name for."""
        held = settings.suspended_clients()
        claims: list[Claim] = []
        for priority in (queue.CODE, queue.SINGLE):
            room = most - len(claims)
            claims += claimer.take(room, priority=priority, held=held, claimed_for=provider)
        if len(claims) == most:
            return claims
        sending = map(_Send._make, _SENDING.run({"now": clock.now()}))
        sends = [send for send in sending if send.organisation_id not in held]
        if only_named and provider:
            sends = _named_at(provider, sends)
        while sends and (room := most - len(claims)):
            send = self._next_of(sends)
            share = math.ceil(room / len({each.organisation_id for each in sends}))
            taken = claimer.take(share, priority=queue.BULK, group_id=send.id, claimed_for=provider)
            claims += taken
            if len(taken) < share:
                sends.remove(send)
        return claims

    def _next_of(self, sends: Sequence[_Send]) -> _Send:
        send = min(
            sends,
            key=lambda s: (self._organisation_served[s.organisation_id], self._batch_served[s.id]),
        )
        turn = next(self._clock)
        self._organisation_served[send.organisation_id] = self._batch_served[send.id] = turn
        return send


def _named_at(provider: str, sends: Sequence[_Send]) -> list[_Send]:
    names = Names(provider, {send.organisation_id for send in sends})
    return [
        send
        for send in sends
        if names.choose(send.organisation_id, has_product=send.product_id is not None)
    ]
