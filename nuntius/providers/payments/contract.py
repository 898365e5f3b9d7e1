"""What every payment driver takes and gives. A gateway's own words stop at its driver."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar, Literal, Protocol

# Part of this contract too, so that a payment driver needs no other.
from nuntius.providers.contract import Field as Field
from nuntius.providers.contract import NoAnswer as NoAnswer

# `pending` is being approved, perhaps on a phone. `unpaid` and `failed` may yet become `paid`.
# A refunded charge is `paid`, with a sum `returned`, even if all of it went back.
# `unheard_of` says nothing of a charge that was started under another account's key.
Status = Literal["paid", "pending", "unpaid", "failed", "unheard_of"]
DisputeState = Literal["open", "closed"]


@dataclass(frozen=True)
class Account:
    """Our account with one gateway."""

    credentials: Mapping[str, str] = field(repr=False)
    base_url: str | None = None  # in place of the gateway's own scheme and host


@dataclass(frozen=True)
class Charge:
    reference: str  # ours: capital letters, digits and dashes
    amount: int  # in subunits
    currency: str
    email: str = field(repr=False)
    return_url: str


@dataclass(frozen=True)
class Started:
    checkout_url: str | None  # None only for `manual`, which has no page to pay on


@dataclass(frozen=True)
class NotStarted:
    detail: str
    may_exist: bool = False  # the gateway may have taken it all the same


@dataclass(frozen=True)
class Finding:
    """The whole state of a charge as the gateway now reports it, and not a change to it."""

    reference: str
    status: Status
    amount: int = 0  # paid, in subunits
    currency: str = ""
    channel: str = ""
    wrong_mode: bool = False  # a test payment on a live key, or the other way round
    is_test: bool = False  # no real money moved
    returned: int = 0  # to the payer so far, in all its refunds and lost disputes
    disputes: Mapping[str, DisputeState] = field(default_factory=dict)  # by the gateway's ID
    unanswered: str | None = None  # why its refunds and disputes could not be learnt


class PaymentDriver(Protocol):
    fields: ClassVar[tuple[Field, ...]]

    def __init__(self, account: Account) -> None: ...

    def start(self, charge: Charge) -> Started | NotStarted:
        """Moves no money. Every failure is an answer, not an exception."""

    def look_up(self, charge: Charge) -> Finding:
        """Raises NoAnswer."""
