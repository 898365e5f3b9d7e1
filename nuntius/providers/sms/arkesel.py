"""Arkesel's SMS API, version 2."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import ClassVar

import httpx

from nuntius.client.checks import segments
from nuntius.providers import deadline, signatures, untrusted
from nuntius.providers.http_answers import NO_BALANCE, Cause
from nuntius.providers.sms import callbacks
from nuntius.providers.sms.contract import (
    Accepted,
    Account,
    Answer,
    Balance,
    Callback,
    Field,
    NoAnswer,
    Outcome,
    OutgoingText,
    Refused,
    Report,
    TrialHints,
)
from nuntius.providers.sms.http_driver import HttpDriver
from nuntius.providers.untrusted import JsonObject

_OUTCOMES: dict[str, Outcome] = {
    "DELIVERED": "delivered",
    "NOT_DELIVERED": "undelivered",
    "EXPIRED": "undelivered",
    "PROHIBITED": "undelivered",
}
_NO_SUCH_TEXT = re.compile("not exist|not found", re.IGNORECASE)
_SIGNATURE_LIFETIME = 300
_INVALID_NUMBER = Refused("Arkesel refused the text: the number is invalid.")
_NO_COVERAGE = Cause("no_route", "Arkesel does not cover this number.")
_BALANCE_UNREAD = Cause("unreachable", "The balance may have run out, and could not be read.")
_BALANCE_TIMEOUT = 5.0
_TO_SIGN = (
    "Make a secret at Arkesel with POST /api/v2/webhooks/secret/rotate, and save it as the"
    " account's webhook_secret."
)


class Arkesel(HttpDriver):
    title = "Arkesel"
    fields: ClassVar[tuple[Field, ...]] = (
        Field("api_key"),
        Field("webhook_secret", required=False),
    )

    def __init__(self, account: Account) -> None:
        origin = (account.base_url or "https://sms.arkesel.com").rstrip("/")
        super().__init__(
            account,
            api_url=origin.removesuffix("/api/v2") + "/api/v2",
            auth_header="api-key",
            auth=account.credentials["api_key"],
        )
        self._webhook_secret = account.credentials.get("webhook_secret", "")

    def send_group(self, texts: Sequence[OutgoingText]) -> list[Answer] | Answer:
        build = partial(self._build, texts, texts[0].callback_url)
        return self._exchange(build, partial(self._read_each, texts))

    def balance(self) -> Balance:
        body = self._ask_of_the_account("/clients/balance-details")
        amount = untrusted.amount(untrusted.as_object(body.get("data")).get("sms_balance"))
        if amount is None:
            raise self._unreadable()
        return Balance(amount, "texts")

    def read_callback(self, callback: Callback) -> Report:
        query = callbacks.query(callback)
        signed = bool(self._webhook_secret and callback.headers.get("x-arkesel-webhook-signature"))
        if signed:
            self._verify(callback, query)
        report = _report(callbacks.provider_id(query.get("sms_id")), query)
        return replace(report, reference=callbacks.reference(callback), believed=signed)

    def trial_hints(self, callback_url: str) -> TrialHints:
        if self._webhook_secret:
            return TrialHints(fixes={"signature": _TO_SIGN})
        return TrialHints(lacks={"signature": f"The account has no webhook_secret. {_TO_SIGN}"})

    def _verify(self, callback: Callback, query: dict[str, str]) -> None:
        timestamp = callback.headers.get("x-arkesel-webhook-timestamp", "")
        signatures.require_fresh(timestamp, within=_SIGNATURE_LIFETIME)
        signed = f"{timestamp}.{json.dumps(query, sort_keys=True, separators=(',', ':'))}"
        digest = signatures.digest(self._webhook_secret, signed.encode(), "sha256")
        # There are two signatures for a day after the secret is rotated.
        offered = callback.headers["x-arkesel-webhook-signature"].split(",")
        signatures.require_match(map(str.strip, offered), f"v1={digest.hex()}")

    def _build_send(self, text: OutgoingText) -> httpx.Request:
        return self._build([text], callbacks.address_with_reference(text))

    def _build(self, texts: Sequence[OutgoingText], callback_url: str) -> httpx.Request:
        message = {
            "sender": texts[0].sender,
            "message": texts[0].body,
            "recipients": [text.to.removeprefix("+") for text in texts],
            "callback_url": callback_url,
        }
        return self._request("POST", "/sms/send", json=message)

    def _read_success(self, text: OutgoingText, body: JsonObject) -> Answer:
        answer = self._read_each([text], body)
        return answer[0] if isinstance(answer, list) else answer

    def _read_each(self, texts: Sequence[OutgoingText], body: JsonObject) -> list[Answer] | Refused:
        if body.get("status") == "error":
            return Refused(self._explain("refused the text", body))
        by_number: dict[str | None, Answer] = {}
        for entry in map(untrusted.as_object, untrusted.as_list(body.get("data"))):
            if provider_id := untrusted.identifier(entry.get("id")):
                by_number[untrusted.e164(entry.get("recipient"))] = Accepted(provider_id)
            for number in map(untrusted.e164, untrusted.as_list(entry.get("invalid numbers"))):
                by_number.setdefault(number, _INVALID_NUMBER)
        return [by_number.get(text.to) or self._no_id() for text in texts]

    def _cause(self, response: httpx.Response, body: JsonObject) -> Cause:
        cause = super()._cause(response, body)
        return self._no_balance_or_no_coverage(response.request) if cause == NO_BALANCE else cause

    def _no_balance_or_no_coverage(self, request: httpx.Request) -> Cause:
        """Tell the two meanings of Arkesel's 402 apart. Only an empty balance rests the account."""
        try:
            with deadline.within(_BALANCE_TIMEOUT):
                balance = self.balance()
        except NoAnswer:
            return _BALANCE_UNREAD
        sent = json.loads(request.content)
        needed = segments.measure(sent["message"]).segments * len(sent["recipients"])
        return _NO_COVERAGE if balance.amount >= needed else NO_BALANCE

    def _is_own_error(self, body: JsonObject) -> bool:
        return body.get("status") == "error" or "errors" in body

    def _look_up_path(self, quoted_id: str) -> str:
        return f"/sms/{quoted_id}"

    def _read_look_up(self, provider_id: str, body: JsonObject) -> Report | None:
        found = untrusted.as_object(body.get("data"))
        for part in (body, found):
            if part.get("status") == "error":
                if _NO_SUCH_TEXT.search(str(part.get("response") or part.get("message"))):
                    return None
                raise self._unreadable()
        if "status" not in found:
            raise self._unreadable()
        return _report(provider_id, found)


def _report(provider_id: str, facts: JsonObject) -> Report:
    word = untrusted.word(facts.get("status"))
    return Report(
        provider_id,
        word,
        _OUTCOMES.get(word.upper()),
        expired=word.upper() == "EXPIRED",
        to=untrusted.e164(facts.get("recipient")),
    )
