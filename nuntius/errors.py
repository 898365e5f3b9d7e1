"""Why a request is not done, in a sentence for whoever made it. Each door words it its own way."""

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
