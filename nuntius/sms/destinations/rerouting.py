"""After a change of route, waiting texts move to their new lines, a few at a time.

No text depends on this to take the right route, since each is checked again as it is claimed.
It is for those that would otherwise stay behind an account that is paused, resting or slow.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import NamedTuple

from sqlalchemy import select

from nuntius import clock
from nuntius.database import run
from nuntius.dispatch.lanes import LaneWithoutCalls
from nuntius.ids import new_id
from nuntius.outbox import tasks
from nuntius.outbox.lines import Line
from nuntius.outbox.tasks import Claim, NewTask, Task
from nuntius.sms import queue
from nuntius.sms.destinations import routes
from nuntius.sms.messages import Message

LANE = "rerouting"
STEP = 500
# By then, whatever was being accepted or sent during the first pass is waiting in its line.
SECOND_PASS_AFTER = timedelta(seconds=90)


class Waiting(NamedTuple):
    row_id: int
    line: Line
    number: str
    country: str


def begin() -> None:
    """Call it in the transaction that changes a route. Each row's subject holds its progress."""
    tasks.withdraw(LANE)
    starts = (None, clock.now() + SECOND_PASS_AFTER)
    tasks.add(*(NewTask(LANE, f"{new_id('pass')} 0", run_at=start) for start in starts))


def every_waiting() -> Iterator[Waiting]:
    after: int | None = 0
    while after is not None:
        texts, after = _waiting_after(after)
        yield from texts


def _waiting_after(row_id: int) -> tuple[list[Waiting], int | None]:
    """The texts among the next rows of the outbox, and where to go on from if there are more."""
    rows = run(
        select(Task.id, Task.lane, Task.line, Message.recipient, Message.country)
        .outerjoin(Message, Message.public_id == Task.subject)
        .where(Task.id > row_id)
        .order_by(Task.id)
        .limit(STEP)
    ).all()
    texts = [
        Waiting(id_, Line.of(line), number, country)
        for id_, lane, line, number, country in rows
        if lane == queue.LANE and number and not Line.of(line).is_test  # tests have no route
    ]
    return texts, rows[-1].id if len(rows) == STEP else None


class ReroutingLane(LaneWithoutCalls):
    in_flight = 1

    def settle(self, claims: Sequence[Claim]) -> None:
        tasks.finish(claims)
        for claim in claims:
            name, _, after = claim.subject.partition(" ")
            texts, go_on_from = _waiting_after(int(after))
            _move(texts)
            if go_on_from:
                tasks.add(NewTask(LANE, f"{name} {go_on_from}"))


def _move(texts: Sequence[Waiting]) -> None:
    current = routes.current()
    moves: defaultdict[tuple[Line, Line], list[int]] = defaultdict(list)
    for text in texts:
        if (line := current.line_for(text.line, text.number, text.country)) != text.line:
            moves[text.line, line].append(text.row_id)
    for (old, new), row_ids in moves.items():
        tasks.change_line(queue.LANE, row_ids, old, new)
