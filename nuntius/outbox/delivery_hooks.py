"""A text or an e-mail may be one leg of a notification, which the code that sends it cannot import.

Its lane asks an hooks before each hand-over, and each change of its state leaves an outbox row.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple, Protocol

from nuntius import clock
from nuntius.outbox import tasks
from nuntius.outbox.tasks import Claim, NewTask

NEWS_LANE = "legs"

Outcome = Literal["sent", "refused", "unreachable", "throttled", "unknown"]


@dataclass(frozen=True)
class DeliveryRef:
    delivery_id: int
    in_crowd: bool  # one of many, so it gives way to those sent singly


class Stop(NamedTuple):
    reason: str
    detail: str


ERASED = Stop("cancelled", "The person was erased before it left.")


class Tried(NamedTuple):
    delivery_id: int
    at: datetime
    outcome: Outcome
    detail: str | None
    correlation_id: str | None


class DeliveryHooks(Protocol):
    def stops(self, addresses: Mapping[int, str]) -> Mapping[int, Stop]:
        """Of these deliveries, each about to go to that address, those that must not."""

    def note(self, tried: Sequence[Tried]) -> None:
        """Log the attempts that have just been answered."""


def tell_of(changed: Collection[tuple[int, str, str]]) -> None:
    """Each is a delivery, its leg's public ID and the state that the leg has come to."""
    now = clock.now()
    # A row for each state: one that is being finished must not swallow the news of the next.
    subjects = [" ".join(map(str, each)) for each in changed]
    tasks.add_unless_there(*(NewTask(NEWS_LANE, subject, now, 1) for subject in subjects))


def delivery_in(news: Claim) -> int:
    return int(news.subject.partition(" ")[0])
