"""The three steps of every HTTP driver: build the request, send it, read the answer."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, ClassVar, TypeVar
from urllib.parse import quote

import httpx

from nuntius.providers import deadline, http, http_answers, untrusted
from nuntius.providers.http_answers import Cause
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
    UnreadableAnswer,
)
from nuntius.providers.untrusted import JsonObject

ReadT = TypeVar("ReadT")

_parsed = lru_cache(maxsize=16)(httpx.URL)


class HttpSender(ABC):
    """Drivers in other packages call and override these methods, so their signatures must hold.

    Details name an httpx error by its type alone, as its message can quote a header.
    """

    title: ClassVar[str]
    fields: ClassVar[tuple[Field, ...]]

    def __init__(
        self, account: Account, *, api_url: str, auth_header: str | None, auth: str
    ) -> None:
        """With no `auth_header`, the driver adds `auth` to each request itself."""
        self._api_url = api_url
        self._headers = {b"Accept": b"application/json"}
        if auth_header:
            self._headers[auth_header.encode()] = auth.encode()
        self._secrets = [
            auth.rpartition(" ")[2],  # as it travels, which for HTTP Basic is encoded
            *(account.credentials.get(field.name, "") for field in self.fields if field.secret),
        ]

    def send(self, text: OutgoingText) -> Answer:
        return self._exchange(partial(self._build_send, text), partial(self._read_success, text))

    @abstractmethod
    def _build_send(self, text: OutgoingText) -> httpx.Request: ...

    @abstractmethod
    def _read_success(self, text: OutgoingText, body: JsonObject) -> Answer: ...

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
        except http.ERRORS as error:
            return http_answers.no_answer(self.title, error)
        body = self._body_of(response)
        if response.is_success and not self._is_refusal(body):
            return read_success(body)
        return self._read_failure(response, body)

    def _body_of(self, response: httpx.Response) -> JsonObject:
        return untrusted.json_object(response.content)

    def _is_refusal(self, body: JsonObject) -> bool:
        """Whether a 2xx answer says that nothing was taken, as some providers' do."""
        return False

    def _read_failure(self, response: httpx.Response, body: JsonObject) -> Answer:
        said = self._explain(_what_happened(response), body)
        return http_answers.answer_for(self._cause(response, body), said, response)

    def _cause(self, response: httpx.Response, body: JsonObject) -> Cause:
        """Why the texts were not accepted."""
        if self._is_throttle(response, body):
            return http_answers.TOO_FAST
        return self._stated_cause(response, body)

    def _stated_cause(self, response: httpx.Response, body: JsonObject) -> Cause:
        if response.is_success:
            return self._cause_in(body) or http_answers.BAD_MESSAGE
        by_status = http_answers.cause_of(response.status_code, is_own=self._is_own_error(body))
        if by_status.reason is None:  # no code can show that a 5xx took nothing
            return by_status
        return self._cause_in(body) or by_status

    def _cause_in(self, body: JsonObject) -> Cause | None:
        """What the provider's own code means, where that differs from its HTTP status."""
        return None

    def _is_throttle(self, response: httpx.Response, body: JsonObject) -> bool:
        return response.status_code == httpx.codes.TOO_MANY_REQUESTS

    def _is_own_error(self, body: JsonObject) -> bool:
        """False for the page of a proxy or a firewall, which says nothing about the text."""
        return bool(body)

    def _explain(self, what_happened: str, body: JsonObject) -> str:
        """Our explanation, followed by the provider's own, which may quote the text."""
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
        return self._read_reply(self._reply_to("GET", path))

    def _reply_to(self, method: str, path: str, **content: Any) -> httpx.Response:
        try:
            with deadline.within(deadline.LONGEST_QUESTION):
                return http.send(self._request(method, path, **content))
        except http.ERRORS as error:
            raise NoAnswer(f"{self.title} did not answer ({type(error).__name__}).") from None

    def _read_reply(self, response: httpx.Response) -> JsonObject | None:
        """None if there is no such thing. NoAnswer never quotes a body, which may hold a code."""
        body = self._body_of(response)
        is_key_unknown = self._cause_in(body) == http_answers.BAD_KEY  # "not found" may be of that
        if self._is_not_found(response, body) and not is_key_unknown:
            return None
        if response.is_success and not self._is_refusal(body):
            return body
        cause = self._stated_cause(response, body)
        raise NoAnswer(cause.before(f"{self.title} {_what_happened(response)}."))

    def _is_not_found(self, response: httpx.Response, body: JsonObject) -> bool:
        """True only of the provider's own 404: another's means that the address is wrong."""
        return response.status_code == httpx.codes.NOT_FOUND and self._is_own_error(body)

    def _ask_of_the_account(self, path: str) -> JsonObject:
        """Ask for something that every account has, so that a 404 can only mean a wrong address."""
        if (body := self._ask(path)) is None:
            raise NoAnswer(http_answers.WRONG_ADDRESS.before(f"{self.title} answered HTTP 404."))
        return body

    def _no_id(self) -> Unknown:
        return Unknown(f"{self.title}'s answer gives no ID for the text.")

    def _unreadable(self) -> NoAnswer:
        return UnreadableAnswer(f"{self.title}'s answer could not be read.")


class HttpDriver(HttpSender):
    """For a provider that can also be asked about a text."""

    def look_up(self, provider_id: str) -> Report | None:
        if untrusted.identifier(provider_id) is None:
            return None
        body = self._ask(self._look_up_path(quote(provider_id, safe="")))
        return None if body is None else self._read_look_up(provider_id, body)

    @abstractmethod
    def _look_up_path(self, quoted_id: str) -> str: ...

    @abstractmethod
    def _read_look_up(self, provider_id: str, body: JsonObject) -> Report | None: ...


def _what_happened(response: httpx.Response) -> str:
    return "refused the request" if response.is_success else f"answered HTTP {response.status_code}"
