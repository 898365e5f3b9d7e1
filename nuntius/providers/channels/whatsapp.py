"""Meta's WhatsApp Cloud API: sending, and the signed callbacks that follow."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

import httpx
from pydantic import Field, StringConstraints

from nuntius.client.checks.wording import fit_to_keep
from nuntius.providers import deadline, http_answers, safe_http, signatures, untrusted
from nuntius.providers.channels import whatsapp_content, whatsapp_incoming
from nuntius.providers.channels.contract import (
    Accepted,
    Answer,
    Contact,
    DriverSettings,
    Note,
    Tested,
    Unreachable,
)
from nuntius.providers.channels.whatsapp_incoming import Incoming, Preference
from nuntius.providers.http_answers import Cause
from nuntius.providers.untrusted import JsonObject, as_list, as_object

_TOO_FAST_FOR_ONE = Cause("throttled", "This person is being sent messages too fast.")
_NO_SUCH_NUMBER = Cause("unreachable", "Meta has no such phone number ID for this token.")
_STOPPED_MARKETING = 131050
_CODES_BY_CAUSE = {
    http_answers.OPTED_OUT._replace(opted_out="announcement"): (_STOPPED_MARKETING,),
    Cause("unreachable", "The access token was refused."): (0, 190),
    Cause("unreachable", "The access token lacks a permission."): (3, 10, *range(200, 300), 131005),
    Cause("unreachable", "Meta has blocked the account."): (368, 131031),
    Cause("unreachable", "The account's payment method does not work."): (131042,),
    Cause("unreachable", "The account is under maintenance."): (131057,),
    Cause("unreachable", "The business's number is not yet able to send."): (131037, 133010),
    _NO_SUCH_NUMBER: (33,),
    http_answers.TOO_FAST: (4, 80007, 130429),
    _TOO_FAST_FOR_ONE: (131056,),
    http_answers.BAD_MESSAGE: (130497, 131048, 131049),  # bars and caps that no short wait clears
    http_answers.IN_DOUBT: (131000, 131016),
}
_CAUSES = {str(code): cause for cause, codes in _CODES_BY_CAUSE.items() for code in codes}
_ABOUT_A_MESSAGE = re.compile("13[12][0-9]{3}")

Token = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^[!-~]{1,1000}$")]


class WhatsAppSettings(DriverSettings):
    phone_number_id: str = Field(pattern=r"^[0-9]{1,30}$")
    access_token: Token = Field(repr=False)
    app_secret: Token | None = Field(None, repr=False)  # signs the statuses
    verify_token: Token | None = Field(None, repr=False)
    api_version: str = Field("v27.0", pattern=r"^v[0-9]{1,3}\.[0-9]$")
    base_url: str = "https://graph.facebook.com"


@dataclass(frozen=True)
class Status:
    provider_id: str
    uid: str | None
    word: str
    detail: str | None
    has_opted_out: bool = False  # of announcements


class WhatsApp:
    label: ClassVar[str] = "WhatsApp"
    contact: ClassVar[Contact] = "phone"
    settings: ClassVar[type[DriverSettings]] = WhatsAppSettings
    takes: ClassVar[tuple[str, ...]] = ("template", "language", "parameters", "components", "body")
    per_second: ClassVar[float] = 60  # of Meta's 80, which count what comes in too
    paced_by_address: ClassVar[bool] = False

    def __init__(self, settings: WhatsAppSettings, *, allow_private: bool) -> None:
        self._settings = settings
        self._allow_private = allow_private

    def send(self, note: Note) -> Answer:
        message = {
            "messaging_product": "whatsapp",
            "recipient_type": "individual",
            "to": note.to,  # without its +, Meta would put the business's own country code first
            "biz_opaque_callback_data": note.uid,
            **whatsapp_content.of(note),
        }
        try:
            response = self._ask("POST", "/messages", json.dumps(message).encode())
        except (httpx.HTTPError, safe_http.NotPublic) as error:
            return _no_answer(error)
        answer = untrusted.json_object(response.content)
        first = as_object(next(iter(as_list(answer.get("messages"))), None))
        if response.status_code == 200 and (provider_id := untrusted.identifier(first.get("id"))):
            return Accepted(provider_id)
        cause, said = self._trouble(response)
        for_one = cause == _TOO_FAST_FOR_ONE
        return http_answers.answer_for(cause, said, response, recipient_only=for_one)

    def test(self) -> Tested:
        """Reads the number's own record, and sends nothing."""
        try:
            with deadline.within(deadline.LONGEST_QUESTION):
                response = self._ask("GET", "", b"")
        except (httpx.HTTPError, safe_http.NotPublic) as error:
            return Tested(False, _no_answer(error).detail)
        if response.status_code == 200 and untrusted.json_object(response.content):
            return Tested(True, "Meta took the token for this number.")
        cause, said = self._trouble(response)
        return Tested(False, cause.before(said))

    def confirm(self, verify_token: str) -> None:
        """Raises BadSignature unless this is the token that Meta was given."""
        expected = self._settings.verify_token
        signatures.require_match([verify_token] if expected else [], expected or "")

    def read_callback(
        self, signature: str, body: bytes
    ) -> Iterator[Status | Incoming | Preference]:
        """Raises BadSignature."""
        digest = signatures.digest(self._settings.app_secret or "", body, "sha256")
        signatures.require_match([signature], f"sha256={digest.hex()}")
        for entry in map(as_object, as_list(untrusted.json_object(body).get("entry"))):
            for change in map(as_object, as_list(entry.get("changes"))):
                value = as_object(change.get("value"))
                for status in map(as_object, as_list(value.get("statuses"))):
                    if provider_id := untrusted.identifier(status.get("id")):
                        yield self._status(provider_id, status)
                yield from whatsapp_incoming.read(value, self._settings.phone_number_id)

    def _status(self, provider_id: str, status: dict[str, Any]) -> Status:
        error = as_object(next(iter(as_list(status.get("errors"))), None))
        uid = untrusted.identifier(status.get("biz_opaque_callback_data"))
        word = untrusted.word(status.get("status"))
        has_opted_out = word == "failed" and error.get("code") == _STOPPED_MARKETING
        return Status(provider_id, uid, word, self._said(error) if error else None, has_opted_out)

    def _ask(self, method: str, path: str, content: bytes) -> httpx.Response:
        account = self._settings
        return safe_http.ask(
            method,
            f"{account.base_url.rstrip('/')}/{account.api_version}/{account.phone_number_id}{path}",
            content=content,
            headers={
                "Authorization": f"Bearer {account.access_token}",
                "Content-Type": "application/json",
            },
            allow_private=self._allow_private,
        )

    def _trouble(self, response: httpx.Response) -> tuple[Cause, str]:
        """The cause, and what Meta said."""
        error = as_object(untrusted.json_object(response.content).get("error"))
        said = self._said(error) if error else f"WhatsApp answered {response.status_code}."
        return _cause(response.status_code, error), said

    def _said(self, error: dict[str, Any]) -> str:
        account = self._settings
        secrets = (account.access_token, account.app_secret or "", account.verify_token or "")
        words = as_object(error.get("error_data")).get("details") or error.get("message")
        sentence = untrusted.sentence(words or error.get("title"), hiding=secrets)
        return fit_to_keep(f"WhatsApp error {untrusted.word(error.get('code'))}: {sentence}")


def _cause(status: int, error: JsonObject) -> Cause:
    """Meta's code decides, and the HTTP status only where the code is not one that we know."""
    code = untrusted.word(error.get("code"))
    by_code, by_status = _CAUSES.get(code), http_answers.cause_of(status, is_own=bool(code))
    if by_code and status >= 400:  # even a 500, which is how code 3 comes
        return by_code
    if (code, error.get("error_subcode")) == ("100", 33):
        return _NO_SUCH_NUMBER
    if by_status.reason == "unreachable" and _ABOUT_A_MESSAGE.fullmatch(code):
        return http_answers.BAD_MESSAGE  # such as a 404 for a template that does not exist
    return by_status


def _no_answer(error: httpx.HTTPError | safe_http.NotPublic) -> Answer:
    if isinstance(error, safe_http.NotPublic):  # the account's own `base_url`
        return Unreachable(str(error))
    return http_answers.no_answer("WhatsApp", error)
