"""The log lines by which one message can be followed. Each is written only after its commit.

A line has the time of its transaction, since another thread can act on the commit, and log that,
before this one writes. Lines of one turn that would read the same are written once, with their
`count`. A bulk send's texts all go under its ID, so it logs by the turn, however many it holds.
"""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from functools import partial
from typing import NamedTuple

from nuntius import clock, logs
from nuntius.database import after_commit
from nuntius.dispatch.accounts import ProviderAccount
from nuntius.dispatch.channel import Go, MessageT
from nuntius.outbox.lines import BULK
from nuntius.outbox.tasks import Claim
from nuntius.providers.contract import Answer, Fault
from nuntius.reasons import Reason


class Whose(NamedTuple):
    id: str | None  # of the text, bulk send, e-mail or notification
    correlation_id: str | None
    test: bool
    delivery: int | None = None
    leg: str | None = None  # the text or e-mail that carries that delivery


class Moved(NamedTuple):
    channel: str
    state: str
    reason: Reason | None  # never its detail, in which a provider may quote the words or the number


class _HandedOver(NamedTuple):
    channel: str
    account: str


class _NotTaken(NamedTuple):
    channel: str
    account: str
    taken: str
    fault: Fault | None


def handed_over(
    lane: str, account: ProviderAccount, going: Iterable[tuple[Claim, Go[MessageT]]]
) -> None:
    facts = _HandedOver(_channel_of(lane), account.name)
    _after_commit("handed_over", ((_whose(claim, go), facts) for claim, go in going))


def not_taken(
    lane: str, account: ProviderAccount, answers: Iterable[tuple[Claim, Go[MessageT], Answer]]
) -> None:
    """Log hand-overs that failed or are in doubt. A message that is retried has no other line."""
    by = partial(_NotTaken, _channel_of(lane), account.name)
    lines = ((_whose(claim, go), by(it.taken, it.fault)) for claim, go, it in answers)
    _after_commit("hand_over_failed", lines)


def states_changed(moves: Iterable[tuple[Whose, Moved]]) -> None:
    _after_commit("state_changed", moves)


def _channel_of(lane: str) -> str:
    """A lane's channel, as the API names it."""
    return "email" if lane == "mail" else lane.rpartition(":")[2]


def _whose(claim: Claim, go: Go[MessageT]) -> Whose:
    is_bulk, shared = claim.line.priority == BULK, (claim.correlation_id, claim.line.is_test)
    if is_bulk:
        return Whose(go.part_of, *shared)
    return Whose(go.known_as, *shared, go.delivery_id)


def _after_commit(event: str, lines: Iterable[tuple[Whose, NamedTuple]]) -> None:
    if logs.routine_is_kept() and (counted := Counter(lines)):
        after_commit(partial(_write, event, clock.now(), counted))


def _write(event: str, at: datetime, counted: Counter[tuple[Whose, NamedTuple]]) -> None:
    lines = (
        {**whose._asdict(), "test": whose.test or None, **facts._asdict(), "count": count}
        for (whose, facts), count in counted.items()
    )
    logs.routine(event, at, *lines)
