"""mNotify's (BMS's) SMS API, version 2.

The key travels in the query string, so no request's address may reach a log or an error.
"""

import re
from collections.abc import Sequence
from functools import partial
from typing import Any, ClassVar, Literal
from urllib.parse import quote_plus

import httpx

from nuntius.providers import http_answers, untrusted
from nuntius.providers.http_answers import BAD_KEY, BAD_SENDER, NO_BALANCE, NO_COVERAGE, Cause
from nuntius.providers.sms.contract import (
    Accepted,
    Account,
    Answer,
    BadSignature,
    Balance,
    Callback,
    Field,
    NameStatus,
    NoAnswer,
    Outcome,
    OutgoingText,
    Refused,
    Report,
    ReportsBy,
    TrialHints,
    Unknown,
)
from nuntius.providers.sms.http_driver import HttpDriver
from nuntius.providers.titles import title_of
from nuntius.providers.untrusted import JsonObject

_CAUSES = {
    **dict.fromkeys(("1003", "4004"), NO_BALANCE),
    "1004": BAD_KEY,
    **dict.fromkeys(("1006", "1011", "1012", "4000", "4003", "4014"), BAD_SENDER),
}
# Many of its errors have no code. The phrases are narrow, since an error might quote the text.
_CAUSES_BY_WORDS = {
    re.compile(r"api[ _]?key", re.IGNORECASE): BAD_KEY,
    re.compile(r"insufficient (\w+ )?(balance|credit)|credit is not", re.IGNORECASE): NO_BALANCE,
    re.compile(r"sender[ _]?(id|name)", re.IGNORECASE): BAD_SENDER,
}
_NO_SUCH_THING = re.compile(r"not (found|exist|registered)", re.IGNORECASE)
_OUTCOMES: dict[str, Outcome] = {
    "DELIVERED": "delivered",
    "UNDELIVERED": "undelivered",
    "FAILED": "undelivered",
    "REJECTED": "undelivered",
}
_DECISIONS: dict[str, Literal["registered", "refused"]] = {
    "APPROVED": "registered",
    "REJECTED": "refused",
}
_GHANA = "+233"
_BEFORE_DIGITS = ":"
_REJECTED = Refused("mNotify refused the text: it rejected the number.")
_DROPPED = http_answers.answer_for(NO_COVERAGE, "mNotify dropped it as an international number.")
_NO_CALLBACKS = "mNotify makes no callbacks. Nuntius asks about each text instead."


class MNotify(HttpDriver):
    """mNotify gives one ID to a whole request, which it calls a campaign.

    So the ID of a text in a group is the campaign's, a colon, and its number's last digits.
    """

    title = title_of("mnotify")
    fields: ClassVar[tuple[Field, ...]] = (Field("api_key"),)
    reports_by: ClassVar[ReportsBy] = "look_up"

    def __init__(self, account: Account) -> None:
        origin = (account.base_url or "https://api.mnotify.com").rstrip("/")
        self._key = account.credentials["api_key"]
        super().__init__(
            account,
            api_url=origin.removesuffix("/api") + "/api",
            auth_header=None,
            auth=quote_plus(self._key),
        )

    def send_group(self, texts: Sequence[OutgoingText]) -> list[Answer] | Answer:
        return self._exchange(partial(self._build, texts), partial(self._read_each, texts))

    def balance(self) -> Balance:
        amount = untrusted.amount(self._ask_of_the_account("/balance/sms").get("balance"))
        if amount is None:
            raise self._unreadable()
        return Balance(amount, "texts")

    def read_callback(self, callback: Callback) -> Report | None:
        raise BadSignature(_NO_CALLBACKS)

    def trial_hints(self, callback_url: str) -> TrialHints:
        slow = "Its reports can lag. Run nuntius provider try with a longer --wait."
        return TrialHints(lacks={"callback": _NO_CALLBACKS}, fixes={"look_up": slow})

    def name_status(self, name: str) -> NameStatus | None:
        reply = self._reply_to("POST", "/senderid/status", json={"sender_name": name})
        if (body := self._read_reply(reply)) is None:
            return None
        if not (word := untrusted.word(_summary(body).get("status"))):
            raise self._unreadable()
        return NameStatus(word, _DECISIONS.get(word.upper()))

    def request_name(self, name: str, purpose: str) -> None:
        request = {"sender_name": name, "purpose": purpose}
        body = self._read_reply(self._reply_to("POST", "/senderid/register", json=request))
        if body is None or body.get("status") != "success":
            raise NoAnswer("mNotify did not say that it took the request for the name.")

    def _request(self, method: str, path: str, **content: Any) -> httpx.Request:
        return super()._request(method, path, params={"key": self._key}, **content)

    def _build_send(self, text: OutgoingText) -> httpx.Request:
        return self._build([text])

    def _build(self, texts: Sequence[OutgoingText]) -> httpx.Request:
        message = {
            "recipient": [text.to.removeprefix("+") for text in texts],
            "sender": texts[0].sender,
            "message": texts[0].body,
            "is_schedule": False,
            "schedule_date": "",
        }
        return self._request("POST", "/sms/quick", json=message)

    def _read_success(self, text: OutgoingText, body: JsonObject) -> Answer:
        return self._read_each([text], body)[0]

    def _read_each(self, texts: Sequence[OutgoingText], body: JsonObject) -> list[Answer]:
        summary, numbers = _summary(body), [text.to for text in texts]
        campaign, sent = untrusted.identifier(summary.get("_id")), _sent_to(numbers, summary)

        def answer_for(number: str) -> Answer:
            if sent is not None and number not in sent:
                is_dropped = _count(summary, "international_dropped") > 0
                return _DROPPED if is_dropped and not number.startswith(_GHANA) else _REJECTED
            if campaign is None:
                return self._no_id()
            provider_id = campaign + _telling_apart(number, numbers)
            if sent is None:
                return Unknown("mNotify's answer does not say which texts it took.", provider_id)
            return Accepted(provider_id)

        return [answer_for(number) for number in numbers]

    def _is_refusal(self, body: JsonObject) -> bool:
        return body.get("status") == "error" and not _count(_summary(body), "total_sent")

    def _cause_in(self, body: JsonObject) -> Cause | None:
        by_words = (it for words, it in _CAUSES_BY_WORDS.items() if words.search(_said(body)))
        return _CAUSES.get(untrusted.word(body.get("code"))) or next(by_words, None)

    def _is_not_found(self, response: httpx.Response, body: JsonObject) -> bool:
        is_error = response.is_client_error or (response.is_success and self._is_refusal(body))
        says_so = is_error and _NO_SUCH_THING.search(_said(body)) is not None
        return says_so or super()._is_not_found(response, body)

    def _look_up_path(self, quoted_id: str) -> str:
        return f"/campaign/{quoted_id.partition(quote_plus(_BEFORE_DIGITS))[0]}"

    def _read_look_up(self, provider_id: str, body: JsonObject) -> Report | None:
        if "report" not in body:
            raise self._unreadable()
        digits = provider_id.partition(_BEFORE_DIGITS)[2]
        for row in map(untrusted.as_object, untrusted.as_list(body["report"])):
            number = _e164(row.get("recipient"))
            if "status" in row and (number or "").endswith(digits):
                word = untrusted.word(row["status"])
                return Report(provider_id, word, _OUTCOMES.get(word.upper()), to=number)
        return None


def _summary(body: JsonObject) -> JsonObject:
    return untrusted.as_object(body.get("summary"))


def _said(body: JsonObject) -> str:
    return untrusted.sentence(body.get("message") or body.get("error"), hiding=())


def _count(summary: JsonObject, name: str) -> int:
    return int(untrusted.amount(summary.get(name)) or 0)


def _sent_to(numbers: Sequence[str], summary: JsonObject) -> set[str] | None:
    """The numbers that mNotify took, or None if its counts do not add up.

    Only when they add up is a number that it left out certainly not sent.
    """
    taken = _count(summary, "total_sent")
    left_out = _count(summary, "total_rejected") + _count(summary, "international_dropped")
    if taken == len(numbers):
        return None if left_out else set(numbers)
    listed = {_e164(each) for each in untrusted.as_list(summary.get("numbers_sent"))}
    sent = {number for number in numbers if number in listed}
    return sent if len(sent) == taken and taken + left_out >= len(numbers) else None


def _telling_apart(number: str, group: Sequence[str]) -> str:
    """The shortest ending that tells this number from the others in its group.

    It becomes part of the text's ID, which is kept after the number is erased.
    """
    others = [each for each in group if each != number]
    if not others:
        return ""
    endings = (number[-length:] for length in range(1, len(number) + 1))
    return _BEFORE_DIGITS + next(it for it in endings if not any(n.endswith(it) for n in others))


def _e164(value: object) -> str | None:
    """A Ghanaian number may come back in its local form."""
    return untrusted.e164(re.sub("^0", _GHANA, untrusted.word(value)))
