"""One call over HTTP, repeated only where a repeat can do no harm."""

import random
import time
import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum
from typing import Any
from urllib.parse import quote

import httpx
from pydantic_core import to_json

from . import errors

Fields = Mapping[str, object]


class Keep(Enum):
    """The default of a field that stays as it was if left out, and that None removes."""

    KEEP = "keep"


KEEP = Keep.KEEP

FIRST_WAIT = 0.25
LONGEST_WAIT = 10  # asked for longer, the call raises: its caller may be serving a page

_NEVER_LEFT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)


@dataclass(frozen=True)
class Connection:
    http: httpx.Client
    headers: Mapping[str, str]
    retries: int

    def get(self, path: str, **query: object) -> Any:
        return self.call("GET", path, query=query)

    def put(self, path: str, **body: object) -> Any:
        return self.call("PUT", path, body=body, absent=KEEP)

    def remove(self, path: str, **query: object) -> None:
        try:
            self.call("DELETE", path, query=query)
        except errors.NotFound as error:
            if not error.in_doubt:  # or else the try whose answer was lost has removed it
                raise

    def send(
        self,
        path: str,
        body: Fields | None,
        key: str | None,
        wait: int = 0,
        *,
        lenient: bool = False,
    ) -> Any:
        """A POST that makes something. Every try carries the same idempotency key."""
        headers = {"Idempotency-Key": str(uuid.uuid4()) if key is None else key}
        if lenient:
            headers["Prefer"] = "handling=lenient"
        return self.call("POST", path, body=body, headers=headers, wait=wait)

    def call(
        self,
        method: str,
        path: str,
        *,
        body: Fields | None = None,
        query: Fields | None = None,
        headers: Mapping[str, str] | None = None,
        wait: int = 0,
        repeatable: bool = True,
        absent: Keep | None = None,
    ) -> Any:
        """Fields that are `absent` are left out. `wait` is how long Nuntius may hold its answer."""
        request = self.http.build_request(
            method,
            path,
            params=_given(query or {}, None),
            content=None if body is None else to_json(_given(body, absent)),
            headers={**self.headers, **(headers or {})},
        )
        if wait:
            preferred = [*request.headers.get_list("Prefer"), f"wait={wait}"]
            request.headers["Prefer"] = ", ".join(preferred)
            request.extensions["timeout"]["read"] += wait
        response = self._answer_to(request, repeatable)
        return response.json() if response.content else None

    def try_once(self, request: httpx.Request) -> httpx.Response:
        """The fake in `testing` takes the place of this."""
        return self.http.send(request)

    def _answer_to(self, request: httpx.Request, repeatable: bool) -> httpx.Response:
        in_doubt = False
        for tries in range(self.retries + 1):
            last, asked_to_wait = tries == self.retries, 0
            try:
                response = self.try_once(request)
            except httpx.TransportError as error:
                cause = type(error).__name__
                in_doubt = in_doubt or not isinstance(error, _NEVER_LEFT)
            else:
                status, asked_to_wait = response.status_code, errors.retry_after(response)
                if response.is_success:
                    return response
                if status < 500 and status != 429:
                    raise errors.refusal(response, in_doubt=in_doubt)
                last = last or asked_to_wait > LONGEST_WAIT
                if status == 429 and last and not in_doubt:
                    raise errors.refusal(response)
                cause = f"HTTP {status}"
                in_doubt = in_doubt or status != 429
            if last or (in_doubt and not repeatable):
                break
            backoff = min(LONGEST_WAIT, FIRST_WAIT * 2**tries) * random.uniform(0.5, 1)
            time.sleep(asked_to_wait + backoff)
        key = request.headers.get("Idempotency-Key")
        raise errors.Unavailable(cause, in_doubt=in_doubt, idempotency_key=key)


class Routes:
    """A group of calls that share a connection."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection


def at(template: str, *ids: str | int) -> str:
    """A path with an ID in each `{}`. None of them can turn it into another route."""
    for each in map(str, ids):
        if each in {"", ".", ".."} or "/" in each:
            raise ValueError(f"{each!r} cannot be an ID.")
    return template.format(*(quote(str(each), safe="") for each in ids))


def _given(fields: Fields, absent: Keep | None) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not absent}
