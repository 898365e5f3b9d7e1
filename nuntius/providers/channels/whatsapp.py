"""Meta's WhatsApp Cloud API: sending, and the signed statuses that follow."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

import httpx
from pydantic import Field, StringConstraints

from nuntius.content.wording import fit_to_keep
from nuntius.providers import http, safe_http, signatures, untrusted
from nuntius.providers.channels.contract import Contact, Note, no_answer
from nuntius.providers.mail.contract import (
    Accepted,
    Answer,
    DriverSettings,
    NotTaken,
    Tested,
    Unknown,
)
from nuntius.providers.untrusted import as_list, as_object

_THROTTLED = {"4", "80007", "130429", "131056"}
_UNDER_MAINTENANCE = "131057"
_IN_DOUBT = {"131000", "131016"}

Token = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^[!-~]{1,1000}$")]


class WhatsAppSettings(DriverSettings):
    phone_number_id: str = Field(pattern=r"^[0-9]{1,30}$")
    access_token: Token = Field(repr=False)
    app_secret: Token | None = Field(None, repr=False)  # signs the statuses
    verify_token: Token | None = Field(None, repr=False)
    api_version: str = Field("v23.0", pattern=r"^v[0-9]{1,3}\.[0-9]$")
    base_url: str = "https://graph.facebook.com"


@dataclass(frozen=True)
class Status:
    provider_id: str
    uid: str | None
    word: str
    detail: str | None


class WhatsApp:
    label: ClassVar[str] = "WhatsApp"
    contact: ClassVar[Contact] = "phone"
    settings: ClassVar[type[DriverSettings]] = WhatsAppSettings
    takes: ClassVar[tuple[str, ...]] = ("template", "language", "parameters", "body")
    per_second: ClassVar[float] = 60  # of Meta's 80, which count what comes in too
    paced_by_address: ClassVar[bool] = False

    def __init__(self, settings: WhatsAppSettings, *, allow_private: bool) -> None:
        self._settings = settings
        self._allow_private = allow_private

    def send(self, note: Note) -> Answer:
        message = {
            "messaging_product": "whatsapp",
            "recipient_type": "individual",
            "to": note.to.removeprefix("+"),
            "biz_opaque_callback_data": note.uid,
            **_content(note),
        }
        try:
            response = self._ask("POST", "/messages", json.dumps(message).encode())
        except (httpx.HTTPError, safe_http.NotPublic) as error:
            return no_answer(error)
        answer = untrusted.json_object(response.content)
        first = as_object(next(iter(as_list(answer.get("messages"))), None))
        if response.status_code == 200 and (provider_id := untrusted.identifier(first.get("id"))):
            return Accepted(provider_id)
        return self._trouble(response)

    def test(self) -> Tested:
        """Reads the number's own record, and sends nothing."""
        try:
            response = self._ask("GET", "", b"")
        except (httpx.HTTPError, safe_http.NotPublic) as error:
            return Tested(False, no_answer(error).detail)
        if response.status_code == 200:
            return Tested(True, "Meta took the token for this number.")
        return Tested(False, self._trouble(response).detail)

    def confirm(self, verify_token: str) -> None:
        """Raises BadSignature unless this is the token that Meta was given."""
        expected = self._settings.verify_token
        signatures.require_match([verify_token] if expected else [], expected or "")

    def statuses(self, signature: str, body: bytes) -> Iterator[Status]:
        """Raises BadSignature."""
        digest = signatures.digest(self._settings.app_secret or "", body, "sha256")
        signatures.require_match([signature], f"sha256={digest.hex()}")
        for entry in map(as_object, as_list(untrusted.json_object(body).get("entry"))):
            for change in map(as_object, as_list(entry.get("changes"))):
                for status in map(
                    as_object, as_list(as_object(change.get("value")).get("statuses"))
                ):
                    if provider_id := untrusted.identifier(status.get("id")):
                        yield self._status(provider_id, status)

    def _status(self, provider_id: str, status: dict[str, Any]) -> Status:
        error = as_object(next(iter(as_list(status.get("errors"))), None))
        uid = untrusted.identifier(status.get("biz_opaque_callback_data"))
        word = untrusted.word(status.get("status"))
        return Status(provider_id, uid, word, self._said(error) if error else None)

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

    def _trouble(self, response: httpx.Response) -> NotTaken | Unknown:
        """Meta's code decides, and the HTTP status only where the code is not one that we know."""
        error = as_object(untrusted.json_object(response.content).get("error"))
        status, code = response.status_code, untrusted.word(error.get("code"))
        said = self._said(error) if error else f"WhatsApp answered {status}."
        if code in _THROTTLED or status == 429:
            return NotTaken("throttled", said, http.retry_after(response))
        if code == _UNDER_MAINTENANCE:
            return NotTaken("unreachable", said)
        if 400 <= status < 500 and status != 408 and code not in _IN_DOUBT:
            return NotTaken("refused", said)
        return Unknown(said)

    def _said(self, error: dict[str, Any]) -> str:
        account = self._settings
        secrets = (account.access_token, account.app_secret or "", account.verify_token or "")
        words = as_object(error.get("error_data")).get("details") or error.get("message")
        sentence = untrusted.sentence(words or error.get("title"), hiding=secrets)
        return fit_to_keep(f"WhatsApp error {untrusted.word(error.get('code'))}: {sentence}")


def _content(note: Note) -> dict[str, Any]:
    words = note.words
    if not words.template:
        return {"type": "text", "text": {"body": note.filled(words.body), "preview_url": False}}
    # Meta refuses a parameter with a line break, a tab or a run of spaces.
    parameters = [
        {"type": "text", "text": " ".join(note.filled(each).split())}
        for each in words.parameters or []
    ]
    template = {
        "name": words.template,
        "language": {"policy": "deterministic", "code": words.language},
        "components": [{"type": "body", "parameters": parameters}] if parameters else [],
    }
    return {"type": "template", "template": template}
