"""Paystack: cards and mobile money, paid on its own page."""

import re
from typing import Any, ClassVar

import httpx

from nuntius.providers import deadline, http, http_answers, signatures, untrusted
from nuntius.providers.contract import BadCallback, Field, NoAnswer
from nuntius.providers.payments.contract import (
    Account,
    Charge,
    Finding,
    NotStarted,
    Started,
    Status,
)
from nuntius.providers.untrusted import JsonObject

API_URL = "https://api.paystack.co"

_STATUSES: dict[str, Status] = {
    "success": "paid",
    "abandoned": "unpaid",
    "failed": "failed",
    "reversed": "reversed",
}
_NEVER_SEEN = (httpx.codes.NOT_FOUND, httpx.codes.BAD_REQUEST)


def mode_of(secret_key: str) -> str | None:
    """`live` or `test`."""
    found = re.match("sk_(live|test)_", secret_key)
    return found[1] if found else None


class Paystack:
    """Details name an httpx error by its type alone, as its message can quote a header."""

    fields: ClassVar[tuple[Field, ...]] = (Field("secret_key"),)

    def __init__(self, account: Account) -> None:
        self._key = account.credentials["secret_key"]
        self._api_url = account.base_url or API_URL

    def start(self, charge: Charge) -> Started | NotStarted:
        asked = {
            "email": charge.email,
            "amount": charge.amount,
            "currency": charge.currency,
            "reference": charge.reference,
            "callback_url": charge.return_url,
        }
        try:
            response = self._call("POST", "/transaction/initialize", json=asked)
        except http.ERRORS as error:
            return NotStarted(_silence(error), may_exist=not isinstance(error, http.NEVER_WRITTEN))
        body = untrusted.json_object(response.content)
        if not response.is_success:
            taken_before = body.get("code") == "duplicate_reference"
            return NotStarted(self._failure(response), taken_before or not response.is_client_error)
        page = untrusted.as_object(body.get("data")).get("authorization_url")
        scheme = "https?" if self._api_url.startswith("http:") else "https"
        if isinstance(page, str) and re.fullmatch(f"{scheme}://[!-~]{{1,2000}}", page):
            return Started(page)
        return NotStarted("Paystack's answer names no page to pay on.", may_exist=True)

    def look_up(self, charge: Charge) -> Finding:
        try:
            response = self._call("GET", f"/transaction/verify/{charge.reference}")
        except http.ERRORS as error:
            raise NoAnswer(_silence(error)) from None
        body = untrusted.json_object(response.content)
        if response.status_code in _NEVER_SEEN and body.get("status") is False:
            return Finding(charge.reference, "unheard_of")
        if not response.is_success:
            raise NoAnswer(self._failure(response))
        finding = self._read(untrusted.as_object(body.get("data")))
        if finding is None or finding.reference != charge.reference:
            raise NoAnswer("Paystack's answer could not be read.")
        return finding

    def read_webhook(self, signature: str, body: bytes) -> Finding | None:
        """Verify, then parse: None for events we do not use. Raises BadSignature, BadCallback."""
        signatures.require_match([signature], signatures.digest(self._key, body, "sha512").hex())
        said = untrusted.json_object(body)
        data = untrusted.as_object(said.get("data"))
        if said.get("event") == "refund.processed":
            data |= {"reference": data.get("transaction_reference"), "status": "reversed"}
        elif said.get("event") != "charge.success":
            return None
        if finding := self._read(data):
            return finding
        raise BadCallback("The event lacks a reference, a status or an amount.")

    def _read(self, data: JsonObject) -> Finding | None:
        reference = untrusted.identifier(data.get("reference"))
        word, amount = untrusted.word(data.get("status")), untrusted.word(data.get("amount"))
        is_whole = re.fullmatch("[0-9]{1,15}", amount)
        if not reference or not word or (word == "success" and not is_whole):
            return None
        return Finding(
            reference,
            _STATUSES.get(word, "pending"),
            int(amount) if is_whole else 0,
            untrusted.word(data.get("currency")),
            untrusted.word(data.get("channel")),
            wrong_mode=mode_of(self._key) not in (None, data.get("domain")),
        )

    def _call(self, method: str, path: str, **content: Any) -> httpx.Response:
        headers = {"Authorization": f"Bearer {self._key}"}
        with deadline.within(deadline.LONGEST_QUESTION):
            return http.client().request(method, self._api_url + path, headers=headers, **content)

    def _failure(self, response: httpx.Response) -> str:
        status, body = response.status_code, untrusted.json_object(response.content)
        words = untrusted.sentence(body.get("message"), hiding=[self._key])[:200].rstrip(".")
        said = f"Paystack answered HTTP {status}" + (f": {words}." if words else ".")
        return http_answers.cause_of(status, is_own=body.get("status") is False).before(said)


def _silence(error: Exception) -> str:
    return f"Paystack did not answer ({type(error).__name__})."
