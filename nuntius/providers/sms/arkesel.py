"""Arkesel's SMS API, version 2."""

import json
import re
from dataclasses import replace
from typing import ClassVar

import httpx

from nuntius.providers.sms import callbacks, untrusted
from nuntius.providers.sms.contract import (
    Accepted,
    Account,
    Answer,
    Balance,
    Callback,
    Field,
    Outcome,
    OutgoingText,
    Refused,
    Report,
)
from nuntius.providers.sms.http_driver import HttpDriver
from nuntius.providers.sms.untrusted import JsonObject

_OUTCOMES: dict[str, Outcome] = {
    "DELIVERED": "delivered",
    "NOT_DELIVERED": "undelivered",
    "EXPIRED": "undelivered",
    "PROHIBITED": "undelivered",
}
_NO_SUCH_TEXT = re.compile("not exist|not found", re.IGNORECASE)
_SIGNATURE_LIFETIME = 300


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

    def balance(self) -> Balance:
        body = self._ask("/clients/balance-details") or {}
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

    def _verify(self, callback: Callback, query: dict[str, str]) -> None:
        timestamp = callback.headers.get("x-arkesel-webhook-timestamp", "")
        callbacks.require_fresh(timestamp, within=_SIGNATURE_LIFETIME)
        signed = f"{timestamp}.{json.dumps(query, sort_keys=True, separators=(',', ':'))}"
        digest = callbacks.digest(self._webhook_secret, signed.encode(), "sha256")
        # There are two signatures for a day after the secret is rotated.
        offered = callback.headers["x-arkesel-webhook-signature"].split(",")
        callbacks.require_match(map(str.strip, offered), f"v1={digest.hex()}")

    def _build_send(self, text: OutgoingText) -> httpx.Request:
        message = {
            "sender": text.sender,
            "message": text.body,
            "recipients": [text.to.removeprefix("+")],
            "callback_url": callbacks.address_with_reference(text),
        }
        return self._request("POST", "/sms/send", json=message)

    def _read_success(self, text: OutgoingText, body: JsonObject) -> Answer:
        if body.get("status") == "error":
            return Refused(self._explain("refused the text", body))
        for entry in map(untrusted.as_object, untrusted.as_list(body.get("data"))):
            provider_id = untrusted.identifier(entry.get("id"))
            if provider_id and untrusted.e164(entry.get("recipient")) == text.to:
                return Accepted(provider_id)
            if text.to in map(untrusted.e164, untrusted.as_list(entry.get("invalid numbers"))):
                return Refused("Arkesel refused the text: the number is invalid.")
        return self._no_id()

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
