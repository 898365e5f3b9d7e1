"""What drivers of more than one kind take, give and raise."""

from copy import copy
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol, Self

from nuntius.content.money import Money

Taken = Literal["yes", "no", "maybe"]
Fault = Literal["message", "route", "account", "pace"]
Reason = Literal["refused", "no_route", "unreachable", "throttled"]
OptedOutOf = Literal["all", "announcement"]

_FAULTS: dict[Reason, Fault] = {
    "refused": "message",
    "no_route": "route",
    "unreachable": "account",
    "throttled": "pace",
}


@dataclass(frozen=True)
class Answer:
    """What came of one attempt to send. A driver returns one of the kinds below."""

    taken: Taken
    fault: Fault | None = None  # set only when `taken` is "no"
    detail: str = ""
    provider_id: str | None = None
    report: Any = None  # a text's `Report`, when its outcome is known already
    retry_after: float | None = None  # seconds, as the provider gave them
    ask_again: bool = False  # this provider would know a repeat by its key
    recipient_only: bool = False  # the pace was too fast for this recipient, not for the account
    needs_staff: bool = False  # staff must mend the account, whatever `fault` says
    cost: Money | None = None  # of the whole message, if the provider says
    part_ids: tuple[str, ...] = ()  # from a session: an ID for each part that is known to be taken
    opted_out: OptedOutOf | None = None  # it was refused because the person has opted out

    def with_detail(self, detail: str) -> Self:
        reworded = copy(self)  # `dataclasses.replace` cannot call each kind's own constructor
        object.__setattr__(reworded, "detail", detail)
        return reworded


class Accepted(Answer):
    """The provider took the message."""

    def __init__(
        self,
        provider_id: str | None = None,
        report: Any = None,
        *,
        cost: Money | None = None,
        part_ids: tuple[str, ...] = (),
    ) -> None:
        super().__init__(
            "yes", provider_id=provider_id, report=report, cost=cost, part_ids=part_ids
        )


class Unknown(Answer):
    """The provider may have taken the message."""

    def __init__(
        self,
        detail: str,
        provider_id: str | None = None,
        *,
        ask_again: bool = False,
        needs_staff: bool = False,
        part_ids: tuple[str, ...] = (),
    ) -> None:
        super().__init__(
            *("maybe", None, detail, provider_id),
            ask_again=ask_again,
            needs_staff=needs_staff,
            part_ids=part_ids,
        )


class NotTaken(Answer):
    """The provider certainly took nothing, so another try cannot make a second copy."""

    reason: Reason

    def __init__(
        self,
        reason: Reason,
        detail: str,
        retry_after: float | None = None,
        *,
        recipient_only: bool = False,
        needs_staff: bool = False,
        opted_out: OptedOutOf | None = None,
    ) -> None:
        super().__init__(
            "no",
            _FAULTS[reason],
            detail,
            retry_after=retry_after,
            recipient_only=recipient_only,
            needs_staff=needs_staff,
            opted_out=opted_out,
        )
        self.reason = reason


class Refused(NotTaken):
    """The message is at fault, and no other account would take it."""

    def __init__(self, detail: str, *, opted_out: OptedOutOf | None = None) -> None:
        super().__init__("refused", detail, opted_out=opted_out)


class NoRoute(NotTaken):
    """The account is well, but cannot carry this message. Another account might."""

    def __init__(self, detail: str, *, needs_staff: bool = False) -> None:
        super().__init__("no_route", detail, needs_staff=needs_staff)


class Unreachable(NotTaken):
    """The account cannot send just now, or, if `throttled`, is well and must slow down."""

    def __init__(
        self, detail: str, throttled: bool = False, retry_after: float | None = None
    ) -> None:
        super().__init__("throttled" if throttled else "unreachable", detail, retry_after)

    @property
    def throttled(self) -> bool:
        return self.fault == "pace"


TURN_MISSED = Unreachable("The message waited too long for its turn.", throttled=True)


@dataclass(frozen=True)
class Field:
    """One value that a `connect` command's `--set` takes."""

    name: str
    required: bool = True
    secret: bool = True
    choices: tuple[str, ...] = ()
    hint: str = ""
    is_rare: bool = False  # few accounts need it, so a form keeps it out of the way
    moves_nothing: bool = False  # changing it cannot send a secret to a new place


class SessionStatus(NamedTuple):
    state: Literal["opening", "up", "down", "closed"]  # it is `opening` until its first try ends
    trouble: str | None = None  # why it is down, in words for staff


class Session(Protocol):
    """A link to a provider that stays open. Only the holder of the account's lease opens one."""

    @property
    def status(self) -> SessionStatus: ...

    def open(self) -> None:
        """Called once, and returns at once. The session then connects, and reconnects."""

    def close(self) -> None:
        """For any thread, and returns at once. The session signs off, and is then `closed`."""


class BadSignature(Exception):
    """The callback cannot be shown to come from the provider."""


class StaleSignature(BadSignature):
    """The callback's timestamp is too far from our clock."""


class BadCallback(Exception):
    """The callback cannot be read. The message names the cause."""


class NoAnswer(Exception):
    """A question to the provider got no usable answer. The message is safe to log."""


class UnreadableAnswer(NoAnswer):
    """The provider took the question, so the key works, but its answer has an unknown shape."""
