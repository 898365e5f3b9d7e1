"""Whose text goes next: codes, then single texts, then bulk sends and crowds, each by turns."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import count, groupby
from typing import NamedTuple

from nuntius import clock, settings
from nuntius.database import Direct
from nuntius.outbox.lanes import Claimer
from nuntius.outbox.tasks import Claim
from nuntius.sms import queue
from nuntius.sms.senders.sender_names import Names

Request = Sequence[Claim]  # texts that the provider is given together


def _waiting(priority: int) -> str:
    return f"outbox WHERE lane = '{queue.LANE}' AND priority = {priority} AND claim_token IS NULL"


def _groups(name: str, priority: int) -> str:
    """Steps through the index from one group to the next, so no long queue is read."""
    return f"""{name} (line) AS (
        SELECT min(group_id) FROM {_waiting(priority)}
        UNION ALL
        SELECT (SELECT min(group_id) FROM {_waiting(priority)} AND group_id > line)
        FROM {name} WHERE line IS NOT NULL
    )"""


_LINES = Direct(f"""
    WITH RECURSIVE {_groups("singles", queue.SINGLE)}, {_groups("crowds", queue.CROWD)}
    SELECT {queue.CODE}, 0, 0, TRUE
    WHERE (SELECT min(run_at) FROM {_waiting(queue.CODE)} AND group_id = 0) <= :now
    UNION ALL
    SELECT {queue.SINGLE}, line, line, TRUE FROM singles
    WHERE (SELECT min(run_at) FROM {_waiting(queue.SINGLE)} AND group_id = line) <= :now
    UNION ALL
    SELECT {queue.CROWD}, line, line, TRUE FROM crowds WHERE line IS NOT NULL
    UNION ALL
    SELECT {queue.BULK}, id, organisation_id, product_id IS NOT NULL FROM batches
    WHERE finished_at IS NULL AND cancelled_at IS NULL AND due_at <= :now
""")
_HAS_ONE_WORDING = Direct("SELECT min(text) = max(text) FROM messages WHERE batch_id = :batch")


class _Line(NamedTuple):
    """Texts that go in order: all codes, an organisation's single texts or crowd, a bulk send."""

    priority: int
    group_id: int
    organisation_id: int
    has_product: bool


class Turns:
    """Organisations take turns, and so do the sends of each, so ten never wait for ten thousand."""

    def __init__(self) -> None:
        self._clock = count(1)
        self._organisation_served: Counter[int] = Counter()
        self._line_served: Counter[_Line] = Counter()
        self._has_one_wording: dict[_Line, bool] = {}

    def take(
        self,
        claimer: Claimer,
        most: int,
        provider: str | None,
        *,
        only_named: bool = False,
        group_size: int = 1,
    ) -> list[Request]:
        """Claim the texts for `most` requests.

        `only_named` passes over the bulk sends that the provider has no sender name for.
        """
        waiting = sorted(map(_Line._make, _LINES.run({"now": clock.now()})))
        self._forget_all_but(waiting)
        held = settings.suspended_clients() if waiting else []
        waiting = [line for line in waiting if line.organisation_id not in held]
        if only_named and provider:
            waiting = _without_unnamed_sends(provider, waiting)
        requests: list[Request] = []
        for _, of_one_priority in groupby(waiting, key=lambda line: min(line.priority, queue.BULK)):
            lines = list(of_one_priority)
            while lines and (room := most - len(requests)):
                line = self._next_of(lines)
                size = group_size if group_size > 1 and self._can_be_grouped(line) else 1
                share = size * math.ceil(room / len({each.organisation_id for each in lines}))
                taken = claimer.take(
                    share,
                    priority=line.priority,
                    group_id=line.group_id,
                    held=held,
                    claimed_for=provider,
                )
                requests += [taken[first : first + size] for first in range(0, len(taken), size)]
                if len(taken) < share:
                    lines.remove(line)
        return requests

    def _forget_all_but(self, waiting: Sequence[_Line]) -> None:
        """A dispatcher may live for months, and SQLite may give a purged send's ID to a new one."""
        for line in self._line_served.keys() - set(waiting):
            del self._line_served[line]
            self._has_one_wording.pop(line, None)

    def _next_of(self, lines: Sequence[_Line]) -> _Line:
        line = min(
            lines,
            key=lambda it: (self._organisation_served[it.organisation_id], self._line_served[it]),
        )
        turn = next(self._clock)
        self._organisation_served[line.organisation_id] = self._line_served[line] = turn
        return line

    def _can_be_grouped(self, line: _Line) -> bool:
        if line.priority != queue.BULK:
            return False
        if line not in self._has_one_wording:
            [(alike,)] = _HAS_ONE_WORDING.run({"batch": line.group_id})
            self._has_one_wording[line] = bool(alike)
        return self._has_one_wording[line]


def _without_unnamed_sends(provider: str, lines: Sequence[_Line]) -> list[_Line]:
    names = Names(provider, {each.organisation_id for each in lines if each.priority == queue.BULK})
    return [
        line
        for line in lines
        if line.priority != queue.BULK
        or names.choose(line.organisation_id, has_product=line.has_product)
    ]
