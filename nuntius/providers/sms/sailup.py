"""Sailup's SMS API, version 1."""

from typing import ClassVar

import httpx

from nuntius.providers import signatures, untrusted
from nuntius.providers.sms import callbacks
from nuntius.providers.sms.contract import (
    Accepted,
    Account,
    Answer,
    BadCallback,
    Balance,
    Callback,
    Field,
    Outcome,
    OutgoingText,
    Refused,
    Report,
    TrialHints,
    Unknown,
)
from nuntius.providers.sms.http_driver import HttpDriver
from nuntius.providers.untrusted import JsonObject

# Sailup's "failed" is a failed delivery: the text did leave.
_OUTCOMES: dict[str, Outcome] = {
    "delivered": "delivered",
    "failed": "undelivered",
    "expired": "undelivered",
    "rejected": "undelivered",
}
_SIGNATURE_LIFETIME = 900


class Sailup(HttpDriver):
    title = "Sailup"
    fields: ClassVar[tuple[Field, ...]] = (Field("api_key"), Field("webhook_secret"))

    def __init__(self, account: Account) -> None:
        origin = (account.base_url or "https://api.sailup.io").rstrip("/")
        super().__init__(
            account,
            api_url=origin.removesuffix("/v1") + "/v1",
            auth_header="Authorization",
            auth=f"Bearer {account.credentials['api_key']}",
        )
        self._webhook_secret = account.credentials["webhook_secret"]

    def balance(self) -> Balance:
        amount = untrusted.amount(self._ask_of_the_account("/sms/credits/").get("balance"))
        if amount is None:
            raise self._unreadable()
        return Balance(amount, "texts")

    def read_callback(self, callback: Callback) -> Report | None:
        self._verify(callback)
        body = untrusted.json_object(callback.body)
        event = body.get("event")
        if not isinstance(event, str):
            raise BadCallback("The body is not a JSON object that names an event.")
        subject, _, word = event.partition(".")
        if subject != "message" or word not in _OUTCOMES:
            return None
        data = untrusted.as_object(body.get("data"))
        return _report(callbacks.provider_id(data.get("message_id") or data.get("id")), word, data)

    def trial_hints(self, callback_url: str) -> TrialHints:
        return TrialHints(
            fixes={
                "callback": f"Set the webhook's address to {callback_url} in Sailup's dashboard.",
                "signature": "Save the secret from Sailup's dashboard as webhook_secret.",
            }
        )

    def _verify(self, callback: Callback) -> None:
        timestamp = callback.headers.get("x-sailup-timestamp", "")
        signatures.require_fresh(timestamp, within=_SIGNATURE_LIFETIME)
        signed = f"{timestamp}.".encode() + callback.body
        digest = signatures.digest(self._webhook_secret, signed, "sha256")
        offered = callback.headers.get("x-sailup-signature", "").removeprefix("sha256=")
        signatures.require_match([offered], digest.hex())

    def _build_send(self, text: OutgoingText) -> httpx.Request:
        message = {"from": text.sender, "to": [text.to], "body": text.body}
        return self._request("POST", "/sms/", json=message)

    def _read_success(self, text: OutgoingText, body: JsonObject) -> Answer:
        message = _the_message(body)
        provider_id = untrusted.identifier(message.get("id"))
        if message.get("status") == "failed":
            return Refused(self._explain("did not dispatch the text", message))
        if message.get("status") == "pending_balance":
            detail = "Our Sailup account is out of credit. Sailup may send the text after a top-up."
            return Unknown(detail, provider_id, needs_staff=True)
        return Accepted(provider_id) if provider_id else self._no_id()

    def _look_up_path(self, quoted_id: str) -> str:
        return f"/sms/{quoted_id}/"

    def _read_look_up(self, provider_id: str, body: JsonObject) -> Report:
        if "delivery_status" not in body:
            raise self._unreadable()
        return _report(provider_id, untrusted.word(body["delivery_status"]), body)


def _the_message(body: JsonObject) -> JsonObject:
    """Sailup is known to answer in two shapes: the message alone, or a list of one."""
    match body:
        case {"messages": [dict() as message]}:
            return message
    return body


def _report(provider_id: str, word: str, message: JsonObject) -> Report:
    recipients = untrusted.as_list(message.get("to"))
    return Report(
        provider_id,
        word,
        _OUTCOMES.get(word),
        expired=word == "expired",
        to=untrusted.e164(recipients[0]) if len(recipients) == 1 else None,
    )
