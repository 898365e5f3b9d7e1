"""Why a request was refused, in a sentence. The API, pages and commands each present it."""

import math

from nuntius.client.checks.problems import (
    Conflict,
    Invalid,
    NotFound,
    Problems,
    Refusal,
    refuse_any,
)

__all__ = [
    "Conflict",
    "Forbidden",
    "Invalid",
    "NotFound",
    "Problems",
    "Refusal",
    "TooMany",
    "Unauthenticated",
    "refuse_any",
]


class Unauthenticated(Refusal):
    pass


class Forbidden(Refusal):
    pass


class TooMany(Refusal):
    def __init__(self, sentence: str, retry_after: float) -> None:
        super().__init__(sentence)
        self.retry_after = retry_after

    @property
    def headers(self) -> dict[str, str]:
        return {"Retry-After": str(max(1, math.ceil(self.retry_after)))}
