"""Whose message goes next.

Urgent messages go first. Otherwise organisations take turns, so one message never waits for ten
thousand. In an organisation's turn its single messages go before its bulk sends, which take turns.
"""

import heapq
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import chain, count

from nuntius.outbox.lanes import Claimer
from nuntius.outbox.lines import BULK, URGENT, Line
from nuntius.outbox.tasks import Claim

BULK_COSTS = 4  # turns, so others' single messages mostly go first, but never stop a bulk send
MOST_KEPT = 2  # of an account's calls at once, which `Slots` keeps from any one flood
MOST_LARGE = 4  # of an account's calls at once, as each takes megabytes of memory and of bandwidth

Request = Sequence[Claim]  # messages that a provider is given together


def _singly(line: Line) -> int:
    return 1


def _one_for_each_send(lines: Iterable[Line]) -> Iterable[Line]:
    """Keep one line for each bulk send, so that a send with many routes gets no extra turns."""
    return {(it._replace(route=()) if it.group_id else it): it for it in lines}.values()


def large_among(claims: Iterable[Claim]) -> int:
    return sum(claim.line.is_large for claim in claims)


def _room_in(lines: list[Line], room: int, claimer: Claimer) -> int:
    """How many requests to claim next. Once large messages are at their limit, drop their lines."""
    if not any(line.is_large for line in lines):
        return room
    under_way = large_among(chain(claimer.open, claimer.taken))
    if under_way < MOST_LARGE:
        return min(room, MOST_LARGE - under_way)
    lines[:] = [line for line in lines if not line.is_large]
    return room


class Turns:
    """Start-time fair queueing: each organisation has a place, which moves back as it is served."""

    def __init__(self) -> None:
        self._front = 0
        self._places: dict[int, int] = {}
        self._served_at: dict[Line, int] = {}
        self._ticks = count(1)

    def forget_all_but(self, waiting: Collection[Line]) -> None:
        """Forget idle organisations and lines, to bound memory. One that returns goes first."""
        organisations = {line.organisation_id for line in waiting}
        self._places = {id_: self._places[id_] for id_ in organisations & self._places.keys()}
        self._served_at = {it: self._served_at[it] for it in waiting if it in self._served_at}

    def take(
        self,
        claimer: Claimer,
        lines: list[Line],
        most: int,
        size_of: Callable[[Line], int] = _singly,
    ) -> list[Request]:
        """Claim the rows for `most` requests. Lines that can give no more leave `lines`."""
        requests: list[Request] = []
        while (room := _room_in(lines, most - len(requests), claimer)) > 0 and lines:
            for line, share in self._share_out(lines, room).items():
                size = size_of(line)
                taken = claimer.take(line, share * size)
                requests += [taken[first : first + size] for first in range(0, len(taken), size)]
                if len(taken) < share * size:
                    lines.remove(line)
        return requests

    def _share_out(self, lines: Iterable[Line], requests: int) -> Counter[Line]:
        by_organisation: dict[int, list[Line]] = {}
        for line in _one_for_each_send(lines):
            by_organisation.setdefault(line.organisation_id, []).append(line)
        queue = [self._next_of(own) for own in by_organisation.values()]
        heapq.heapify(queue)
        shares: Counter[Line] = Counter()
        for _ in range(requests):
            _, place, *_, line = queue[0]
            shares[line] += 1
            self._front, self._served_at[line] = max(self._front, place), next(self._ticks)
            self._places[line.organisation_id] = place + (
                BULK_COSTS if line.priority == BULK else 1
            )
            heapq.heapreplace(queue, self._next_of(by_organisation[line.organisation_id]))
        return shares

    def _next_of(self, own: Sequence[Line]) -> tuple[bool, int, int, int, Line]:
        line = min(own, key=lambda it: (it.priority, self._served_at.get(it, 0)))
        place = max(self._places.get(line.organisation_id, 0), self._front)
        return line.priority != URGENT, place, line.priority, self._served_at.get(line, 0), line


class Slots:
    """An account's calls at once. On a shared account, a flood of hung calls cannot take them all.

    The very last is kept for an urgent message. The one before it is kept for any organisation
    that has no call of that priority open.
    """

    def __init__(self, in_flight: int, open_calls: Iterable[Claim], *, is_shared: bool) -> None:
        self._in_flight = in_flight
        self._open = Counter(_kind_of(claim.line) for claim in open_calls)
        self._kept = min(MOST_KEPT, in_flight // 2) if is_shared else 0

    @property
    def free(self) -> int:
        return self._in_flight - self._open.total()

    @property
    def free_for_anyone(self) -> int:
        return self.free - self._kept

    def has_one_kept_for(self, line: Line) -> bool:
        kept_for_urgent = 0 if line.priority == URGENT else min(1, self._kept)
        return self.free > kept_for_urgent and _kind_of(line) not in self._open

    def fill(self, requests: Iterable[Request]) -> None:
        self._open.update(_kind_of(request[0].line) for request in requests)


def _kind_of(line: Line) -> tuple[int, int]:
    return line.organisation_id, line.priority
