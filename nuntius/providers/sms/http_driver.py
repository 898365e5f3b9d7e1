"""The three steps of every HTTP driver: build the request, send it, read the answer."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, ClassVar, TypeVar
from urllib.parse import quote

import httpx

from nuntius.providers import http, untrusted
from nuntius.providers.sms.contract import (
    Account,
    Answer,
    Field,
    NoAnswer,
    OutgoingText,
    Refused,
    Report,
    Unknown,
    Unreachable,
)
from nuntius.providers.untrusted import JsonObject

_OUR_ACCOUNT_AT_FAULT = (401, 402, 403)

ReadT = TypeVar("ReadT")

_parsed = lru_cache(maxsize=16)(httpx.URL)


class HttpDriver(ABC):
    """Details name an httpx error by its type alone, as its message can quote a header."""

    title: ClassVar[str]
    fields: ClassVar[tuple[Field, ...]]

    def __init__(self, account: Account, *, api_url: str, auth_header: str, auth: str) -> None:
        self._api_url = api_url
        self._headers = {b"Accept": b"application/json", auth_header.encode(): auth.encode()}
        self._secrets = [
            auth.rpartition(" ")[2],  # as it travels, which for HTTP Basic is encoded
            *(account.credentials.get(field.name, "") for field in self.fields if field.secret),
        ]

    def send(self, text: OutgoingText) -> Answer:
        return self._exchange(partial(self._build_send, text), partial(self._read_success, text))

    def look_up(self, provider_id: str) -> Report | None:
        if untrusted.identifier(provider_id) is None:
            return None
        body = self._ask(self._look_up_path(quote(provider_id, safe="")))
        return None if body is None else self._read_look_up(provider_id, body)

    @abstractmethod
    def _build_send(self, text: OutgoingText) -> httpx.Request: ...

    @abstractmethod
    def _read_success(self, text: OutgoingText, body: JsonObject) -> Answer: ...

    @abstractmethod
    def _look_up_path(self, quoted_id: str) -> str: ...

    @abstractmethod
    def _read_look_up(self, provider_id: str, body: JsonObject) -> Report | None: ...

    def _exchange(
        self, build: Callable[[], httpx.Request], read_success: Callable[[JsonObject], ReadT]
    ) -> ReadT | Answer:
        try:
            request = build()
        except UnicodeEncodeError:
            return Refused("The text holds a character that is not valid Unicode.")
        except httpx.InvalidURL:
            return Unreachable(f"The address set for {self.title} is not a valid URL.")
        try:
            response = http.send(request)
        except http.NEVER_WRITTEN as error:
            return Unreachable(f"{self.title} could not be reached ({type(error).__name__}).")
        except httpx.HTTPError as error:
            return Unknown(f"{self.title}'s answer did not arrive ({type(error).__name__}).")
        body = untrusted.json_object(response.content)
        return read_success(body) if response.is_success else self._read_failure(response, body)

    def _read_failure(self, response: httpx.Response, body: JsonObject) -> Answer:
        status = response.status_code
        if self._is_throttle(response, body):
            detail = f"{self.title} asked us to slow down."
            return Unreachable(detail, throttled=True, retry_after=http.retry_after(response))
        if status in _OUR_ACCOUNT_AT_FAULT:
            return Unreachable(self._explain(f"turned our account away (HTTP {status})", body))
        if response.is_client_error and status != httpx.codes.REQUEST_TIMEOUT:
            return Refused(self._explain(f"refused the text (HTTP {status})", body))
        return Unknown(f"{self.title} answered HTTP {status}, and may have taken the text.")

    def _is_throttle(self, response: httpx.Response, body: JsonObject) -> bool:
        return response.status_code == httpx.codes.TOO_MANY_REQUESTS

    def _explain(self, what_happened: str, body: JsonObject) -> str:
        """Our account of it, then the provider's own, which may quote the text."""
        said = body.get("message") or body.get("detail") or body.get("error")
        words = untrusted.sentence(said, hiding=self._secrets)
        if code := untrusted.word(body.get("code")):
            what_happened += f" with code {code}"
        return f"{self.title} {what_happened}" + (f": {words}" if words else ".")

    def _request(self, method: str, path: str, **content: Any) -> httpx.Request:
        return httpx.Request(
            method, _parsed(self._api_url + path), headers=self._headers, **content
        )

    def _ask(self, path: str) -> JsonObject | None:
        """None for a 404. An answer can repeat a text's words, so NoAnswer never quotes one."""
        try:
            response = http.send(self._request("GET", path))
        except (httpx.HTTPError, *http.NEVER_WRITTEN) as error:
            raise NoAnswer(f"{self.title} did not answer ({type(error).__name__}).") from None
        if response.status_code == httpx.codes.NOT_FOUND:
            return None
        if not response.is_success:
            raise NoAnswer(f"{self.title} answered HTTP {response.status_code}.")
        return untrusted.json_object(response.content)

    def _no_id(self) -> Unknown:
        return Unknown(f"{self.title}'s answer gives no ID for the text.")

    def _unreadable(self) -> NoAnswer:
        return NoAnswer(f"{self.title}'s answer could not be read.")
