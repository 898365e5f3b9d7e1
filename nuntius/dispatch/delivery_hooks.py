"""A text or an e-mail may be a notification's delivery, which their channels cannot import.

So a channel is given hooks to ask before each hand-over, and each change of the message's state
leaves an outbox row, from which the delivery is brought up to date.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple, Protocol, Self

from nuntius.dispatch.channel import Stop
from nuntius.identity import twins
from nuntius.outbox import tasks
from nuntius.outbox.lines import Line
from nuntius.outbox.tasks import Claim, Hold, NewTask
from nuntius.providers.contract import Answer, Fault

NEWS_LANE = "legs"
ERASED = Stop("cancelled", "The person was erased before it left.")

Outcome = Literal["sent", "refused", "unreachable", "throttled", "unknown"]

_OUTCOMES: dict[Fault | None, Outcome] = {
    "message": "refused",
    "route": "refused",
    "account": "unreachable",
    "pace": "throttled",
    None: "unknown",
}


@dataclass(frozen=True)
class DeliveryRef:
    delivery_id: int
    is_bulk: bool  # part of a large notification, so it waits with bulk sends


class Tried(NamedTuple):
    delivery_id: int
    at: datetime
    outcome: Outcome
    detail: str | None

    @classmethod
    def of(cls, delivery_id: int, claim: Claim, answer: Answer) -> Self:
        outcome = "sent" if answer.taken == "yes" else _OUTCOMES[answer.fault]
        detail = answer.detail or None
        return cls(delivery_id, claim.claimed_at, outcome, detail)


class DeliveryHooks(Protocol):
    def check(self, addresses: Mapping[int, str]) -> Mapping[int, Stop | Hold]:
        """Given each delivery's address, return the deliveries that must not go now."""

    def note(self, tried: Sequence[Tried]) -> None:
        """Record the attempts that have just been answered."""


class LegNews(NamedTuple):
    delivery_id: int
    message: str  # a public ID
    state: str  # that the message has come to
    organisation_id: int

    @property
    def task(self) -> NewTask:
        """Live changes share one line.

        A test's changes have their own, so they delay no live one.
        """
        line = Line(self.organisation_id if twins.is_twin(self.organisation_id) else 0)
        return NewTask(NEWS_LANE, f"{self.delivery_id} {self.message} {self.state}", line)


def tell_of(changed: Collection[LegNews]) -> None:
    # One outbox row per state change. With a shared row, finishing it could delete a newer change.
    tasks.add_unless_there(*(each.task for each in changed))


def delivery_in(news: Claim) -> int:
    return int(news.subject.partition(" ")[0])
