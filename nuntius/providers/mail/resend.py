"""Resend's HTTP API. It remembers a key for a day, so a lost answer can be asked for again."""

import json
from collections.abc import Callable
from typing import Annotated, Any, ClassVar

import httpx
from pydantic import Field, HttpUrl, StringConstraints

from nuntius.content.addresses import Mailbox
from nuntius.providers import deadline, http, http_answers, untrusted
from nuntius.providers.http_answers import Cause
from nuntius.providers.mail import mime
from nuntius.providers.mail.contract import (
    Accepted,
    Answer,
    DriverSettings,
    Letter,
    Surroundings,
    Tested,
    Unknown,
    unpaced,
)

RECORD_TAG = "email"
LONGEST_UPLOAD = 45.0  # seconds for a request with attachments

_BASE64 = r"([A-Za-z0-9+/]{4})+([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?"

_CAUSES = {
    (403, "invalid_api_key"): http_answers.BAD_KEY,
    (403, "validation_error"): Cause(
        "no_route", "The sender's domain is not verified at Resend.", needs_staff=True
    ),
    (429, "daily_quota_exceeded"): Cause("unreachable", "The daily quota is used up."),
    (429, "monthly_quota_exceeded"): Cause("unreachable", "The monthly quota is used up."),
}

ApiKey = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^[!-~]{1,200}$")]
SigningSecret = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=200, pattern=f"^whsec_{_BASE64}$")
]


class ResendSettings(DriverSettings):
    api_key: ApiKey = Field(repr=False)
    webhook_secret: SigningSecret | None = Field(None, repr=False)
    base_url: HttpUrl = HttpUrl("https://api.resend.com")


class Resend:
    settings: ClassVar[type[DriverSettings]] = ResendSettings
    knows_repeats: ClassVar[bool] = True
    carries_attachments: ClassVar[bool] = True
    usual_pace: ClassVar[int | None] = 2

    def __init__(self, settings: ResendSettings, surroundings: Surroundings) -> None:
        self._api_key = settings.api_key
        self._api_url = str(settings.base_url).rstrip("/")
        self._headers = {"Authorization": f"Bearer {settings.api_key}"}

    def send(self, letter: Letter, admit: Callable[[], None] = unpaced) -> Answer:
        body_pieces = _in_pieces(letter)
        headers = {
            "Idempotency-Key": letter.key,
            "Content-Type": "application/json",
            "Content-Length": str(sum(map(len, body_pieces))),
        }
        try:
            with http.before_write(admit):
                response = http.client().post(
                    f"{self._api_url}/emails",
                    content=body_pieces,
                    headers=self._headers | headers,
                    extensions={"seconds": LONGEST_UPLOAD} if letter.attachments else {},
                )
        except http.ERRORS as error:
            return http_answers.no_answer("Resend", error, ask_again=True)
        body = untrusted.json_object(response.content)
        if response.is_success and (provider_id := untrusted.identifier(body.get("id"))):
            return Accepted(provider_id)
        said = self._explain(response, body)
        if body.get("name") == "invalid_idempotent_request":
            return Unknown(said)  # an earlier try, with other bytes, may have gone
        return http_answers.answer_for(_cause(response, body), said, response, ask_again=True)

    def test(self) -> Tested:
        try:
            with deadline.within(deadline.LONGEST_QUESTION), http.new_client() as client:
                response = client.get(f"{self._api_url}/domains", headers=self._headers)
        except http.ERRORS as error:
            return Tested(False, http_answers.no_answer("Resend", error).detail)
        body = untrusted.json_object(response.content)
        # A key that may only send is refused here by a name of its own, which shows it is good.
        if (response.is_success and body) or body.get("name") == "restricted_api_key":
            return Tested(True, "Resend accepted the key.")
        return Tested(False, _cause(response, body).before(self._explain(response, body)))

    def _explain(self, response: httpx.Response, body: untrusted.JsonObject) -> str:
        words = untrusted.sentence(body.get("message"), hiding=[self._api_key])
        return f"Resend answered HTTP {response.status_code}" + (f": {words}" if words else ".")


def _cause(response: httpx.Response, body: untrusted.JsonObject) -> Cause:
    status, name = response.status_code, untrusted.word(body.get("name"))
    if status == 409 and name:  # an earlier try under this key is still running
        return http_answers.IN_DOUBT
    if status == 400 and body.get("message") == "API key is invalid":  # documented as a 403
        return http_answers.BAD_KEY
    return _CAUSES.get((status, name)) or http_answers.cause_of(status, is_own=bool(name))


def _in_pieces(letter: Letter) -> list[bytes]:
    """The request's JSON, in pieces, so that many e-mails can share one copy of an attachment."""
    words = json.dumps(_payload(letter))
    if not letter.attachments:
        return [words.encode()]
    pieces, before = [], f'{words.removesuffix("}")}, "attachments": ['
    for attachment in letter.attachments:
        named = json.dumps(
            {"filename": attachment.filename, "content_type": attachment.content_type}
        )
        pieces += [f'{before}{named.removesuffix("}")}, "content": "'.encode()]
        pieces += [attachment.as_base64]
        before = '"}, '
    return [*pieces, b'"}]}']


def _payload(letter: Letter) -> dict[str, Any]:
    payload = {
        "from": _mailbox(letter.sender),
        "to": [letter.to.address],
        "subject": mime.header_words(letter.subject),
        "html": letter.html,
        "text": letter.text,
        "headers": letter.own_headers,
        "tags": [{"name": RECORD_TAG, "value": letter.email}],
    }
    return payload | {"reply_to": letter.reply_to} if letter.reply_to else payload


def _mailbox(mailbox: Mailbox) -> str:
    name = mime.display_name(mailbox)
    return f'"{name}" <{mailbox.address}>' if name else mailbox.address
