"""Paystack: cards and mobile money, paid on its own page."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from typing import Any, ClassVar

import httpx

from nuntius.providers import deadline, http, http_answers, signatures, untrusted
from nuntius.providers.contract import BadCallback, Field, NoAnswer
from nuntius.providers.payments.contract import (
    Account,
    Charge,
    DisputeState,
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
    # These follow a refund of any size, so its refunds and disputes must say how much went back.
    "reversal-pending": "paid",
    "reversed": "paid",
}
_LOST = ("merchant-accepted", "auto-accepted")  # a dispute's resolution
_UNREADABLE = "Paystack's answer could not be read."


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
            in_doubt = _cause(response) == http_answers.IN_DOUBT
            return NotStarted(self._failure(response), taken_before or in_doubt)
        page = untrusted.as_object(body.get("data")).get("authorization_url")
        scheme = "https?" if self._api_url.startswith("http:") else "https"
        if isinstance(page, str) and re.fullmatch(f"{scheme}://[!-~]{{1,2000}}", page):
            return Started(page)
        return NotStarted("Paystack's answer names no page to pay on.", may_exist=True)

    def look_up(self, charge: Charge) -> Finding:
        with deadline.within(deadline.LONGEST_QUESTION):  # for all the calls together
            response = self._get(f"/transaction/verify/{charge.reference}")
            if _is_not_found(response):
                return Finding(charge.reference, "unheard_of")
            transaction = untrusted.as_object(self._body_of(response).get("data"))
            finding = self._read(transaction)
            if finding is None or finding.reference != charge.reference:
                raise NoAnswer(_UNREADABLE)
            if finding.status != "paid":
                return finding
            try:
                return self._with_returns(finding, transaction)
            except NoAnswer as error:
                if transaction.get("status") != "success":
                    raise
                return replace(finding, unanswered=str(error))  # the credit need not wait

    def read_webhook(self, signature: str, body: bytes) -> Finding | None:
        """Verify, then parse: None for events we do not use. Raises BadSignature, BadCallback.

        A refund or a dispute is `pending`: it gives the least that went back, and not the whole.
        """
        signatures.require_match([signature], signatures.digest(self._key, body, "sha512").hex())
        said = untrusted.json_object(body)
        data = untrusted.as_object(said.get("data"))
        match said.get("event"):
            case "charge.success":
                finding = self._read(data)
            case "refund.processed":
                finding = _news_of(data.get("transaction_reference"), _sum(data.get("amount")), [])
            case "charge.dispute.create" | "charge.dispute.remind" | "charge.dispute.resolve":
                reference = untrusted.as_object(data.get("transaction")).get("reference")
                finding = _news_of(reference, _lost_in(data), [data])
            case _:
                return None
        if finding is None:
            raise BadCallback("The event lacks a reference, a status or an amount.")
        return finding

    def _read(self, transaction: JsonObject) -> Finding | None:
        reference = untrusted.identifier(transaction.get("reference"))
        word, amount = untrusted.word(transaction.get("status")), _sum(transaction.get("amount"))
        status = _STATUSES.get(word, "pending")
        if not reference or not word or (status == "paid" and not amount):
            return None
        mode, domain = mode_of(self._key), transaction.get("domain")
        return Finding(
            reference,
            status,
            amount,
            untrusted.word(transaction.get("currency")),
            untrusted.word(transaction.get("channel")),
            wrong_mode=mode not in (None, domain),
            is_test="test" in (mode, domain),
        )

    def _with_returns(self, paid: Finding, transaction: JsonObject) -> Finding:
        number = untrusted.identifier(transaction.get("id"))
        if number is None:
            raise NoAnswer(_UNREADABLE)
        refunds, disputes = (list(self._listed(path, number)) for path in ("/refund", "/dispute"))
        # A lost dispute is paid out by a refund, which must not be counted as well.
        lost = {_id_of(each): _lost_in(each) for each in disputes if _lost_in(each)}
        returned = sum(lost.values()) + sum(
            _sum(each.get("amount"))
            for each in refunds
            if each.get("status") == "processed" and _id_of(each.get("dispute")) not in lost
        )
        states = _states_of(disputes)
        is_explained = refunds or lost or "open" in states.values()
        if transaction.get("status") == "reversed" and not is_explained:
            returned = paid.amount
        return replace(paid, returned=returned, disputes=states)

    def _listed(self, path: str, transaction: str) -> Iterator[JsonObject]:
        """Paystack's OpenAPI file leaves out the filter on refunds, so each row is checked too."""
        for page in count(1):
            body = self._body_of(self._get(path, transaction=transaction, perPage=50, page=page))
            if not isinstance(rows := body.get("data"), list):
                raise NoAnswer(_UNREADABLE)
            for row in map(untrusted.as_object, rows):
                if _id_of(row.get("transaction")) == transaction:
                    yield row
            if not rows or page >= _sum(untrusted.as_object(body.get("meta")).get("pageCount")):
                return

    def _get(self, path: str, **query: str | int) -> httpx.Response:
        try:
            return self._call("GET", path, params=query)
        except http.ERRORS as error:
            raise NoAnswer(_silence(error)) from None

    def _body_of(self, response: httpx.Response) -> JsonObject:
        if not response.is_success:
            raise NoAnswer(self._failure(response))
        return untrusted.json_object(response.content)

    def _call(self, method: str, path: str, **content: Any) -> httpx.Response:
        headers = {"Authorization": f"Bearer {self._key}"}
        with deadline.within(deadline.LONGEST_QUESTION):
            return http.client().request(method, self._api_url + path, headers=headers, **content)

    def _failure(self, response: httpx.Response) -> str:
        status, body = response.status_code, untrusted.json_object(response.content)
        words = untrusted.sentence(body.get("message"), hiding=[self._key])[:200].rstrip(".")
        said = f"Paystack answered HTTP {status}" + (f": {words}." if words else ".")
        return _cause(response).before(said)


def _own_error(response: httpx.Response) -> str | None:
    """Its code and its words, in lower case. None if the answer is not Paystack's own error."""
    body = untrusted.json_object(response.content)
    is_own = body.get("status") is False
    return f"{body.get('code')} {body.get('message')}".lower() if is_own else None


def _cause(response: httpx.Response) -> http_answers.Cause:
    said = _own_error(response)
    if response.status_code == httpx.codes.BAD_REQUEST and "invalid key" in (said or ""):
        return http_answers.BAD_KEY
    return http_answers.cause_of(response.status_code, is_own=said is not None)


def _is_not_found(response: httpx.Response) -> bool:
    """An unknown reference may draw a 400, but so does a bad key or any other mistake."""
    said = _own_error(response)
    if said and response.status_code == httpx.codes.BAD_REQUEST:
        return bool(re.search("(transaction|reference)[ _]not[ _]found", said))
    return bool(said) and response.status_code == httpx.codes.NOT_FOUND


def _news_of(reference: object, returned: int, disputes: list[JsonObject]) -> Finding | None:
    named = untrusted.identifier(reference)
    if named is None:
        return None
    return Finding(named, "pending", returned=returned, disputes=_states_of(disputes))


def _states_of(disputes: list[JsonObject]) -> dict[str, DisputeState]:
    return {
        _id_of(each): "closed" if each.get("status") in ("resolved", "archived") else "open"
        for each in disputes
    }


def _lost_in(dispute: JsonObject) -> int:
    """The sum lost in a dispute. A dispute that names no sum is for the whole payment."""
    if dispute.get("resolution") not in _LOST:
        return 0
    whole = untrusted.as_object(dispute.get("transaction")).get("amount")
    return _sum(dispute.get("refund_amount")) or _sum(whole)


def _id_of(record: object) -> str:
    """Paystack gives a related record sometimes whole, and sometimes as its ID alone."""
    return untrusted.word(record.get("id") if isinstance(record, dict) else record)


def _sum(value: object) -> int:
    """A whole number, which some events give as a string. Anything else is 0."""
    digits = untrusted.word(value)
    return int(digits) if re.fullmatch("[0-9]{1,15}", digits) else 0


def _silence(error: Exception) -> str:
    return f"Paystack did not answer ({type(error).__name__})."
