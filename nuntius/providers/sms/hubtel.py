"""Hubtel's SMS API, version 1."""

import re
from base64 import b64encode
from collections.abc import Sequence
from functools import partial
from typing import ClassVar

import httpx

from nuntius.providers import untrusted
from nuntius.providers.http_answers import (
    BAD_KEY,
    BAD_MESSAGE,
    BAD_SENDER,
    IN_DOUBT,
    NO_BALANCE,
    NO_COVERAGE,
    NOT_ALLOWED,
    Cause,
)
from nuntius.providers.sms.contract import (
    Accepted,
    Account,
    Answer,
    BadSignature,
    Callback,
    Field,
    Money,
    Outcome,
    OutgoingText,
    Report,
    ReportsBy,
    TrialHints,
    Unknown,
)
from nuntius.providers.sms.http_driver import HttpDriver
from nuntius.providers.untrusted import JsonObject

_TAKEN = "0"
_CAUSES = {"2": BAD_SENDER, "4": NO_COVERAGE, "12": NO_BALANCE}
_REFUSALS = {*_CAUSES, "1", "3", "5", "6", "7", "8", "100"}
# Status 100 is documented as a malformed request, but these two come with it as well.
_CAUSES_BY_WORDS = {
    re.compile(r"client ?(id|secret)", re.IGNORECASE): BAD_KEY,
    re.compile(r"payment required", re.IGNORECASE): NO_BALANCE,
}
_NO_CONSENT = BAD_MESSAGE._replace(words="The recipient has not agreed to receive texts.")
_OUTCOMES: dict[str, Outcome] = {
    "delivered": "delivered",
    "blacklisted": "failed",
    "expired": "undelivered",
    "failed": "undelivered",
    "nack": "undelivered",
    "rejected": "undelivered",
    "undeliverable": "undelivered",
    "unrouteable": "undelivered",
}
_NOBODYS_ID = "00000000-0000-4000-8000-000000000000"
_NO_CALLBACKS = "Hubtel makes no callbacks. Nuntius asks about each text instead."


class Hubtel(HttpDriver):
    title = "Hubtel"
    fields: ClassVar[tuple[Field, ...]] = (Field("client_id", secret=False), Field("client_secret"))
    reports_by: ClassVar[ReportsBy] = "look_up"

    def __init__(self, account: Account) -> None:
        origin = (account.base_url or "https://sms.hubtel.com").rstrip("/")
        pair = f"{account.credentials['client_id']}:{account.credentials['client_secret']}"
        super().__init__(
            account,
            api_url=origin.removesuffix("/v1") + "/v1",
            auth_header="Authorization",
            auth="Basic " + b64encode(pair.encode()).decode(),
        )

    def send_group(self, texts: Sequence[OutgoingText]) -> list[Answer] | Answer:
        return self._exchange(partial(self._build_group, texts), partial(self._read_each, texts))

    def balance(self) -> None:
        """Hubtel reports no balance. The credentials are tested by looking up a made-up text."""
        self.look_up(_NOBODYS_ID)

    def read_callback(self, callback: Callback) -> Report | None:
        raise BadSignature(_NO_CALLBACKS)

    def trial_hints(self, callback_url: str) -> TrialHints:
        return TrialHints(lacks={"callback": _NO_CALLBACKS})

    def _build_send(self, text: OutgoingText) -> httpx.Request:
        message = {"From": text.sender, "To": text.to.removeprefix("+"), "Content": text.body}
        return self._request("POST", "/messages/send", json=message)

    def _build_group(self, texts: Sequence[OutgoingText]) -> httpx.Request:
        message = {
            "From": texts[0].sender,
            "Recipients": [text.to.removeprefix("+") for text in texts],
            "Content": texts[0].body,
        }
        return self._request("POST", "/messages/batch/simple/send", json=message)

    def _body_of(self, response: httpx.Response) -> JsonObject:
        return _in_lower_case(super()._body_of(response))

    def _read_success(self, text: OutgoingText, body: JsonObject) -> Answer:
        return self._answer_for(body, untrusted.identifier(body.get("messageid")), _cost_in(body))

    def _read_each(self, texts: Sequence[OutgoingText], body: JsonObject) -> list[Answer]:
        ids = {
            untrusted.e164(entry.get("recipient")): untrusted.identifier(entry.get("messageid"))
            for entry in map(_in_lower_case, untrusted.as_list(body.get("data")))
        }
        return [self._answer_for(body, ids.get(text.to)) for text in texts]

    def _answer_for(
        self, body: JsonObject, provider_id: str | None, cost: Money | None = None
    ) -> Answer:
        if _status(body) != _TAKEN:
            return Unknown(self._explain("did not say that it took the text", body), provider_id)
        return Accepted(provider_id, cost=cost) if provider_id else self._no_id()

    def _is_refusal(self, body: JsonObject) -> bool:
        """A batch that lists any text may have sent it, whatever its status."""
        return _status(body) in _REFUSALS and not body.get("data")

    def _cause(self, response: httpx.Response, body: JsonObject) -> Cause:
        cause = IN_DOUBT if body.get("data") else super()._cause(response, body)
        return _NO_CONSENT if cause == NOT_ALLOWED else cause  # what Hubtel means by a 403

    def _cause_in(self, body: JsonObject) -> Cause | None:
        if _status(body) != "100":
            return _CAUSES.get(_status(body))
        said = str(_description(body))
        return next((it for words, it in _CAUSES_BY_WORDS.items() if words.search(said)), None)

    def _explain(self, what_happened: str, body: JsonObject) -> str:
        said = {"code": body.get("status"), "message": _description(body)}
        return super()._explain(what_happened, said)

    def _is_not_found(self, response: httpx.Response, body: JsonObject) -> bool:
        """Its 404 has no documented body, so it may have none."""
        is_own = bool(body) or not response.content
        return response.status_code == httpx.codes.NOT_FOUND and is_own

    def _look_up_path(self, quoted_id: str) -> str:
        return f"/messages/{quoted_id}"

    def _read_look_up(self, provider_id: str, body: JsonObject) -> Report:
        if "status" not in body:
            raise self._unreadable()
        word = _status(body)
        first = re.split("[/ ]", word.lower())[0]  # as in "NACK/0x0000000b/Invalid Destination"
        return Report(
            provider_id,
            word,
            _OUTCOMES.get(first),
            expired=first == "expired",
            # They have opted out of bulk texts at Hubtel, which says nothing of other kinds.
            opted_out="announcement" if first == "blacklisted" else None,
            to=untrusted.e164(body.get("to")),
            cost=_cost_in(body),
        )


def _in_lower_case(value: object) -> JsonObject:
    """Hubtel has spelt its keys both ways: `messageId` and `MessageId`."""
    return {key.lower(): each for key, each in untrusted.as_object(value).items()}


def _status(body: JsonObject) -> str:
    """A number in the answer to a send, and a word in a look-up."""
    return untrusted.word(body.get("status"))


def _description(body: JsonObject) -> object:
    return body.get("statusdescription") or body.get("message")


def _cost_in(body: JsonObject) -> Money | None:
    rate = untrusted.amount(body.get("rate"))
    return None if rate is None else Money(rate, "GHS")
