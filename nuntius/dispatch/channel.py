"""What a channel gives the sending policy: its routes, its checks, its drivers and its states."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from nuntius.dispatch.accounts import ProviderAccount
from nuntius.dispatch.retries import RetryPolicy
from nuntius.outbox.lines import Line
from nuntius.outbox.tasks import Claim, Hold
from nuntius.providers.contract import Answer, Session
from nuntius.reasons import Reason

MessageT = TypeVar("MessageT")  # as the channel's drivers take it


class Stop(NamedTuple):
    """A verdict that the message must not go."""

    reason: Reason
    detail: str


class Wait(NamedTuple):
    """A verdict that the message must not go yet. Waiting spends no try."""

    until: datetime


class Move(NamedTuple):
    """Its route has changed, so it belongs in another line. Moving spends no try."""

    line: Line


@dataclass(frozen=True, repr=False)
class Go(Generic[MessageT]):
    render: Callable[[], MessageT | Stop]  # runs after the commit, with no database and no app
    secrets: Sequence[str] = ()  # blanked from whatever the provider says
    delivery_id: int | None = None  # if it is part of a notification
    sender: str | None = None  # the name that it goes under
    recipient: str | None = None  # if the provider paces each recipient by itself
    requests: int = 1  # of the account's pace, if it goes in parts
    known_as: str | None = None  # in the log: the ID that its caller was given
    part_of: str | None = None  # in the log: the ID of its bulk send, if any


@dataclass(frozen=True, repr=False)
class Sender(Generic[MessageT]):
    """An account's driver, as the policy uses it. It is called from many threads at once."""

    # Makes one request, and calls its second argument just before writing, to keep the pace.
    # It gives an answer for each message, or one for the whole request.
    send: Callable[[Sequence[MessageT], Callable[[], None]], Sequence[Answer] | Answer]
    per_second: float | None = None  # for an account that sets no pace of its own
    is_per_recipient: bool = False  # each recipient is an endpoint, with its own pace and faults
    session: Session | None = None  # not yet open; `send` goes over it


class HandOver(NamedTuple):
    account: str | None  # its name; None if it has been removed since
    at: datetime
    sender: str | None = None
    is_logged: bool = False  # the account only writes to a file


@dataclass(frozen=True)
class Outcome:
    """What has become of a message. `waiting` is only news of why it has not gone yet."""

    subject: str
    state: Literal["sent", "failed", "unknown", "waiting"]
    reason: Reason | None = None
    detail: str | None = None
    hand_over: HandOver | None = None
    answer: Answer | None = None
    # The answer came after its claim was settled, so it applies only to that one try.
    is_late: bool = False
    line: Line = Line()  # noqa: RUF009  (a tuple; it is given with an answer)

    @property
    def pretend_report(self) -> Any:
        """What the pretend account says became of a test's message."""
        return self.answer.report if self.line.is_test and self.answer else None


class Channel(ABC, Generic[MessageT]):
    """One instance serves one dispatcher. Only `sender` runs outside the turn's transaction."""

    lane: str
    retries: RetryPolicy
    no_account: Stop  # for a message whose route is empty
    shares_the_load = False  # whether a message that keeps being throttled tries the next account
    holds_out_for: timedelta | None = None  # how long a failing message refuses a worse account
    out_of_reach: Stop  # for one that expires while every account on its route is resting

    @abstractmethod
    def routes(self, lines: Sequence[Line]) -> Mapping[Line, Sequence[ProviderAccount]]:
        """For each live line, the accounts that could carry it, in order of preference."""

    @abstractmethod
    def sender(self, account: ProviderAccount) -> Sender[MessageT]:
        """Raises NoAnswer if the provider cannot be spoken to at all."""

    @abstractmethod
    def pretend(self, message: MessageT) -> Answer:
        """The answer to a test's message, which goes nowhere. It runs as a driver does."""

    @abstractmethod
    def check(
        self, claims: Sequence[Claim], account: ProviderAccount
    ) -> Mapping[str, Go[MessageT] | Stop | Wait | Hold | Move]:
        """A verdict, by subject, for each message that is still queued."""

    @abstractmethod
    def apply(self, outcomes: Sequence[Outcome]) -> None:
        """Write the channel's own states, and its money."""

    def check_unroutable(self, claims: Sequence[Claim]) -> Mapping[str, Stop | Move]:
        """A verdict, by subject, for messages that no account on their route can carry."""
        return {it.subject: self.no_account for it in claims}

    def holds(self, subjects: Sequence[str]) -> Mapping[str, Hold]:
        """The messages that `check` would hold now, by subject. Asked before overdue ones are
        ended."""
        return {}

    def group_size(self, line: Line, account: ProviderAccount) -> int:
        """How many of a line's messages may share a request."""
        return 1

    def knows_repeats(self, account: ProviderAccount) -> bool:
        """Whether the provider sends a message only once if it is given the message twice."""
        return False

    def too_late(self, line: Line) -> Stop | None:
        """Why a line's messages fail on expiry. None: they wait while any account is reachable."""
        return None
