"""What a call can raise. The class says what to do next."""

from collections.abc import Mapping
from typing import Any

import httpx


class NuntiusError(Exception):
    pass


class Unavailable(NuntiusError):
    """No try was answered. A send repeated with `idempotency_key` still goes only once."""

    def __init__(self, cause: str, *, in_doubt: bool, idempotency_key: str | None) -> None:
        outcome = "It may have taken the request." if in_doubt else "It took nothing."
        super().__init__(f"Nuntius is not answering ({cause}). {outcome}")
        self.in_doubt = in_doubt
        self.idempotency_key = idempotency_key


class Refused(NuntiusError):
    """Nuntius answered no. `code` is stable, unlike the wording."""

    in_doubt = False  # an earlier try got no answer, and may have been taken

    def __init__(self, response: httpx.Response, problem: Mapping[str, Any]) -> None:
        self.status = response.status_code
        self.code: str = problem.get("code", "unexpected")
        self.detail: str = problem.get("detail") or f"{response.url} answered {self.status}."
        self.correlation_id: str | None = response.headers.get("X-Correlation-Id")
        super().__init__(self.detail)


class Unauthenticated(Refused):
    pass


class Forbidden(Refused):
    pass


class NotFound(Refused):
    pass


class Conflict(Refused):
    pass


class Invalid(Refused):
    """Nothing was kept. `errors` holds sentences by place, such as `recipients.3.to`."""

    def __init__(self, response: httpx.Response, problem: Mapping[str, Any]) -> None:
        super().__init__(response, problem)
        self.errors: dict[str, list[str]] = problem.get("errors") or {}


class TurnedDown(Refused):
    """A valid send that was kept and will not go. `code` is the reason, such as `no_credit`."""

    def __init__(self, response: httpx.Response, problem: Mapping[str, Any]) -> None:
        super().__init__(response, problem)
        self.public_id: str = problem["public_id"]


class TooMany(Refused):
    def __init__(self, response: httpx.Response, problem: Mapping[str, Any]) -> None:
        super().__init__(response, problem)
        self.retry_after = retry_after(response)


_BY_STATUS: dict[int, type[Refused]] = {
    401: Unauthenticated,
    403: Forbidden,
    404: NotFound,
    409: Conflict,
    422: Invalid,
    429: TooMany,
}


def refusal(response: httpx.Response, *, in_doubt: bool = False) -> Refused:
    if response.headers.get("Content-Type") == "application/problem+json":
        problem = response.json()
        kind = TurnedDown if "public_id" in problem else _BY_STATUS.get(response.status_code)
    else:  # a proxy's own page, or the address is not Nuntius's
        problem, kind = {}, TooMany if response.status_code == 429 else None
    refused = (kind or Refused)(response, problem)
    refused.in_doubt = in_doubt
    return refused


def retry_after(response: httpx.Response) -> int:
    seconds = response.headers.get("Retry-After", "")
    return int(seconds) if seconds.isdecimal() else 0
