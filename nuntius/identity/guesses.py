"""How often a password or a code may be tried."""

import math
from typing import Literal

from nuntius import rate_limits
from nuntius.errors import TooMany

Kind = Literal["password", "confirmation", "code", "reset"]

A_MINUTE: dict[Kind, int] = {"password": 10, "confirmation": 10, "code": 10, "reset": 1}
A_MINUTE_FROM_ONE_ADDRESS = 60


def spend(kind: Kind, email: str) -> None:
    """Give the address as it is stored, so that no other spelling earns more tries."""
    _spend(kind, email, A_MINUTE[kind])


def spend_for_address(address: str) -> None:
    _spend("address", address, A_MINUTE_FROM_ONE_ADDRESS)


def _spend(kind: str, who: str, per_minute: int) -> None:
    try:
        rate_limits.spend_for(f"guesses:{kind}", who, per_minute)
    except TooMany as refusal:
        sentence = f"Too many tries. Wait {math.ceil(refusal.retry_after)} seconds and try again."
        raise TooMany(sentence, refusal.retry_after) from None
