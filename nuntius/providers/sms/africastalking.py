"""Africa's Talking's SMS API, version 1."""

import re
from collections.abc import Sequence
from functools import partial
from typing import ClassVar
from urllib.parse import parse_qsl, urlencode

import httpx

from nuntius.providers import http_answers, untrusted
from nuntius.providers.http_answers import BAD_MESSAGE, BAD_SENDER, NO_BALANCE, NO_COVERAGE, Cause
from nuntius.providers.sms import callbacks
from nuntius.providers.sms.contract import (
    CALLBACK_SECRET,
    Accepted,
    Account,
    Answer,
    BadCallback,
    Balance,
    Callback,
    Field,
    Money,
    NoAnswer,
    OptOut,
    Outcome,
    OutgoingText,
    Reply,
    Report,
    ReportsBy,
    TrialHints,
    Unknown,
)
from nuntius.providers.sms.http_driver import HttpSender
from nuntius.providers.titles import title_of
from nuntius.providers.untrusted import JsonObject

_LIVE = "https://api.africastalking.com"
_SANDBOX = "https://api.sandbox.africastalking.com"
_ON_HOLD = Cause("unreachable", "The provider has put the account on hold.")
# Each recipient has one of these codes. They look like HTTP statuses, and are not.
_TAKEN = ("100", "101", "102")
_CAUSES = {
    "401": _ON_HOLD,
    "402": BAD_SENDER,
    "403": BAD_MESSAGE,  # an invalid number
    "404": BAD_MESSAGE,  # a kind of number that takes no texts
    "405": NO_BALANCE,
    "406": http_answers.OPTED_OUT,
    "407": NO_COVERAGE,
    "409": BAD_MESSAGE,  # the number is on a network's do-not-disturb list, for every sender
    "502": BAD_MESSAGE,  # the network rejected it
}
# A request that is refused whole lists no recipients, and gives a word in place of a code.
_CAUSES_OF_ALL = {
    "RiskHold": _ON_HOLD,
    "InvalidSenderId": BAD_SENDER,
    "InsufficientBalance": NO_BALANCE,
}
_SOME_SENT = re.compile("Sent to [1-9]")
_OUTCOMES: dict[str, Outcome] = {
    "Success": "delivered",
    "Failed": "undelivered",
    "Rejected": "undelivered",
    "AbsentSubscriber": "undelivered",
    "Expired": "undelivered",
}
_NO_LOOK_UP = "Africa's Talking cannot be asked about a text."
_SET_THE_ADDRESS = (
    "Copy the whole callback address, with its secret, from Channels to Africa's Talking's"
    " dashboard, under SMS, SMS Callback URLs, Delivery Reports."
)


class AfricasTalking(HttpSender):
    title = title_of("africastalking")
    fields: ClassVar[tuple[Field, ...]] = (Field("username", secret=False), Field("api_key"))
    reports_by: ClassVar[ReportsBy] = "secret_address"
    takes_replies: ClassVar[bool] = True

    def __init__(self, account: Account) -> None:
        self._username = account.credentials["username"]
        self._callback_secret = account.credentials.get(CALLBACK_SECRET, "")
        origin = account.base_url or (_SANDBOX if self._username == "sandbox" else _LIVE)
        super().__init__(
            account,
            api_url=origin.rstrip("/").removesuffix("/version1") + "/version1",
            auth_header="apiKey",
            auth=account.credentials["api_key"],
        )

    def send_group(self, texts: Sequence[OutgoingText]) -> list[Answer] | Answer:
        return self._exchange(partial(self._build, texts), partial(self._read_each, texts))

    def look_up(self, provider_id: str) -> Report | None:
        raise NoAnswer(_NO_LOOK_UP)

    def balance(self) -> Balance:
        body = self._ask_of_the_account(f"/user?{urlencode({'username': self._username})}")
        left = _money(untrusted.as_object(body.get("UserData")).get("balance"))
        if left is None:
            raise self._unreadable()
        return Balance(left.amount, left.currency)

    def read_callback(self, callback: Callback) -> Report | Reply | OptOut | None:
        callbacks.require_secret(callback, self._callback_secret)
        form = dict(parse_qsl(callback.body.decode(errors="replace")))
        if not form:
            raise BadCallback("The body is not a form.")
        if "status" not in form:
            return _from_a_person(form)
        word, why = untrusted.word(form["status"]), untrusted.word(form.get("failureReason"))
        has_opted_out = why.lower() == "userinblacklist" and _OUTCOMES.get(word) == "undelivered"
        return Report(
            callbacks.provider_id(form.get("id")),
            word,
            "failed" if has_opted_out else _OUTCOMES.get(word),
            opted_out="all" if has_opted_out else None,
            expired=word == "Expired",
            error_code=why or None,
            to=untrusted.e164(form.get("phoneNumber", "").strip()),  # a bare + reads as a space
        )

    def trial_hints(self, callback_url: str) -> TrialHints:
        unsigned = "Africa's Talking signs nothing. The secret in the address was right."
        return TrialHints(
            lacks={"signature": unsigned, "look_up": _NO_LOOK_UP},
            fixes={"callback": _SET_THE_ADDRESS, "signature": _SET_THE_ADDRESS},
        )

    def _build_send(self, text: OutgoingText) -> httpx.Request:
        return self._build([text])

    def _build(self, texts: Sequence[OutgoingText]) -> httpx.Request:
        form = {
            "username": self._username,
            "to": ",".join(text.to for text in texts),
            "from": texts[0].sender,
            "message": texts[0].body,
            "bulkSMSMode": "1",  # the sender pays, and not the recipient
        }
        return self._request("POST", "/messaging", data=form)

    def _body_of(self, response: httpx.Response) -> JsonObject:
        """Its errors are plain text, and a refusal with a 201 is inside the usual envelope."""
        if body := super()._body_of(response):
            return body | {"message": _envelope(body).get("Message", body.get("message"))}
        said = response.content.decode(errors="replace").strip()
        is_page = "html" in response.headers.get("Content-Type", "") or said.startswith("<")
        return {"message": said} if said and not is_page else {}

    def _is_refusal(self, body: JsonObject) -> bool:
        reason = untrusted.word(body.get("message"))
        lists_nobody = _envelope(body).get("Recipients") == []
        return lists_nobody and bool(reason) and not _SOME_SENT.match(reason)

    def _cause_in(self, body: JsonObject) -> Cause | None:
        return _CAUSES_OF_ALL.get(untrusted.word(body.get("message")))

    def _read_success(self, text: OutgoingText, body: JsonObject) -> Answer:
        return self._read_each([text], body)[0]

    def _read_each(self, texts: Sequence[OutgoingText], body: JsonObject) -> list[Answer]:
        entries = map(untrusted.as_object, untrusted.as_list(_envelope(body).get("Recipients")))
        by_number = {untrusted.e164(entry.get("number")): entry for entry in entries}
        return [self._read_entry(by_number.get(text.to)) for text in texts]

    def _read_entry(self, entry: JsonObject | None) -> Answer:
        if entry is None:
            return self._no_id()
        code, given_id = untrusted.word(entry.get("statusCode")), entry.get("messageId")
        provider_id = None if given_id == "None" else untrusted.identifier(given_id)
        if code in _TAKEN:
            cost = _money(entry.get("cost"))
            return Accepted(provider_id, cost=cost) if provider_id else self._no_id()
        said = self._explain("answered", {"code": code, "message": entry.get("status")})
        if cause := _CAUSES.get(code):
            return http_answers.answer_for(cause, said)
        return Unknown(f"{http_answers.IN_DOUBT.words} {said}", provider_id)


def _from_a_person(form: dict[str, str]) -> Reply | OptOut | None:
    """None for a change of subscription to a premium service."""
    if "from" in form:
        return Reply(
            *(callbacks.number(form["from"]), callbacks.number(form.get("to"))),
            form.get("text", ""),
            provider_id=callbacks.provider_id(form.get("id")),
            sent_at=untrusted.moment(form.get("date")),
        )
    if "senderId" in form:
        return OptOut(callbacks.number(form.get("phoneNumber")), untrusted.word(form["senderId"]))
    return None


def _envelope(body: JsonObject) -> JsonObject:
    return untrusted.as_object(body.get("SMSMessageData"))


def _money(value: object) -> Money | None:
    """Written as "GHS 0.0400"."""
    currency, _, figure = untrusted.word(value).partition(" ")
    amount = untrusted.amount(figure)
    return None if amount is None else Money(amount, currency)
